"""Which reads each BLAST task leaves without a hit: `python perf/blast_tasks.py LIBRARY`.

Random records leave the library, are cut to several lengths from their middle, and are searched against the
rest. A read counts as found if a hit spans 80% of it.
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import measure

from taxbench.benchmarks.export.dialects import write_fasta
from taxbench.ingest.references import read_library

QUERIES, REFERENCES = 100, 3000
LENGTHS = (25, 50, 100, 200, None)
SEARCH = "blastn -query reads -db reference -max_target_seqs 50 -evalue 0.01 -out hits -task"
TASKS = ("megablast", "blastn")


def middle(sequence: str, length: int | None) -> str:
    return sequence[max(0, (len(sequence) - length) // 2) :][:length] if length else sequence


def main(file: str, folder: Path) -> None:
    library = read_library(file)
    records = library.records.assign(genus=library.names["genus"]).dropna(subset="genus")
    records = records.sample(frac=1, random_state=1, ignore_index=True)
    queries, references = records[:QUERIES], records[QUERIES:][:REFERENCES]
    write_fasta(folder / "reference", references.index.to_series().astype("str"), references["sequence"])
    measure("makeblastdb", "-in", "reference", "-dbtype", "nucl", cwd=folder)
    for length in LENGTHS:
        reads = queries["sequence"].apply(middle, length=length)
        write_fasta(folder / "reads", reads.index.to_series().astype("str"), reads)
        for task in TASKS:
            cost = measure(*SEARCH.split(), task, "-outfmt", "6 qseqid sseqid qcovhsp", cwd=folder)
            hits = pd.read_csv(folder / "hits", sep="\t", names=["query", "subject", "coverage"])
            best = hits[hits["coverage"] >= 80].drop_duplicates("query")
            right = records["genus"][best["query"]].to_numpy() == records["genus"][best["subject"]].to_numpy()
            print(
                f"{length or 'whole':>5} {task:<10} found {len(best):3}, right genus {right.sum():3}"
                f" of {QUERIES}; {cost.cpu:.1f} s CPU",
                flush=True,
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
