"""The figures of docs/validation/assign.md. It needs the real data in ../shared.

`python perf/assign.py pairs FOLDER [PAIR ...]` compares the expected error with the true one.
`python perf/assign.py strict FOLDER [PAIR ...]` does so at targets of 1% and 2%.
`python perf/assign.py outside FOLDER [PAIR ...]` does so for SINTAX, alone and with `novelty`.
`python perf/assign.py mock FOLDER` counts the names of real ASVs that are not of their mock communities.
`python perf/assign.py speed FOLDER [THREADS]` times `assign` beside `vsearch --sintax`.
"""

import shutil
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

import measure
import numpy as np
import pandas as pd
from assign_pairs import DATA, DEVELOPMENT, FISHCARD, MITOFISH, SET_ASIDE, load, sequences, write_pair
from assign_truth import reconciled, spelled
from scipy.stats import binom

import taxbench
from taxbench.analysis.assignment.keeping import keep

TARGETS, STRICT = (0.05, 0.1), (0.01, 0.02)
OUTSIDE = ("sintax", "novelty+sintax")
MOST_READS = 2_000
FEW = 20  # Where hindsight names fewer, a ratio means little.


def hindsight(calls: pd.DataFrame, truth: pd.Series, target: float) -> int:
    """The most names of `novelty`, surest first, whose true error is within the target."""
    names = calls[calls["rank"] == truth.name].dropna(subset="taxon").set_index("query_id")
    names = names[truth[names.index].notna()].sort_values("confidence", ascending=False)
    wrong = spelled(names[["taxon"]])["taxon"] != truth[names.index]
    error = wrong.cumsum() / np.arange(1, len(names) + 1)
    last_of_equals = ~names["confidence"].duplicated(keep="last").to_numpy()
    return np.flatnonzero((error <= target) & last_of_equals).max(initial=-1) + 1


def answers(folder: Path) -> dict[str, pd.DataFrame]:
    """The reads' names at the library's lowest two ranks, by way of scoring."""
    library = load(folder / "library.fasta")
    names = spelled(library.iloc[:, -3:-1])
    truth = spelled(pd.read_csv(folder / "truth.tsv", sep="\t", index_col="id", dtype=str)[names.columns])
    reads = sequences(folder / "reads.fasta")
    return {"as spelled": truth, "reconciled": reconciled(truth, reads, names, library["sequence"])}


def score(assignment, calls: pd.DataFrame, truth: pd.Series) -> dict:
    rank, target = truth.name, assignment.max_error
    names = spelled(assignment.names)[rank][truth.notna()].dropna()
    wrong = (names != truth[names.index]).sum()
    expected, low, high = assignment.error(rank, truth.notna().to_numpy())
    return {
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


def at_target(assignment, target: float):
    """The probabilities do not depend on the target, so one run serves them all."""
    kept = keep(assignment.probability.fillna(0).to_numpy(), target)
    return replace(assignment, max_error=target, kept=pd.DataFrame(kept, assignment.ids, assignment.ranks))


def check_pair(name: str, folder: Path, targets: tuple[float, ...], classifiers: str) -> list[dict]:
    """A row for each way of scoring, each target and each of the lowest two ranks."""
    if not folder.exists():
        write_pair(*(DEVELOPMENT | SET_ASIDE)[name](), folder, MOST_READS)
    files, out = (folder / "reads.fasta", folder / "library.fasta"), folder / classifiers
    if not (saved := folder / "novelty.parquet").exists():
        taxbench.classify(*files).to_parquet(saved)
    calls, truths = pd.read_parquet(saved), answers(folder)
    first = taxbench.assign(*files, out=out, classifiers=classifiers.split("+"))
    found = [at_target(first, each) for each in targets]
    return [
        {"classifiers": classifiers, "scoring": scoring, "pair": name} | score(assignment, calls, truth[rank])
        for scoring, truth in truths.items()
        for rank in truth
        for assignment in found
    ]


def summarise(cases: pd.DataFrame) -> str:
    named, many = cases.dropna(subset="true"), cases[cases["hindsight"] >= FEW]
    pooled = (cases["named"] / cases["reads"]).sum() / (cases["hindsight"] / cases["reads"]).sum()
    by_case, excess = (many["named"] / many["hindsight"]).mean(), 100 * (named["true"] - named["expected"])
    return (
        f"within the target: {cases['within'].sum()} of {len(cases)}; "
        f"of hindsight's names: {pooled:.2f} in all, {by_case:.2f} by case; "
        f"expected against true: {excess.abs().mean():.1f} points, median excess {excess.median():.1f}; "
        f"in the interval: {named['true'].between(named['low'], named['high']).sum()} of {len(named)}"
    )


def pairs(folder: Path, *names: str, targets=TARGETS, classifiers=("novelty",)) -> None:
    cases = pd.DataFrame(
        row
        for name in names or DEVELOPMENT | SET_ASIDE
        for each in classifiers
        for row in check_pair(name, folder / name, targets, each)
    )
    print(cases.round(4).to_string(index=False))
    cases["part"] = np.where(cases["pair"].isin(SET_ASIDE), "set aside", "development")
    for label, chosen in pd.concat([cases, cases.assign(part="all")]).groupby(
        ["classifiers", "scoring", "part"]
    ):
        print(f"{', '.join(label)}: {summarise(chosen)}")


def mock(folder: Path) -> None:
    """A name counts as wrong if none of the mocks' species has it, so a swap among them goes unseen."""
    data = DATA / "mock-12s"
    species = pd.read_csv(data / "nearshore_mock_compositions_w_conc.csv")["species"].str.lower()
    for name, files in {"fishcard": FISHCARD, "mitofish": MITOFISH}.items():
        library, taxonomy = (DATA / each for each in files)
        for target in TARGETS:
            options = {"reference_taxonomy": taxonomy, "counts": data / "counts.tsv.gz", "max_error": target}
            found = taxbench.assign(data / "filtered.seqs.fasta.gz", library, out=folder / name, **options)
            counts = pd.read_csv(folder / name / "counts.tsv", sep="\t", index_col=0)
            reads = counts.filter(regex="^COM").sum(axis=1)
            for rank, present in {"genus": species.str.split().str[0], "species": species}.items():
                names = spelled(found.names)[rank][reads > 0].dropna()
                wrong, weights = ~names.isin(present), reads[names.index]
                print(
                    f"{name}, {target:.0%}, {rank}: {present[present.isin(names)].nunique()} of "
                    f"{present.nunique()} found; {len(names)} of {(reads > 0).sum()} sequences named, "
                    f"{wrong.sum()} wrong; {weights.sum() / reads.sum():.0%} of reads named, "
                    f"{weights[wrong].sum() / max(weights.sum(), 1):.1%} wrong: {sorted(set(names[wrong]))}"
                )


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
    jobs = {"strict": partial(pairs, targets=STRICT), "outside": partial(pairs, classifiers=OUTSIDE)}
    jobs |= {"pairs": pairs, "mock": mock, "speed": speed}
    jobs[sys.argv[1]](Path(sys.argv[2]).resolve(), *sys.argv[3:])
