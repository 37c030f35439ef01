"""The files that perf/novelty.py times: `python perf/novelty_inputs.py JOB` writes them to this folder.

They are reads.fasta, truth.tsv, and the reference twice: reference.fasta, and kraken/ with its taxonomy.
"""

import sys
import tarfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import numpy as np

from taxbench.ingest.references import read_library

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
LIBRARIES = {
    "its2": "taxclass-its2-reference.fasta.gz",
    "coi": "coi-finbol/finbol.fasta.gz",
    "16s": "16s-rdp/trainset19.fasta.gz",
    "million": "coi-finbol-gbol/train.fasta.gz",
}
RANKS = ["domain", "kingdom", "phylum", "class", "order", "family", "genus", "species"]
COPIES, GENUS_RATE, SPECIES_RATE, READ_RATE, READS = 76, 0.07, 0.03, 0.005, 2_000
Record = tuple[tuple[str, ...], str]
random = np.random.default_rng(0)


def changes(length: int, rate: float) -> np.ndarray:
    """For each site, by how many letters of ACGT it moves on."""
    return (random.random(length) < rate) * random.integers(1, 4, length)


def mutated(sequence: str, steps: np.ndarray) -> str:
    codes = np.frombuffer(sequence.encode().translate(bytes.maketrans(b"ACGT", b"\0\1\2\3")), np.uint8)
    letters = np.frombuffer(b"ACGT", np.uint8)[(codes + steps[: len(codes)]) % 4]
    return np.where(codes < 4, letters, codes).tobytes().decode()


def simulated_copies(records: list[Record]) -> Iterator[Record]:
    """Each copy has new genera and species, in the same families."""
    longest = max(len(sequence) for _, sequence in records)
    for copy in range(COPIES):
        for _, genus in groupby(sorted(records), lambda record: record[0][:-1]):
            of_genus = changes(longest, GENUS_RATE)
            for names, species in groupby(genus, lambda record: record[0]):
                steps = of_genus + changes(longest, SPECIES_RATE)
                renamed = (*names[:-2], *(name and f"C{copy}{name.lower()}" for name in names[-2:]))
                yield from ((renamed, mutated(sequence, steps)) for _, sequence in species)


def simulated_reads(records: list[Record]) -> Iterator[Record]:
    """In turn, one of a known species, of a new sister species, and of a new genus."""
    for number, row in enumerate(random.choice(len(records), READS, replace=False)):
        names, sequence = records[row]
        if number % 3 == 2:
            renamed = (*names[:-2], f"Novus{number}", f"Novus{number} novus")
            yield renamed, mutated(sequence, changes(len(sequence), 2 * GENUS_RATE))
        elif number % 3 == 0:
            yield names, mutated(sequence, changes(len(sequence), READ_RATE))
        else:
            yield (
                (*names[:-1], f"{names[-2]} nova{number}"),
                mutated(sequence, changes(len(sequence), 2 * SPECIES_RATE)),
            )


def read_records(file: Path | str, taxonomy: str | None = None) -> tuple[list[str], list[Record]]:
    library = read_library(file, taxonomy)
    ranks = [rank for rank in RANKS if rank in library.ranks]
    names = library.names[ranks].astype("str").fillna("").itertuples(index=False, name=None)
    return ranks, list(zip(names, library.records["sequence"], strict=True))


def study_reads() -> list[Record]:
    with tarfile.open(DATA / "taxclass.tar.xz") as archive:
        for member in archive:
            if member.name.endswith(("its/data/testshort_nt.fasta", "its/data/test_tax.tsv")):
                Path(Path(member.name).name).write_bytes(archive.extractfile(member).read())
    return read_records("testshort_nt.fasta", "test_tax.tsv")[1]


def write_reference(ranks: list[str], records: list[Record]) -> None:
    Path("kraken/taxonomy").mkdir(parents=True)
    taxids = {(): 1}
    with Path("reference.fasta").open("w") as sintax, Path("kraken/library.fasta").open("w") as kraken:
        for i, (names, sequence) in enumerate(records):
            named = [(rank, name) for rank, name in zip(ranks, names, strict=True) if name]
            for depth in range(1, len(named) + 1):
                taxids.setdefault(tuple(named[:depth]), len(taxids) + 1)
            sintax.write(f">r{i};tax={','.join(f'{rank[0]}:{name}' for rank, name in named)};\n{sequence}\n")
            kraken.write(f">r{i}|kraken:taxid|{taxids[tuple(named)]}\n{sequence}\n")
    with (
        Path("kraken/taxonomy/nodes.dmp").open("w") as nodes,
        Path("kraken/taxonomy/names.dmp").open("w") as names,
    ):
        for path, taxid in taxids.items():
            rank, name = path[-1] if path else ("no rank", "root")
            nodes.write(f"{taxid}\t|\t{taxids[path[:-1]]}\t|\t{rank}\t|\t-\t|\n")
            names.write(f"{taxid}\t|\t{name}\t|\t\t|\tscientific name\t|\n")


def main(job: str) -> None:
    ranks, records = read_records(DATA / LIBRARIES[job])
    if job == "million":
        records = list(simulated_copies(records))
        reads = list(simulated_reads(records))
    elif job == "its2":
        reads = study_reads()
    else:
        reads = records[::5]
        del records[::5]
    Path("reads.fasta").write_text("".join(f">q{i}\n{sequence}\n" for i, (_, sequence) in enumerate(reads)))
    rows = [["id", *ranks], *([f"q{i}", *names] for i, (names, _) in enumerate(reads))]
    Path("truth.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    write_reference(ranks, records)
    print(f"{job}: {len(records):,} references, {len(reads):,} reads")


if __name__ == "__main__":
    main(sys.argv[1])
