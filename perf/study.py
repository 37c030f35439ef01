"""Import, export and check on simulated studies of 40 runs: `python perf/study.py [SCALE...]`.

Scale 1 has about the 7 million calls of the novel-taxa study. Each command is also given as a multiple of the
time that DuckDB alone takes to load the study's prediction files into a table.
"""

import sys
import tempfile
import time
from pathlib import Path

import duckdb
import tomli_w
from inputs import RANKS, Simulation
from measure import taxbench

RUNS, QUERIES = 40, 25_000


def write_study(folder: Path, queries: int) -> None:
    folder.mkdir()
    simulation = Simulation(max(queries, 1000), queries)
    simulation.write_tables(folder)
    benchmark = {"name": "b", "marker": "ITS", "reference": "reference.tsv", "queries": "queries.tsv"}
    runs = [{"benchmark": "b", "classifier": f"c{n}", "file": f"run-{n}.tsv"} for n in range(RUNS)]
    for seed, run in enumerate(runs):
        simulation.write_run(folder / run["file"], seed)
    (folder / "study.toml").write_text(tomli_w.dumps({"benchmark": [benchmark], "run": runs}))


def bare_load(folder: Path) -> float:
    start = time.perf_counter()
    with duckdb.connect(folder / "bare.duckdb") as connection:
        connection.execute("CREATE TABLE calls AS FROM read_csv(?)", [str(folder / "study" / "run-*.tsv")])
    return time.perf_counter() - start


def main(scales: list[float]) -> None:
    for scale in scales:
        with tempfile.TemporaryDirectory() as scratch:
            write_study((folder := Path(scratch)) / "study", queries := round(QUERIES * scale))
            floor = bare_load(folder)
            for name, arguments in {
                "import": "import study --db a.duckdb",
                "import, unchanged": "import study --db a.duckdb",
                "export": "export --out copy --db a.duckdb",
                "import of the export": "import copy --db b.duckdb",
                "check": "check --db a.duckdb",
            }.items():
                cost = taxbench(*arguments.split(), cwd=folder)
                calls = queries * RUNS * len(RANKS)
                print(f"{calls:>11,} calls  {name:21}{cost} {cost.wall / floor:5.1f} × bare load", flush=True)


if __name__ == "__main__":
    main([float(each) for each in sys.argv[1:]] or [0.1, 1])
