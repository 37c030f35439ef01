"""`python perf/suite.py FOLDER`: adding the suite from that folder's files, against running SINTAX on it."""

import sys
import tempfile
from pathlib import Path

from measure import taxbench


def main(files: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "suite.duckdb")
        add, run = ["suite", "add", "--from", files, "--db", db], ["suite", "run", "sintax", "--db", db]
        costs = {"add": taxbench(*add), "run": taxbench(*run)}
        costs |= {"add again": taxbench(*add), "run again": taxbench(*run)}
    for name, cost in costs.items():
        print(f"{name:10} {cost}   {cost.wall / costs['run'].wall:.2f} of the run")


if __name__ == "__main__":
    main(sys.argv[1])
