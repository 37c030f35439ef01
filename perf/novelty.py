"""Time `taxbench classify` beside `vsearch --sintax`: `python perf/novelty.py [its2] [coi] [16s] [scale]`.

Both get the same files and two threads, and read both strands. Every figure is a whole command, start-up
included, with the compiled code cached. `scale` has ten times the reads, then a simulated reference of ten
times the size. It needs the real data in ../shared.
"""

import os
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path

import numpy as np

from taxbench.ingest.references import read_library

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
CLASSIFY = [str(Path(sys.executable).with_name("taxbench")), "classify", "--threads", "2"]
SINTAX = "vsearch --sintax reads.fasta --db reference.fasta --strand both --threads 2 --tabbedout out".split()
LIBRARIES = {
    "its2": "taxclass-its2-reference.fasta.gz",
    "coi": "coi-finbol/finbol.fasta.gz",
    "16s": "16s-rdp/trainset19.fasta.gz",
}
Record = tuple[list[str], str]


def measure(label: str, command: list[str]) -> np.ndarray:
    """Wall and CPU seconds. GNU time gives the peak memory, since a child of this script would inherit its own."""
    start = time.perf_counter()
    timed = ["/usr/bin/time", "--format", "%U %S %M", "--output", "time", *command]
    subprocess.run(timed, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    wall, (user, system, peak) = time.perf_counter() - start, map(float, Path("time").read_text().split())
    print(f"  {label:<34}{wall:7.1f} s wall{user + system:7.1f} s CPU{peak / 1024:7.0f} MiB", flush=True)
    return np.array([wall, user + system])


def prepare(job: str) -> list[Record]:
    """Write the job's two files. The reads are the study's for ITS2, and else every fifth of the library."""
    library = read_library(DATA / LIBRARIES[job])
    names = library.names.iloc[:, -7:].astype("str").fillna("").to_numpy().tolist()
    records = list(zip(names, library.records["sequence"], strict=True))
    if job == "its2":
        with tarfile.open(DATA / "taxclass.tar.xz") as archive:
            member = next(each for each in archive if each.name.endswith("its/data/testshort_nt.fasta"))
            reads = archive.extractfile(member).read().decode()  # type: ignore[union-attr]
    else:
        reads = "".join(f">q{i}\n{sequence}\n" for i, (_, sequence) in enumerate(records[::5]))
        del records[::5]
    Path("reads.fasta").write_text(reads)
    write_reference(records)
    print(f"{job}: {len(records):,} references, {reads.count('>'):,} reads")
    return records


def write_reference(records: list[Record]) -> None:
    with Path("reference.fasta").open("w") as file:
        for i, (names, sequence) in enumerate(records):
            letters = "kpcofgs"[: len(names)]
            lineage = ",".join(f"{rank}:{name}" for rank, name in zip(letters, names, strict=True) if name)
            file.write(f">r{i};tax={lineage};\n{sequence}\n")


def ours() -> tuple[np.ndarray, np.ndarray]:
    train = [*CLASSIFY, "reads.fasta", "--reference", "reference.fasta", "--save-model", "model"]
    cold = measure("novelty, with training", train)
    return cold, measure("novelty, saved model", [*CLASSIFY, "reads.fasta", "--model", "model"])


def compare(job: str) -> None:
    prepare(job)
    cold, warm = ours()
    peer = measure("SINTAX", SINTAX)
    for label, (wall, cpu) in (("with training", peer / cold), ("with a saved model", peer / warm)):
        print(f"  {wall:.1f} times as fast {label} ({cpu:.1f} by CPU time)")


def scale() -> None:
    records = prepare("its2")
    ours()
    for times in (10, 40):
        Path("more.fasta").write_text(Path("reads.fasta").read_text() * times)
        measure(f"saved model, {times} times the reads", [*CLASSIFY, "more.fasta", "--model", "model"])
    random = np.random.default_rng(0)
    copies = [relative(record, copy, random) for copy in range(1, 10) for record in records]
    write_reference(records + copies)
    print(f"simulated: {10 * len(records):,} references")
    ours()


def relative(record: Record, copy: int, random: np.random.Generator) -> Record:
    """A new species of the same genus, about 3% away."""
    names, sequence = record
    bases = np.frombuffer(sequence.encode(), np.uint8).copy()
    changed = random.random(len(bases)) < 0.04
    bases[changed] = random.choice(list(b"ACGT"), changed.sum())
    return [*names[:-1], f"{names[-1]}{copy}"], bases.tobytes().decode()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        write_reference([(["A", "B"], "ACGGTCATTGCA" * 9)])
        measure("filling numba's cache", [*CLASSIFY, "reference.fasta", "--reference", "reference.fasta"])
        for job in sys.argv[1:] or [*LIBRARIES, "scale"]:
            scale() if job == "scale" else compare(job)
