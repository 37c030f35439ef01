"""Time `taxbench classify` beside `vsearch --sintax`: `python perf/novelty.py [its2] [coi] [16s] [scale]`.

Both get the same files and two threads, and read both strands. Every figure is a whole command, start-up
included, with the compiled code cached. `scale` has ten times the reads, then a simulated reference
of ten times the size. It needs the real data in ../shared.
"""

import os
import random
import sys
import tarfile
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from measure import Cost, measure, taxbench

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
SINTAX = "vsearch --sintax reads.fasta --db reference.fasta --strand both --threads 2 --tabbedout out"
LIBRARIES = {
    "its2": "taxclass-its2-reference.fasta.gz",
    "coi": "coi-finbol/finbol.fasta.gz",
    "16s": "16s-rdp/trainset19.fasta.gz",
}
Record = tuple[list[str], str]


def write_files(job: str, copies: int) -> None:
    """The reads are the study's for ITS2, and else every fifth sequence of the library."""
    from taxbench.ingest.references import read_library

    library = read_library(DATA / LIBRARIES[job])
    names = library.names.astype("str").fillna("").to_numpy().tolist()
    records = list(zip(names, library.records["sequence"], strict=True))
    if job == "its2":
        with tarfile.open(DATA / "taxclass.tar.xz") as archive:
            member = next(each for each in archive if each.name.endswith("its/data/testshort_nt.fasta"))
            reads = archive.extractfile(member).read().decode()
    else:
        reads = "".join(f">q{i}\n{sequence}\n" for i, (_, sequence) in enumerate(records[::5]))
        del records[::5]
    Path("reads.fasta").write_text(reads)
    random.seed(0)
    records += [relative(record, copy) for copy in range(1, copies) for record in records]
    with Path("reference.fasta").open("w") as file:
        for i, (names, sequence) in enumerate(records):
            lineage = ",".join(f"{rank}:{name}" for rank, name in zip("kpcofgs", names, strict=False) if name)
            file.write(f">r{i};tax={lineage};\n{sequence}\n")
    print(f"{job}: {len(records):,} references, {reads.count('>'):,} reads", flush=True)


def relative(record: Record, copy: int) -> Record:
    """A new species of the same genus, about 3% away."""
    names, sequence = record
    bases = (random.choice("ACGT") if random.random() < 0.04 else base for base in sequence)
    return [*names[:-1], f"{names[-1]}{copy}"], "".join(bases)


def prepare(job: str, copies: int = 1) -> None:
    # In a process of its own, since a command's peak memory starts from that of its parent.
    with ProcessPoolExecutor(1) as pool:
        pool.submit(write_files, job, copies).result()


def shown(label: str, cost: Cost) -> Cost:
    print(f"  {label:<34}{cost}", flush=True)
    return cost


def classify(reads: str, *arguments: str) -> Cost:
    return taxbench("classify", reads, "--threads", 2, *arguments)


def ours() -> dict[str, Cost]:
    train = classify("reads.fasta", "--reference", "reference.fasta", "--save-model", "model")
    costs = {"with training": train, "from a saved model": classify("reads.fasta", "--model", "model")}
    return {label: shown(f"novelty {label}", cost) for label, cost in costs.items()}


def compare(job: str) -> None:
    prepare(job)
    costs, peer = ours(), shown("SINTAX", measure(*SINTAX.split()))
    for label, cost in costs.items():
        print(f"  {peer.wall / cost.wall:.1f} times as fast {label} ({peer.cpu / cost.cpu:.1f} by CPU time)")


def scale() -> None:
    prepare("its2")
    ours()
    Path("more.fasta").write_text(Path("reads.fasta").read_text() * 10)
    shown("ten times the reads", classify("more.fasta", "--model", "model"))
    prepare("its2", copies=10)
    ours()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("one.fasta").write_text(f">r;tax=g:Morus,s:Morus_alba\n{'ACGGTCATTGCA' * 9}\n")
        shown("one read, to fill numba's cache", classify("one.fasta", "--reference", "one.fasta"))
        for job in sys.argv[1:] or [*LIBRARIES, "scale"]:
            scale() if job == "scale" else compare(job)
