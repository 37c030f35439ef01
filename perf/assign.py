"""The figures of docs/validation/assign.md. It needs the real data in ../shared.

`python perf/assign.py pairs FOLDER [PAIR ...]` compares the expected error with the true one.
`python perf/assign.py speed FOLDER [THREADS]` times `assign` beside `vsearch --sintax`.
"""

import shutil
import sys
from pathlib import Path

import measure
import numpy as np
import pandas as pd
from assign_pairs import DEVELOPMENT, SET_ASIDE, load, write_pair
from scipy.stats import binom

import taxbench

TARGETS = (0.05, 0.1)
MOST_READS = 2_000
FEW = 20  # Where hindsight names fewer, a ratio means little.


def is_right(names: pd.Series, truth: pd.Series) -> np.ndarray:
    one, other = (each.str.lower().str.replace("_", " ") for each in (names, truth[names.index]))
    return (one == other).to_numpy()


def hindsight(calls: pd.DataFrame, truth: pd.Series, target: float) -> int:
    """The most names of `novelty`, surest first, whose true error is within the target."""
    names = calls[calls["rank"] == truth.name].dropna(subset="taxon").set_index("query_id")
    names = names[truth[names.index].notna()].sort_values("confidence", ascending=False)
    error = (~is_right(names["taxon"], truth)).cumsum() / np.arange(1, len(names) + 1)
    last_of_equals = ~names["confidence"].duplicated(keep="last").to_numpy()
    return np.flatnonzero((error <= target) & last_of_equals).max(initial=-1) + 1


def check_pair(name: str, folder: Path) -> list[dict]:
    """A row for each target and each of the lowest two ranks."""
    if not folder.exists():
        write_pair(*(DEVELOPMENT | SET_ASIDE)[name](), folder, MOST_READS)
    files = folder / "reads.fasta", folder / "library.fasta"
    if not (saved := folder / "novelty.parquet").exists():
        taxbench.classify(*files, threads=2).to_parquet(saved)
    calls, rows = pd.read_parquet(saved), []
    answers = pd.read_csv(folder / "truth.tsv", sep="\t", index_col="id", dtype=str)
    for target in TARGETS:
        assignment = taxbench.assign(*files, out=folder / "out", max_error=target, threads=2)
        for rank in assignment.ranks[-2:]:
            truth = answers[rank]
            names = assignment.names[rank][truth.notna()].dropna()
            wrong = (~is_right(names, truth)).sum()
            expected, low, high = assignment.error(rank, truth.notna().to_numpy())
            rows.append(
                {
                    "pair": name,
                    "rank": rank,
                    "target": target,
                    "reads": truth.count(),
                    "named": len(names),
                    "hindsight": hindsight(calls, truth, target),
                    "expected": expected,
                    "low": low,
                    "high": high,
                    "true": wrong / len(names) if len(names) else np.nan,
                    "within": binom.sf(wrong - 1, len(names), target) >= 0.05,
                }
            )
    return rows


def summarise(cases: pd.DataFrame) -> str:
    named, many = cases.dropna(subset="true"), cases[cases["hindsight"] >= FEW]
    pooled = (cases["named"] / cases["reads"]).sum() / (cases["hindsight"] / cases["reads"]).sum()
    by_case = (many["named"] / many["hindsight"]).mean()
    return (
        f"within the target: {cases['within'].sum()} of {len(cases)}; "
        f"of hindsight's names: {pooled:.2f} in all, {by_case:.2f} by case; "
        f"expected against true: {100 * (named['expected'] - named['true']).abs().mean():.1f} points; "
        f"in the interval: {named['true'].between(named['low'], named['high']).sum()} of {len(named)}"
    )


def pairs(folder: Path, *names: str) -> None:
    rows = [row for name in names or DEVELOPMENT | SET_ASIDE for row in check_pair(name, folder / name)]
    cases = pd.DataFrame(rows)
    print(cases.round(3).to_string(index=False))
    for label, chosen in cases.groupby(np.where(cases["pair"].isin(SET_ASIDE), "set aside", "development")):
        print(f"{label}: {summarise(chosen)}")
    print(f"all: {summarise(cases)}")


def speed(folder: Path, threads: str = "2") -> None:
    """5,000 reads against 30,000 references of FinBOL, on both strands."""
    if not folder.exists():
        records = load("coi-finbol/finbol.fasta.gz").sample(frac=1, random_state=0)
        write_pair(records[:30_000], records[30_000:], folder, 5_000)
    shutil.rmtree(folder / "out", ignore_errors=True)
    common = "assign", "reads.fasta", "--threads", threads, "--reference"
    first = measure.taxbench(*common, "library.fasta", "--out", "out", cwd=folder)
    later = measure.taxbench(*common, "out", "--out", "later", cwd=folder)
    sintax = "vsearch --sintax reads.fasta --db library.fasta --strand both --tabbedout sintax.tsv --threads"
    theirs = measure.measure(*sintax.split(), threads, cwd=folder)
    for label, cost in {"assign": first, "a later batch": later, "vsearch --sintax": theirs}.items():
        print(f"{label:17} {cost}  {cost.wall / theirs.wall:.2f} wall, {cost.cpu / theirs.cpu:.2f} CPU")


if __name__ == "__main__":
    {"pairs": pairs, "speed": speed}[sys.argv[1]](Path(sys.argv[2]), *sys.argv[3:])
