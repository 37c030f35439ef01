"""The main job on the real study, as medians of five: `python perf/taxclass.py DIR`.

The floor beside it is DuckDB reading the same prediction files as text, with no validation and no scoring.
"""

import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from measure import Cost, measure, taxbench

FLOOR = """
import duckdb, sys
connection = duckdb.connect("floor.duckdb")
for number, file in enumerate(sys.argv[1:]):
    connection.execute(
        f"CREATE TABLE t{number} AS FROM read_csv(?, delim='\\t', all_varchar=true,"
        " null_padding=true, strict_mode=false)",
        [file],
    )
"""


def median(
    label: str, step: Callable[[Path], Cost], start_from: Path | None = None, keep: Path | None = None
) -> None:
    costs = []
    for _ in range(5):
        with tempfile.TemporaryDirectory() as folder:
            if start_from:
                shutil.copy(start_from, folder)
            costs.append(step(Path(folder)))
            if keep:
                shutil.copy(Path(folder) / "taxbench.duckdb", keep)
    print(f"{label:<20}{sorted(costs)[2]}", flush=True)


def main(study: Path) -> None:
    files = [file for file in study.glob("*/results/*/*.tsv") if not file.name.endswith("_time.tsv")]
    one_run = study / "coi" / "results" / "rdp_nbc" / "rdp_nbc_test_1.tsv"
    board = ["--benchmark", "taxclass-coi"]
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch) / "taxbench.duckdb"
        median("floor", lambda cwd: measure(sys.executable, "-c", FLOOR, *files, cwd=cwd))
        median("import taxclass", lambda cwd: taxbench("import", "taxclass", study, cwd=cwd), keep=db)
        for command in [
            ["sql", "FROM metrics", "--output", "tsv"],
            ["sql", "FROM metrics"],
            ["leaderboard", *board],
            ["submit", one_run, *board, "--classifier", "again"],
            ["--help"],
        ]:
            median(command[0], lambda cwd, command=command: taxbench(*command, cwd=cwd), db)
        median("demo", lambda cwd: taxbench("demo", cwd=cwd))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
