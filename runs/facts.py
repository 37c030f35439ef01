"""What is declared of a classifier. A run keeps what was said when it came, whatever is said later."""

from taxbench.common.errors import TaxbenchError
from taxbench.common.labels import check_label
from taxbench.registry.records import Classifier, ClassifierFacts, Run
from taxbench.registry.transaction import Transaction

IDENTITY = ("tool", "version")  # All of a name's active runs agree on these.
OF_THE_RUN = (*IDENTITY, "outside_information", "description")


def store_classifier(tx: Transaction, name: str, about: ClassifierFacts) -> Classifier:
    """Add a classifier, or add to what is now said of it. No run changes."""
    check_label(name, "classifier")
    for run in tx.find(Run, classifier=name, status="active") if about.tool or about.version else []:
        for key in IDENTITY:
            if (stored := getattr(run, key)) and getattr(about, key) not in (None, stored):
                raise TaxbenchError(
                    f'"{name}" has runs with the {key} "{stored}".\n'
                    f"Give another {key} its own name with --classifier."
                )
    record = tx.session.get(Classifier, name)
    record = record or Classifier(name=name, arrival=tx.next_id("classifiers", "arrival"))
    return tx.add(record.sqlmodel_update(about.declared()))


def declare_facts(tx: Transaction, run: Run, about: ClassifierFacts, replacing: bool) -> None:
    """Give a new run its facts. It takes none of its own from a run that was replaced or withdrawn."""
    earlier = tx.find(Run, classifier=run.classifier)
    if earlier and not any(each.status == "active" for each in earlier):
        [record] = tx.find(Classifier, name=run.classifier)
        record.sqlmodel_update(dict.fromkeys(OF_THE_RUN if replacing else ClassifierFacts.model_fields))
    run.sqlmodel_update(store_classifier(tx, run.classifier, about).declared())
    if earlier:
        run.outside_information, run.description = about.outside_information, about.description


def amend_facts(tx: Transaction, run: Run, about: ClassifierFacts, replace: bool) -> bool:
    """Add to what was declared with a stored run. False if there is nothing new."""
    new = {key: value for key, value in about.declared().items() if getattr(run, key) != value}
    for key in (*IDENTITY, "outside_information"):
        if key in new and (stored := getattr(run, key)) and not replace:
            raise TaxbenchError(
                f'"{run.classifier}" already has this run, with the {key.replace("_", " ")} "{stored}".\n'
                "Add --replace to correct it, or choose another name with --classifier."
            )
    if new:
        tx.add(run.sqlmodel_update(new))
        store_classifier(tx, run.classifier, about)
    return bool(new)
