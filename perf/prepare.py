"""How well `prepare` finds a region without its primer sites: `python perf/prepare.py`.

The 12S references with both MiFish sites are cut by them, which gives the right answers. Then a quarter of
them lose a site, and all are cut again: by the primers, and by the Californian barcodes as reads.
"""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from Bio.Seq import reverse_complement

from taxbench.benchmarks.prepare.cutting import cut_library
from taxbench.ingest.references import read_library
from taxbench.sequences.primers import parse_primers

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
MIFISH = parse_primers("GTCGGTAAAACTCGTGCCAGC,CATAGTGGGGTATCTAATCCCAGTTTG")


def report(title, library, truth, primers, reads):
    start = time.process_time()
    sequences, how = cut_library(library, primers, reads)
    seconds = time.process_time() - start
    found = sequences[truth.index].fillna("")
    exact = [cut in (true, reverse_complement(true)) for cut, true in zip(found, truth, strict=True)]
    near = (found.str.len() - truth.str.len()).abs() <= 3
    print(
        f"{title}: {np.mean(exact):.1%} exact, {near.mean():.1%} within 3 bases, {seconds:.1f} s CPU. {how}"
    )


def main():
    whole = read_library(
        *(DATA / "12s-mitohelper" / f"12S-{each}-derep-uniq.qza" for each in ("seqs", "tax"))
    )
    sequences = whole.records["sequence"].copy()
    truth = MIFISH.cut(sequences, "nt")
    report("As published", whole, truth, MIFISH, None)
    damaged = truth.sample(frac=0.25, random_state=0)
    for row, amplicon in damaged.items():
        forward = sequences[row] if amplicon in sequences[row] else reverse_complement(sequences[row])
        sequences[row] = forward[forward.index(amplicon) :]
    library = replace(whole, records=whole.records.assign(sequence=sequences))
    report("Without a primer site", library, damaged, MIFISH, None)
    fish = read_library(
        *(DATA / "12s-fishcard" / f"fishcard_12S_new_{each}" for each in (".fasta.gz", "taxonomy.txt"))
    )
    report("By the reads", whole, truth, None, fish.records["sequence"].tolist())


if __name__ == "__main__":
    main()
