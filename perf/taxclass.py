"""The main job on the real study, as medians of five: `python perf/taxclass.py DIR [--against CHECKOUT]`.

The floor beside it is DuckDB reading the same prediction files as text, with no validation and no scoring.
"""

import argparse
import shutil
import sys
import tempfile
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


def medians(command: list, homes: dict[Path | None, Path], repeats: int, fresh: bool = False) -> list[Cost]:
    """A command's cost in each checkout. They take turns, so that both meet the same load."""
    costs: dict[Path | None, list[Cost]] = {checkout: [] for checkout in homes}
    for _ in range(repeats):
        for checkout, registry in homes.items():
            with tempfile.TemporaryDirectory() as folder:
                if not fresh:
                    shutil.copy(registry, folder)
                costs[checkout].append(taxbench(*command, cwd=Path(folder), checkout=checkout))
                if not registry.exists():
                    shutil.copy(Path(folder, registry.name), registry)
    return [sorted(each)[repeats // 2] for each in costs.values()]


def report(label: str, costs: list[Cost]) -> None:
    ours, *others = costs
    beside = [f"  against {each}: {each.wall / ours.wall:.2f} times as fast" for each in others]
    print(f"{label:<20}{ours}", *beside, flush=True)


def main(study: Path, against: Path | None, repeats: int) -> None:
    files = [file for file in study.glob("*/results/*/*.tsv") if not file.name.endswith("_time.tsv")]
    one_run = study / "coi" / "results" / "rdp_nbc" / "rdp_nbc_test_1.tsv"
    benchmark = ["--benchmark", "taxclass-coi"]
    with tempfile.TemporaryDirectory() as scratch:
        checkouts = [None, against] if against else [None]
        homes = {each: Path(tempfile.mkdtemp(dir=scratch), "taxbench.duckdb") for each in checkouts}
        report("import taxclass", medians(["import", "taxclass", study], homes, repeats, fresh=True))
        report("floor", [measure(sys.executable, "-c", FLOOR, *files, cwd=Path(scratch))])
        for command in [
            ["sql", "FROM metrics", "--output", "tsv"],
            ["sql", "FROM metrics"],
            ["leaderboard", *benchmark],
            ["submit", one_run, *benchmark, "--classifier", "again"],
            ["export", "--out", "copy"],
            ["--help"],
        ]:
            report(command[0], medians(command, homes, repeats))
        report("demo", medians(["demo"], homes, repeats, fresh=True))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", type=Path)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="time this checkout's command too")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    main(arguments.study.resolve(), arguments.against, arguments.repeats)
