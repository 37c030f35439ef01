"""What a pull request does to a board. Both versions are scored from their files, in scratch registries."""

import os
import re
import shutil
import subprocess
import textwrap
from dataclasses import dataclass, field
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from taxbench.benchmarks.stored import frame
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike
from taxbench.common.printable import Printable
from taxbench.common.tables import write_table
from taxbench.registry.database import reading
from taxbench.registry.transaction import transaction
from taxbench.reports.leaderboard import places
from taxbench.studies import manifest
from taxbench.studies.changes import (
    Owner,
    benchmark_of,
    changed_controls,
    differing,
    needing_approval,
    newcomers,
    owner,
)
from taxbench.studies.importing import store_study
from taxbench.studies.loading import Study, StudyError, load_study

USUAL_BASES = ("upstream/main", "origin/main", "main", "master")
LEADERBOARD = ["benchmark", "reads", "alphabet", "rank"]
STANDINGS = """
SELECT benchmark, reads, alphabet, rank, classifier, position, place,
    balanced_accuracy, accuracy, observed_accuracy, novel_accuracy
FROM leaderboard JOIN benchmarks USING (benchmark)
WHERE setting = 'AR' AND rank = ranks[-1]
"""
OVERALL = """
SELECT position, place, worst_place, classifier, score, benchmarks_scored, benchmarks, benchmarks_tuned
FROM overall WHERE benchmarks > 1 ORDER BY position
"""
NAMES = (
    "SELECT 'benchmark', name FROM store.benchmarks UNION SELECT 'classifier', name FROM store.classifiers"
)
FLAGS = """
SELECT benchmark, format('{} on {}: {}', classifier, concat_ws(', ', benchmark, reads), detail) FROM run_flags
"""


@dataclass
class Preview(Printable):
    """True if the change may be merged. As text it is Markdown."""

    base: str
    approved: bool
    problems: list[str] = field(default_factory=list)
    approvals: list[str] = field(default_factory=list)  # what a maintainer must agree to
    new: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    unscored: list[str] = field(default_factory=list)
    standings: pd.DataFrame = field(default_factory=pd.DataFrame)  # of the leaderboards that change
    overall: pd.DataFrame = field(default_factory=pd.DataFrame)  # after the change, with a column `changed`

    def __bool__(self) -> bool:
        return not self.problems and (self.approved or not self.approvals)

    def __str__(self) -> str:
        if self.problems:
            listed = textwrap.indent("\n\n".join(self.problems), "    ")
            return f"# The submission is not valid\n\n{listed}"
        parts = ["# The submission is valid", f"Compared with {_text(self.base)}."]
        lists = {
            "Approved changes" if self.approved else "A maintainer must approve": self.approvals,
            "New": self.new,
            "Flags": self.flags,
            "To be scored against the private truth after the merge": self.unscored,
        }
        for title, items in lists.items():
            if items:
                parts += [f"## {title}", "\n".join(f"- {_text(each)}" for each in items)]
        if self.standings.empty:
            return "\n\n".join(parts if self.unscored else [*parts, "No place or accuracy changes."])
        if not self.overall.empty:
            parts += ["## Overall", _overall_table(self.overall)]
        for (benchmark, reads, alphabet, rank), rows in self.standings.groupby(LEADERBOARD):
            parts += [_text(f"## {benchmark} ({reads}, {alphabet}): {rank}, as recommended"), _table(rows)]
        return "\n\n".join(
            [*parts, "A place is the best that the data allows. A run that names nothing has none."]
        )


@dataclass
class Scored:
    standings: pd.DataFrame
    flags: set[tuple[str, str]]
    unscored: list[str]
    overall: pd.DataFrame


def preview_board(
    folder: PathLike = ".",
    *,
    base: PathLike | None = None,
    replace: bool = False,
    onto: PathLike | None = None,
) -> Preview:
    """Validate a board's folder, and show how it differs from `base`: another folder, or a git revision.

    By default that is where the branch left `main`. A change to what is already there needs `replace`.
    Both are scored on a copy of the registry `onto`, if the board has benchmarks or runs besides its folder.
    """
    if not (folder := Path(folder)).is_dir():
        raise TaxbenchError(f"{folder} is not a folder.\nName the board's repository.")
    with TemporaryDirectory(prefix="taxbench-") as name:
        scratch = Path(name)
        old, label = (
            (Path(base), str(base)) if base and Path(base).is_dir() else _from_git(folder, base, scratch)
        )
        preview = Preview(label, replace)
        before, after = load_study([old]), load_study([folder])
        gone, come = differing(before, after)
        start = scratch / "start.duckdb"
        stored = set() if onto is None else _copy_registry(onto, start)
        owners = stored | set(map(owner, before.entries))
        preview.approvals = needing_approval(owners, gone, come) + changed_controls(old, folder)
        if stored:  # A new benchmark could change the overall standing of results that are not the folder's.
            added = {name for kind, name in set(map(owner, come)) - owners if kind == "benchmark"}
            preview.approvals += [f'Adds the benchmark "{name}".' for name in sorted(added)]
        preview.new = newcomers(owners, come)
        for entry in come:
            if isinstance(entry, manifest.RunEntry) and entry.status == "active":
                entry.benchmark_checksum = entry.benchmark_checksum or ""  # which asks for it
        touched = {benchmark_of(entry) for entry in (*gone, *come)}
        before.entries = [entry for entry in before.entries if benchmark_of(entry) in touched]
        try:
            now = _score(after, start)
        except StudyError as error:
            preview.problems = error.problems
            return preview
        try:
            was = _score(before, start)
        except StudyError:
            preview.approvals.append("The board was not valid before, so its scores cannot be compared.")
            was = Scored(now.standings[:0], set(), [], now.overall[:0])
    preview.flags = sorted(text for benchmark, text in now.flags - was.flags if benchmark in touched)
    preview.unscored = [run for run in now.unscored if run not in was.unscored]
    preview.standings = _moves(
        *(each.standings[each.standings["benchmark"].isin(touched)] for each in (was, now))
    )
    changed = {name for kind, name in map(owner, (*gone, *come)) if kind == "classifier"}
    preview.overall = now.overall.assign(changed=now.overall["classifier"].isin(changed))
    return preview


def _copy_registry(db: PathLike, copy: Path) -> set[Owner]:
    """Gives the names that the registry has."""
    with reading(db) as connection:
        names = set(connection.execute(NAMES).fetchall())
    for suffix in ("", ".wal"):
        if (file := Path(f"{Path(db).resolve()}{suffix}")).exists():
            shutil.copyfile(file, f"{copy}{suffix}")
    return names


def _score(study: Study, db: Path) -> Scored:
    with transaction(db, create=True, dry_run=True) as tx:
        report = store_study(tx, study, dry_run=True)
        tx.score()
        flags = set(tx.sql.execute(FLAGS).fetchall())
        return Scored(frame(tx.sql, STANDINGS), flags, report.unscored, frame(tx.sql, OVERALL))


def _moves(was: pd.DataFrame, now: pd.DataFrame) -> pd.DataFrame:
    if was.empty and now.empty:
        return now
    rows = now.merge(was, "outer", [*LEADERBOARD, "classifier"], suffixes=("", "_before"))
    shown = ["position", "place", "accuracy"]
    before = rows[[f"{name}_before" for name in shown]].set_axis(shown, axis=1)
    moved = (rows[shown].fillna(-1) != before.fillna(-1)).any(axis=1)
    changing = moved.groupby([rows[key] for key in LEADERBOARD]).transform("any")
    rows = rows[changing.astype(bool)].sort_values(["accuracy", "classifier"], ascending=[False, True])
    return rows.sort_values([*LEADERBOARD, "position"], ignore_index=True)


def _table(rows: pd.DataFrame) -> str:
    def percent(share: float) -> str:
        return "" if pd.isna(share) else f"{share:.1%}"

    def place(number: float) -> str:
        return "" if pd.isna(number) else f"{number:.0f}"

    def change(row: Any) -> str:
        if pd.isna(row.position_before):
            return "**new**"
        old = place(row.place_before), percent(row.accuracy_before)
        was = f"was {old[0] or 'unplaced'} at {old[1]}"
        if pd.isna(row.position):
            return f"**leaves**, {was}"
        return "" if (place(row.place), percent(row.accuracy)) == old else was

    cells = [
        [
            place(row.place),
            _text(row.classifier),
            *map(percent, (row.balanced_accuracy, row.accuracy, row.observed_accuracy, row.novel_accuracy)),
            change(row),
        ]
        for row in rows.itertuples()
    ]
    headers = ["Place", "Classifier", "Balanced", "Accuracy", "On known", "On novel", "Change"]
    write_table(headers, cells, "markdown", text := StringIO())
    return text.getvalue().rstrip()


def _overall_table(rows: pd.DataFrame) -> str:
    def line(row: Any) -> list[object]:
        name = f"**{_text(row.classifier)}**" if row.changed else _text(row.classifier)
        scored = f"{row.benchmarks_scored} of {row.benchmarks}"
        return [
            places(row.place, row.worst_place),
            name,
            f"{row.score:.1%}",
            scored,
            row.benchmarks_tuned or "",
        ]

    headers = ["Place", "Classifier", "Score", "Scored on", "Tuned on"]
    write_table(headers, map(line, rows.itertuples()), "markdown", text := StringIO())
    return text.getvalue().rstrip()


def _text(text: str) -> str:
    """Users' names stay text in Markdown."""
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", " ".join(text.split()))


def _from_git(folder: Path, revision: PathLike | None, scratch: Path) -> tuple[Path, str]:
    """The folder as it was where the present branch left the revision, and what to call that."""

    def git(*arguments: str) -> str | None:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True)
        return None if done.returncode else done.stdout.strip()

    (old := scratch / "base").mkdir()
    for name in [str(revision)] if revision else USUAL_BASES if shutil.which("git") else []:
        if commit := git("merge-base", "--end-of-options", name, "HEAD"):
            # Not `git archive`, which leaves out whatever .gitattributes tells it to.
            index = os.environ | {"GIT_INDEX_FILE": str(scratch / "index")}
            for step in (["read-tree", commit], ["checkout-index", "--all", f"--prefix={old}/"]):
                subprocess.run(["git", "-C", folder, *step], env=index, check=True)
            (old := old / (git("rev-parse", "--show-prefix") or "")).mkdir(parents=True, exist_ok=True)
            return old, f"{name} ({commit[:7]})"
    if revision:
        raise TaxbenchError(f'"{revision}" is neither a folder nor a git revision of {folder}.')
    return old, "an empty board"
