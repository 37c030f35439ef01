"""Time the library and trace readers on simulated files: `python perf/libraries.py [RECORDS] [CASE...]`.

Each case runs in a process of its own, so that its peak memory is its own. Start-up is left out, except
for `benchmark-add`, which is the whole command.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from measure import Cost, measure, taxbench

LENGTH = 658
QUERIES = 1000
RANKS = ["kingdom", "phylum", "class", "order", "family", "genus", "species"]
Record = tuple[str, list[str], str]


def word(number: int) -> str:
    return "".join(chr(97 + number // 26**place % 26) for place in range(4)).title()


def records(count: int, prefix: str = "R") -> Iterator[Record]:
    """Five records for each species, in no order. The sequences are random."""
    random = np.random.default_rng(count)
    for start in range(0, count, 10_000):
        size = min(10_000, count - start)
        bases = np.frombuffer(b"ACGT", np.uint8)[random.integers(4, size=size * LENGTH)].tobytes().decode()
        for row, taxon in enumerate(random.integers(count // 5, size=size).tolist()):
            genus = f"{word(taxon // 5)}us"
            above = [word(taxon // 10**power) + end for power, end in ABOVE_GENUS]
            names = ["Bacteria", *above, genus, f"{genus} {word(taxon).lower()}is"]
            yield f"{prefix}{start + row}", names, bases[row * LENGTH : (row + 1) * LENGTH]


ABOVE_GENUS = [(5, "ota"), (4, "ia"), (3, "ales"), (2, "aceae")]


def labelled(names: list[str], mark: str, separator: str) -> str:
    return separator.join(f"{rank[0]}{mark}{name}" for rank, name in zip(RANKS, names, strict=True))


def wrapped(sequence: str) -> str:
    return "\n".join(sequence[start : start + 80] for start in range(0, len(sequence), 80))


def tabs(*cells: str) -> str:
    return "\t".join(cells)


# Each file is its first line, and the text of a record.
File = tuple[str, Callable[[str, list[str], str], str]]
PLAIN: File = ("", lambda id, names, seq: f">{id}\n{seq}")
SINTAX: File = ("", lambda id, names, seq: f">{id};tax={labelled(names, ':', ',')};\n{wrapped(seq)}")
TIME = (
    '\tCommand being timed: "blastn -query {}.fa"\n\tPercent of CPU this job got: 99%\n'
    "\tElapsed (wall clock) time (h:mm:ss or m:ss): 0:01.50\n\tMaximum resident set size (kbytes): 4000"
)
CASES: dict[str, list[File]] = {
    "sintax": [SINTAX],
    "unite": [("", lambda id, names, seq: f">X|{id}|SH1.10FU|reps|{labelled(names, '__', ';')}\n{seq}")],
    "rdp": [("", lambda id, names, seq: f">{id}\tRoot;{';'.join(names)}\n{seq.lower()}")],
    "silva": [
        ("", lambda id, names, seq: f">{id}.1.658 {';'.join(names)}\n{wrapped(seq.replace('T', 'U'))}")
    ],
    "pr2": [("", lambda id, names, seq: f">{id}|18S_rRNA|nucleus||Eukaryota|TSAR|{'|'.join(names)}\n{seq}")],
    "midori2": [("", lambda id, names, seq: f">{id}###root_1;{'_1234;'.join(names)}_1234\n{seq}")],
    "gtdb": [("", lambda id, names, seq: f">{id} d{labelled(names, '__', ';')[1:]} [ssu_len=658]\n{seq}")],
    "dada2": [("", lambda id, names, seq: f">{';'.join(names)};\n{seq}")],
    "lineage-fasta": [("", lambda id, names, seq: f">{id} {'|'.join(names)}\n{seq}")],
    "qiime2": [PLAIN, ("Feature ID\tTaxon", lambda id, names, seq: tabs(id, labelled(names, "__", "; ")))],
    "mothur": [PLAIN, ("", lambda id, names, seq: f"{id}\t{';'.join(names)};")],
    "table": [PLAIN, (tabs("id", *RANKS), lambda id, names, seq: tabs(id, *names))],
    "headerless": [PLAIN, ("", lambda id, names, seq: '"' + '","'.join([id, *names]) + '"')],
    "bold": [
        (
            tabs("processid", *RANKS, "country", "markercode", "nucleotides", *map(word, range(60))),
            lambda id, names, seq: tabs(id, *names, "Finland", "COI-5P", seq, *["None"] * 60),
        )
    ],
    "stream": [PLAIN],
    "gnu-time": [("", lambda id, names, seq: TIME.format(id))],
    "nextflow": [("name\trealtime\t%cpu\tpeak_rss", lambda id, names, seq: f"RUN ({id})\t1m 2s\t99%\t2 GB")],
    "benchmark-add": [SINTAX],
}


def write(path: Path, file: File, count: int, prefix: str = "R") -> str:
    with path.open("w") as out:
        print(file[0], file=out)
        out.writelines(file[1](*record) + "\n" for record in records(count, prefix))
    return str(path)


def read(case: str, files: list[str]) -> None:
    from taxbench.ingest.references import read_library
    from taxbench.ingest.references.fasta import stream_fasta
    from taxbench.ingest.text.source import Source
    from taxbench.ingest.traces import read_traces

    wall, cpu = time.perf_counter(), time.process_time()
    if case == "stream":
        count = sum(len(batch) for batch, _ in stream_fasta(Source(files[0])))
    else:
        count = len(read_traces(files) if case in ("gnu-time", "nextflow") else read_library(*files))
    print(count, time.perf_counter() - wall, time.process_time() - cpu)


def cost_of(case: str, count: int, folder: Path) -> Cost:
    files = [write(folder / f"{index}.txt", file, count) for index, file in enumerate(CASES[case])]
    if case == "benchmark-add":
        inputs = ["--reference", files[0], "--queries", write(folder / "queries.fa", SINTAX, QUERIES, "Q")]
        return taxbench("benchmark", "add", "big", "--marker=COI", *inputs, "--db", folder / "big.duckdb")
    whole = measure(sys.executable, __file__, "--read", case, *files, keep_output=True)
    found, wall, cpu = map(float, whole.output.split())
    assert found == count
    return Cost(wall, cpu, whole.mebibytes)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--read"]:
        read(sys.argv[2], sys.argv[3:])
    else:
        for count in [int(sys.argv[1])] if sys.argv[1:] else [100_000, 1_000_000]:
            for case in sys.argv[2:] or CASES:
                with tempfile.TemporaryDirectory() as folder:
                    print(f"{case:14} {count:>10,} {cost_of(case, count, Path(folder))}", flush=True)
