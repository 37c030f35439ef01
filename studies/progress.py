"""An import under way, and its report."""

from dataclasses import dataclass, field
from typing import Any

from taxbench.common.printable import Printable
from taxbench.common.wording import counted
from taxbench.registry.transaction import Transaction
from taxbench.studies.loading import Study
from taxbench.studies.manifest import Entry


@dataclass
class ImportReport(Printable):
    """`stored` and `unchanged` count runs. `changes` lists all that was added or changed."""

    stored: int = 0
    unchanged: int = 0
    changes: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)  # valid runs on a benchmark whose truth is private
    dry_run: bool = False

    def __str__(self) -> str:
        done = "Dry run: the study is valid, and would store" if self.dry_run else "Stored"
        total = f"{done} {counted(self.stored, 'run')}; {self.unchanged} unchanged."
        unscored = [f"Valid, but only the maintainer can score it: {run}" for run in self.unscored]
        return "\n".join([*self.changes, *unscored, total])


@dataclass
class Import:
    tx: Transaction
    study: Study
    replace: bool
    report: ImportReport
    facts: dict[str, dict[str, Any]] = field(default_factory=dict)  # what the study says of each classifier

    def allow_change(self, entry: Entry, cause: str) -> None:
        """What is stored may be another contributor's, so a manifest alone cannot change it."""
        if not self.replace:
            raise entry.error(cause, "Choose another name or, if the change is meant, import with --replace.")

    def imported(self, fingerprint: str) -> list[int | None]:
        """The runs that entries with this fingerprint gave. A benchmark's entry gives None."""
        rows = self.tx.sql.execute("SELECT run_id FROM store.imports WHERE checksum = ?", [fingerprint])
        return [run_id for (run_id,) in rows.fetchall()]

    def remember(self, fingerprint: str, run_id: int | None = None) -> None:
        self.tx.sql.execute("INSERT INTO store.imports VALUES (?, ?)", [fingerprint, run_id])
