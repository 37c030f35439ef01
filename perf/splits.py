"""Time splitting, exporting and auditing a library: `python perf/splits.py LIBRARY`.

Each is the whole command, after a small run that fills numba's cache. The peer for the search of nearest
references is vsearch on one core, on a sample of the queries; its answers also check ours.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from taxbench.ingest.export.dialects import write_fasta
from taxbench.ingest.neighbours import Neighbours
from taxbench.ingest.references import read_library

TAXBENCH = Path(sys.executable).with_name("taxbench")
SAMPLE = 500


def measure(label: str, command: list[object], folder: Path) -> float:
    """Print a command's costs, and give its CPU time."""
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed")
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    print(f"{label:<28}{wall:7.1f} s wall{cpu:7.1f} s CPU{usage.ru_maxrss / 1024:7.0f} MiB", flush=True)
    return cpu


def commands(library: Path, folder: Path) -> None:
    for design in ("kfold", "novel-taxa", "leaked", "identity"):
        db = ["--db", f"{design}.duckdb"]
        split = ["benchmark", "split", "b", "--marker", "M", "--library", library, "--design", design]
        measure(f"split {design}", [TAXBENCH, *split, *db], folder)
        measure(f"export {design}", [TAXBENCH, "benchmark", "export", "b", "--out", design, *db], folder)
        shutil.rmtree(folder / design)
    measure("audit", [TAXBENCH, "audit", library], folder)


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
    setup = measure("vsearch, one query", [*search.split(), "--usearch_global", "one"], folder)
    sample = measure(f"vsearch, {len(ours)} queries", [*search.split(), "--usearch_global", "q"], folder)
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
