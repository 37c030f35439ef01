"""What `taxbench run` adds to a tool's own time: `python perf/runner.py [CLASSIFIER RECORDS]...`.

Each case is five folds of an even sample of the FinBOL barcodes in ../shared, on one thread. The whole
command, start-up included, is set against the sum of the tool's stages in that same run.
"""

import gzip
import sys
import tempfile
from pathlib import Path

import measure

import taxbench

LIBRARY = Path(__file__).resolve().parents[2] / "shared" / "data" / "coi-finbol" / "finbol.fasta.gz"
CASES = ["sintax", "16000", "blast", "3000"]  # about a minute each
# A search's methods all carry its traces.
OWN = """
SELECT sum(wall_seconds), sum(wall_seconds * cpu_percent / 100) FROM resources
WHERE classifier = (SELECT min(classifier) FROM resources)
"""


def overhead(classifier: str, size: int, folder: Path) -> str:
    records = gzip.decompress(LIBRARY.read_bytes()).split(b">")[1:]
    sample, db = folder / "sample.fasta", folder / "taxbench.duckdb"
    sample.write_bytes(b"".join(b">" + records[i * len(records) // size] for i in range(size)))
    taxbench.split_benchmark("coi", marker="COI", library=sample, design="kfold", folds=5, db=db)
    wall, cpu, *_ = measure.taxbench("run", classifier, "--benchmark", "coi", "--db", db)
    own_wall, own_cpu = taxbench.sql(OWN, db=db).iloc[0]
    return (
        f"{classifier}, {size:,} records:"
        f" wall {own_wall:.1f} s + {wall - own_wall:.1f} s ({wall / own_wall - 1:+.1%});"
        f" CPU {own_cpu:.1f} s + {cpu - own_cpu:.1f} s ({cpu / own_cpu - 1:+.1%})"
    )


if __name__ == "__main__":
    cases = sys.argv[1:] or CASES
    for classifier, size in zip(cases[::2], cases[1::2], strict=True):
        with tempfile.TemporaryDirectory() as scratch:
            print(overhead(classifier, int(size), Path(scratch)), flush=True)
