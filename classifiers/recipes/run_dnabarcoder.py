"""dnabarcoder's steps in order. Its package installs scripts, but no command."""

import csv
import multiprocessing
import os
import random
import runpy
import shutil
import sys
from collections import defaultdict
from contextlib import suppress
from importlib.metadata import distribution
from itertools import chain
from pathlib import Path

RANKS = ["kingdom", "phylum", "class", "order", "family", "genus", "species"]
SYSTEM = os.system


def call(script: str, *arguments: str) -> None:
    sys.argv = [str(distribution("dnabarcoder").locate_file(f"dnabarcoder/{script}.py")), *arguments]
    runpy.run_path(sys.argv[0], run_name="__main__")


def whole_genera(rows: list[dict[str, str]], most: int) -> list[dict[str, str]]:
    """At most so many references. Genera are drawn whole, so that species keep their neighbours."""
    genera = defaultdict(list)
    for row in rows:
        genera[tuple(row[rank] for rank in RANKS[:-1])].append(row)
    drawn = random.Random(1).sample(list(genera.values()), len(genera))
    return list(chain.from_iterable(drawn))[:most]


def write_sample(reference: str, rows: list[dict[str, str]]) -> str:
    from Bio import SeqIO

    records = SeqIO.index(reference, "fasta")
    SeqIO.write((records[row["id"]] for row in rows), "reference.fasta", "fasta")
    return "reference.fasta"


def train(
    reference: str, taxonomy: str, model: str, alignment: str, lowest: str, step: str, most: str
) -> None:
    """A cut-off for each rank overall, then within each higher taxon, then the best of these for each."""
    with Path(taxonomy).open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if 0 < int(most) < len(rows):
        rows = whole_genera(rows, int(most))
        reference = write_sample(reference, rows)
    taxa = {rank: len({row[rank] for row in rows} - {"unidentified"}) for rank in RANKS}
    common = ["-i", reference, "-c", taxonomy, "-o", ".", "-ml", alignment]
    common += ["-st", lowest, "-et", "1", "-s", step]
    for depth, rank in enumerate(RANKS):
        if taxa[rank] > 1:
            call("prediction/predict", *common, "-rank", rank)
            if higher := [each for each in RANKS[:depth] if taxa[each] > 1]:
                call("prediction/predict", *common, "-rank", rank, "-higherrank", ",".join(reversed(higher)))
    with suppress(ZeroDivisionError):  # From its closing summary, if no clade has a cut-off of its own.
        call("prediction/computeBestCutoffs", "-i", "reference.cutoffs.json", "-c", taxonomy, "-o", ".")
    shutil.copy("reference.cutoffs.best.json", Path(model, "cutoffs.json"))


def classify(reference: str, taxonomy: str, model: str, alignment: str, queries: str) -> None:
    common = ["-r", reference, "-o", ".", "-ml", alignment, "-prefix", "queries"]
    call("classification/search", "-i", queries, *common)
    hits = "queries.reference_BLAST.bestmatch"
    call("classification/classify", "-i", hits, "-c", taxonomy, "-cutoffs", f"{model}/cutoffs.json", *common)


def without_charts(command: str) -> int:
    """It would draw a Krona chart, and open that in a browser."""
    return 0 if command.startswith(("ImportText.pl", "firefox")) else SYSTEM(command)


if __name__ == "__main__":
    stage, reference, taxonomy, model, threads, *rest = sys.argv[1:]
    vars(multiprocessing)["cpu_count"] = lambda: int(threads)  # It would take every core.
    vars(os)["system"] = without_charts
    if stage == "train":
        train(reference, taxonomy, model, *rest)
    else:
        classify(reference, taxonomy, model, *rest)
