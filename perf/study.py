"""Import, export and check on simulated studies of three sizes: `python perf/study.py [SCALE...]`.

Scale 1 has about the 7 million calls of the novel-taxa study. Each command is also given as a multiple of the
time that DuckDB alone takes to load the study's prediction files into a table.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
import tomli_w
from inputs import RANKS, Simulation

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


def measure(folder: Path, *arguments: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of one command."""
    start = time.perf_counter()
    command = [Path(sys.executable).with_name("taxbench"), *arguments]
    child = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"taxbench {' '.join(arguments)} failed")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(scales: list[float]) -> None:
    print("calls\tcommand\twall_s\tcpu_s\tpeak_mb\ttimes_bare_load")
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
                wall, cpu, peak = measure(folder, *arguments.split())
                calls = queries * RUNS * len(RANKS)
                print(f"{calls}\t{name}\t{wall:.1f}\t{cpu:.1f}\t{peak:.0f}\t{wall / floor:.1f}", flush=True)


if __name__ == "__main__":
    main([float(each) for each in sys.argv[1:]] or [0.01, 1, 10])
