"""Time splitting, exporting and auditing a library: `python perf/splits.py LIBRARY`.

Each is the whole command, after a small run that fills numba's cache. The peer for the search of nearest
references is vsearch on one core, on a sample of the queries; its answers also check ours.
"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measure import measure, taxbench

from taxbench.benchmarks.export.dialects import write_fasta
from taxbench.ingest.references import read_library
from taxbench.sequences.neighbours import Neighbours

SAMPLE = 500


def commands(library: Path, folder: Path) -> None:
    for design in ("kfold", "novel-taxa", "identity"):
        db = ["--db", f"{design}.duckdb"]
        split = ["split", "b", "--marker", "M", "--library", library, "--design", design]
        for command in (split, ["export", "b", "--out", design]):
            print(
                f"{command[0]:<7}{design:<12}{taxbench('benchmark', *command, *db, cwd=folder)}", flush=True
            )
        shutil.rmtree(folder / design)
    print(f"{'audit':<19}{taxbench('audit', library)}", flush=True)


def against_vsearch(library: Path, folder: Path) -> None:
    sequences = read_library(library).records["sequence"]
    hidden = np.random.default_rng(1).random(len(sequences)) < 0.1
    references, queries = sequences[~hidden], sequences[hidden]
    start = time.process_time()
    ours = Neighbours(sequences, "nt").nearest(queries, hidden)[:SAMPLE]
    own_cpu = time.process_time() - start
    for name, records in [
        ("r", references),
        ("q", queries[:SAMPLE].reset_index(drop=True)),
        ("one", queries[:1]),
    ]:
        write_fasta(folder / name, records.index.to_series().astype("str"), records)
    search = (
        "vsearch --db r --id 0.5 --maxaccepts 3 --maxhits 1 --threads 1 --userfields query+id --userout hits"
    )
    setup, sample = (
        measure(*search.split(), "--usearch_global", each, cwd=folder).cpu for each in ("one", "q")
    )
    peer_cpu = setup + (sample - setup) * len(queries) / len(ours)
    print(f"nearest references of {len(queries):,} queries: {own_cpu:.1f} s CPU")
    print(f"  vsearch, scaled from its sample, takes {peer_cpu / own_cpu:.1f} times as long")
    rows, theirs = np.loadtxt(folder / "hits", unpack=True)
    gaps = np.abs(ours[rows.astype(int)] - theirs)
    for label, chosen in [("95% or more", theirs >= 95), ("under 95%", theirs < 95)]:
        print(f"  {label}: {np.mean(gaps[chosen] <= 1):.1%} of {chosen.sum()} are within 1 point of vsearch")


def main(library: Path) -> None:
    few = read_library(library).records["sequence"][:50]
    Neighbours(few, "nt").search(few.tolist())
    with tempfile.TemporaryDirectory() as scratch:
        commands(library, Path(scratch))
        if shutil.which("vsearch"):
            against_vsearch(library, Path(scratch))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
