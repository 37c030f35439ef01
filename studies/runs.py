"""Importing a study's runs. Their scores are always computed here, from their calls."""

from concurrent.futures import Executor, Future
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC
from functools import lru_cache, partial
from itertools import zip_longest

from tqdm import tqdm

from taxbench.benchmarks.stored import Target, load_target, read_set_checksum
from taxbench.common.errors import TaxbenchError
from taxbench.registry.check import ORPHANS
from taxbench.registry.lookup import ReadSetKey, find_read_set
from taxbench.registry.records import ClassifierFacts, Run
from taxbench.runs.calls import Calls
from taxbench.runs.facts import amend_facts, store_classifier
from taxbench.runs.reading import read_run
from taxbench.runs.storing import (
    SAME_RUN,
    active_run,
    add_run,
    alike,
    clear_failures,
    replace_run,
    store_run,
    withdraw_run,
)
from taxbench.studies import manifest
from taxbench.studies.exported import exported_calls
from taxbench.studies.progress import Import
from taxbench.studies.threads import reading_thread

# The statuses of a stored run that can be the one an entry describes, likeliest first.
TWINS = {
    "active": ["active", "withdrawn"],
    "withdrawn": ["withdrawn", "active"],
    "replaced": ["replaced", "active", "withdrawn"],
    "failed": ["failed"],
}
NOT_ITS_CALLS = {"trace", "status", "log", *ClassifierFacts.model_fields}
LATEST = """
SELECT max(run_id) FROM store.run_names
WHERE (benchmark, reads, alphabet, classifier) = ($benchmark, $reads, $alphabet, $classifier)
    AND status <> 'failed'
"""
Imported = tuple[manifest.RunEntry, ReadSetKey, Run]


@dataclass
class RunImport:
    job: Import
    met: set[int] = field(default_factory=set)  # the stored runs that an entry has accounted for
    places: dict[tuple[int, str], tuple[manifest.RunEntry, Run]] = field(default_factory=dict)
    fingerprints: dict[int, str] = field(default_factory=dict)  # by the id() of an entry
    reading: dict[int, Future[tuple[Run, Calls | None]]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._read_set = lru_cache(None)(partial(find_read_set, self.job.tx.sql))
        self._checksum = lru_cache(None)(
            lambda *names: read_set_checksum(self.job.tx.sql, self._read_set(*names))
        )
        self._target = lru_cache(8)(lambda *names: load_target(self.job.tx.sql, self._read_set(*names)))

    def store_all(self, skipped_benchmarks: set[str]) -> list[Imported]:
        entries = [
            each for each in self.job.study.of(manifest.RunEntry) if each.benchmark not in skipped_benchmarks
        ]
        entries.sort(key=lambda entry: entry.record.number if entry.record else float("inf"))
        imported = []
        with reading_thread() as reader:
            pairs = list(zip_longest(entries, entries[1:]))
            for entry, following in tqdm(pairs, "Importing", unit="run", disable=None):
                for each in filter(None, (entry, following)):
                    self._start_reading(each, reader)
                with self.job.study.checking(entry):
                    read_set = self._read_set(entry.benchmark, entry.reads, entry.alphabet)
                    run = self._store(entry, read_set)
                    self.met.add(run.run_id)
                    if entry.status == "active":
                        self.places.setdefault((read_set.read_set_id, entry.classifier), (entry, run))
                    imported.append((entry, read_set, run))
        self._refuse_orphans(imported)
        return imported

    def _start_reading(self, entry: manifest.RunEntry, reader: Executor) -> None:
        """Have a new entry's file read while the one before it is stored. Faults wait for their turn."""
        if id(entry) in self.fingerprints:
            return
        with suppress(TaxbenchError):
            names = entry.benchmark, entry.reads, entry.alphabet
            checksum = self._checksum(*names)
            fingerprint = entry.fingerprint(checksum, NOT_ITS_CALLS if entry.file else {"trace"})
            self.fingerprints[id(entry)] = fingerprint
            if not self.job.imported(fingerprint):
                self.reading[id(entry)] = reader.submit(read_entry, entry, self._target(*names))

    def _refuse_orphans(self, imported: list[Imported]) -> None:
        orphans = {run_id for (run_id,) in self.job.tx.sql.execute(ORPHANS).fetchall()}
        for entry, _, run in imported:
            if run.run_id in orphans and not self.job.study.problems:
                cause = f'"{run.classifier}" was made from a run that is withdrawn, replaced or missing.'
                self.job.study.problems.append(str(entry.error(cause, 'Give it status = "withdrawn".')))

    def _store(self, entry: manifest.RunEntry, read_set: ReadSetKey) -> Run:
        job = self.job
        names, reading = (entry.benchmark, entry.reads, entry.alphabet), self.reading.pop(id(entry), None)
        check_made_for(entry, read_set, self._checksum(*names))
        stored = job.tx.find(Run, read_set_id=read_set.read_set_id, classifier=entry.classifier)
        known = job.imported(fingerprint := self.fingerprints[id(entry)])
        if twin := self._twin(entry, read_set, [each for each in stored if each.run_id in known]):
            return self._keep(entry, read_set, twin)
        run, calls = reading.result() if reading else read_entry(entry, self._target(*names))
        if twin := self._twin(entry, read_set, [each for each in stored if _same(each, run)]):
            run = self._keep(entry, read_set, twin)
        else:
            self._add(entry, read_set, run, calls, stored)
        job.remember(fingerprint, run.run_id)
        return run

    def _twin(self, entry: manifest.RunEntry, read_set: ReadSetKey, similar: list[Run]) -> Run | None:
        """The stored run that the entry describes. Two active entries may describe the same one."""
        if entry.status == "active" and (taken := self.places.get((read_set.read_set_id, entry.classifier))):
            return next((each for each in similar if each.run_id == taken[1].run_id), None)
        free = [each for each in similar if each.run_id not in self.met]
        return next((each for status in TWINS[entry.status] for each in free if each.status == status), None)

    def _keep(self, entry: manifest.RunEntry, read_set: ReadSetKey, run: Run) -> Run:
        name, report = f"{entry.classifier} on {read_set}", self.job.report
        tx, replace = self.job.tx, self.job.replace
        if (run.status, entry.status) == ("active", "withdrawn"):
            self.job.allow_change(entry, f"this would withdraw {name}.")
            withdraw_run(tx, run, entry.log)
            report.changes.append(f"Withdrew {name}")
            return run
        if (run.status, entry.status) == ("withdrawn", "active"):
            report.changes.append(f"Left {name} withdrawn: `taxbench submit` puts it back")
        if run.status == "active" and not entry.record and amend_facts(tx, run, self._about(entry), replace):
            report.changes.append(f"Changed what was declared with {name}")
        report.unchanged += 1
        return run

    def _about(self, entry: manifest.RunEntry) -> ClassifierFacts:
        if entry.record and entry.record.declared is not None:
            return entry.record.declared
        return ClassifierFacts(**self.job.facts.get(entry.classifier, {}) | entry.declared())

    def _add(
        self, entry: manifest.RunEntry, read_set: ReadSetKey, run: Run, calls: Calls | None, stored: list[Run]
    ) -> None:
        name, done = f"{entry.classifier} on {read_set}", "Added"
        if run.status != "active":
            name += f", as {run.status}"
        elif taken := self.places.get((read_set.read_set_id, entry.classifier)):
            raise entry.error(f"{taken[0].place} has another run of {name}.", "Give each its own name.")
        elif any(each.status == "active" for each in stored):
            self.job.allow_change(entry, f"there is already another run of {name}.")
            done = "Replaced"
        if entry.record:
            self._restore(run.sqlmodel_update(self._about(entry).declared()), calls)
        else:
            store_run(self.job.tx, run, calls, self._about(entry), self.job.replace)
        self.job.report.stored += 1
        self.job.report.changes.append(f"{done} {name}")

    def _restore(self, run: Run, calls: Calls | None) -> None:
        """Store an exported run, which takes nothing from the runs before it."""
        tx = self.job.tx
        if run.status == "active" and (old := active_run(tx, run.read_set_id, run.classifier)):
            replace_run(tx, old, run, self.job.replace)
        identity = run.model_dump(include={"tool", "version"}) if run.status == "active" else {}
        store_classifier(tx, run.classifier, ClassifierFacts(**identity))
        if run.status != "failed":
            clear_failures(tx, run.read_set_id, run.classifier)
        add_run(tx, run, calls, self._parents(run))

    def _parents(self, run: Run) -> list[int]:
        """The latest run of each name that a derived run gives. None at all if one is missing."""
        found = []
        for parent in manifest.parents_of(run.derived_from):
            [(run_id,)] = self.job.tx.sql.execute(LATEST, parent.model_dump()).fetchall()
            found.append(run_id)
        return found if all(found) else []


def check_made_for(entry: manifest.RunEntry, read_set: ReadSetKey, checksum: str) -> None:
    if entry.benchmark_checksum == "":
        cause = "the run does not say which version of the benchmark it was made for."
        raise entry.error(cause, f'If it is the present one, give it: benchmark_checksum = "{checksum}"')
    if entry.benchmark_checksum not in (None, checksum):
        raise entry.error(
            f"the run was made for another version of {read_set}, whose checksum is now {checksum}.",
            "Run the classifier on the benchmark as `taxbench benchmark export` writes it.",
        )


def read_entry(entry: manifest.RunEntry, target: Target) -> tuple[Run, Calls | None]:
    keys = {"classifier", "status", "log", "threshold", "parameters", "outside_taxonomy", "details"}
    run = Run(
        **entry.model_dump(include=keys), arrived_cut=entry.cut, read_set_id=target.read_set.read_set_id
    )
    if entry.record:
        run.sqlmodel_update(entry.record.model_dump(exclude={"number", "declared"}))
        if run.submitted_at.tzinfo:
            run.submitted_at = run.submitted_at.astimezone(UTC).replace(tzinfo=None)
        calls = exported_calls(entry.file, target) if entry.file else None
        if calls:
            run.calls_checksum, run.score = calls.checksum, calls.score
        return run, calls
    if not entry.file:
        run.benchmark_checksum = target.checksum
        return run, None
    return run, read_run(run, entry.file, target, entry, entry.synonyms)[0]


def _same(stored: Run, run: Run) -> bool:
    keys = {"replaced": {"file_checksum", "submitted_at"}, "failed": {"log", "parameters"}}.get(
        run.status, SAME_RUN
    )
    return alike(stored, run, keys)
