"""Boards of 10 and of 100 million simulated calls: `python perf/scale.py [RUNS...]`."""

import sys
import tempfile
from pathlib import Path

import tomli_w
from inputs import RANKS, Simulation
from measure import taxbench

QUERIES = 28_600


def main(sizes: list[int]) -> None:
    simulation = Simulation(35_000, QUERIES)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        simulation.write_tables(folder)
        for seed in range(max(sizes) + 1):
            simulation.write_run(folder / f"{seed}.tsv", seed)
        for size in sizes:
            runs = [
                {"benchmark": "b", "classifier": f"c{i}", "file": f"{i}.tsv", "threshold": 0.8}
                for i in range(size)
            ]
            (folder / "runs.toml").write_text(tomli_w.dumps({"run": runs}))
            print(f"{size} runs, {size * QUERIES * len(RANKS):,} calls")
            for command in [
                "benchmark add b --marker M --reference reference.tsv --queries queries.tsv",
                "import runs.toml",
                f"submit {size}.tsv --benchmark b --classifier new",
                "leaderboard --benchmark b",
                f"site build --out site{size}",
            ]:
                cost = taxbench(*command.split(), "--db", f"{size}.duckdb", cwd=folder)
                print(f"  {command.split()[0]:<12}{cost}", flush=True)
            print(f"  the registry has {(folder / f'{size}.duckdb').stat().st_size / 1e6:,.0f} MB")


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [50, 500])
