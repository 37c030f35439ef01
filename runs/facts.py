"""What is declared of a classifier. A run keeps what was said when it came, whatever is said later."""

from collections.abc import Sequence
from itertools import product

from taxbench.common.errors import TaxbenchError
from taxbench.common.labels import check_label
from taxbench.registry.records import Classifier, ClassifierFacts, Run
from taxbench.registry.transaction import Transaction

IDENTITY = ("tool", "version")  # All of a name's active runs agree on these.
OF_THE_RUN = (*IDENTITY, "outside_information", "description")


def store_classifier(tx: Transaction, name: str, about: ClassifierFacts) -> None:
    """Add a classifier, or add to what is now said of it. No run changes."""
    if about.tool or about.version:
        _refuse_other_identity(name, about, tx.find(Run, classifier=name))
    tx.add(_classifier(tx, name).sqlmodel_update(about.declared()))


def declare_facts(
    tx: Transaction, run: Run, about: ClassifierFacts, earlier: Sequence[Run], replacing: bool
) -> None:
    """Give a new run its facts. It takes none from an `earlier` run that was replaced or withdrawn."""
    _refuse_other_identity(run.classifier, about, earlier)
    record = _classifier(tx, run.classifier)
    if earlier and not any(each.status == "active" for each in earlier):
        record.sqlmodel_update(dict.fromkeys(OF_THE_RUN if replacing else ClassifierFacts.model_fields))
    run.sqlmodel_update(tx.add(record.sqlmodel_update(about.declared())).declared())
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


def _classifier(tx: Transaction, name: str) -> Classifier:
    check_label(name, "classifier")
    stored = tx.session.get(Classifier, name)
    return stored or Classifier(name=name, arrival=tx.next_id("classifiers", "arrival"))


def _refuse_other_identity(name: str, about: ClassifierFacts, runs: Sequence[Run]) -> None:
    for run, key in product(runs, IDENTITY):
        if (
            run.status == "active"
            and (stored := getattr(run, key))
            and getattr(about, key) not in (None, stored)
        ):
            raise TaxbenchError(
                f'"{name}" has runs with the {key} "{stored}".\n'
                f"Give another {key} its own name with --classifier."
            )
