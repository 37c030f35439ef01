"""Every command and its Python function, on simulated inputs, beside those of another checkout.

    python perf/commands.py [--against CHECKOUT] [--repeats N] [--no-api] [SIZE...]

A command is timed as a whole process. Its function is timed in another process, after the imports.
"""

import argparse
import json
import math
import shutil
import sys
import tempfile
from pathlib import Path

from inputs import Simulation
from measure import Cost, measure, taxbench

SIZES = {"small": (1_400, 1_000), "study": (35_000, 27_000), "tenfold": (350_000, 270_000)}
LIMIT = 90
CALL = """
import json, sys, time, taxbench
name, arguments, options = json.loads(sys.argv[1])
function = getattr(taxbench, name)
start = time.perf_counter()
function(*arguments, **options)
print(time.perf_counter() - start)
"""
B = {"benchmark": "b"}
REFERENCE, QUERIES = "../reference.fasta", "../queries.fasta"

# The command, its function, and their arguments and options. Each step builds on those before it.
STEPS = [
    ("benchmark add", "add_benchmark", ["b"], {"marker": "M", "reference": REFERENCE, "queries": QUERIES}),
    ("benchmark reads", "add_reads", ["b"], {"reads": "short", "length": 150}),
    ("benchmark queries", "add_queries", ["b"], {"reads": "more", "queries": "../more.tsv"}),
    ("benchmark export", "export_benchmark", ["b"], {"out": "files", "reads": "full"}),
    ("convert", "convert", ["../0.tsv"], {}),
    ("", "submit", ["../1.tsv"], {**B, "classifier": "other"}),
    ("submit", "submit", ["../0.tsv"], {**B, "classifier": "one", "threshold": 0.8}),
    ("sql", "sql", ["FROM metrics"], {}),
    ("leaderboard", "leaderboard", [], B),
    ("compare", "compare", ["one", "other"], B),
    ("recommend", "recommend", [], {**B, "rank": "genus", "max_error": 0.1}),
    ("rules", "rules", [], {**B, "classifier": "one"}),
    ("calibrate", "calibrate", [], {**B, "classifier": "one"}),
    ("apply", "apply", ["rules.toml", "../0.tsv"], {}),
    ("two-step", "two_step", ["one", "other"], {**B, "threshold": 0.8}),
    ("site build", "build_site", [], {"out": "site"}),
    ("check", "check", [], {}),
    ("export", "export_study", [], {"out": "study"}),
    ("import", "import_study", ["study"], {"db": "copy.duckdb"}),
    ("withdraw", "withdraw", [], {**B, "classifier": "one"}),
    ("init", "init_board", ["board"], {"source": "git+https://example.org/taxbench"}),
    (
        "benchmark split",
        "split_benchmark",
        ["s"],
        {"marker": "M", "library": REFERENCE, "design": "novel-taxa"},
    ),
    ("audit", "audit", [REFERENCE], {}),
    ("classify", "classify", [QUERIES], {"reference": REFERENCE, "threads": 2}),
    ("run", "run", ["kmer-top-hit"], {**B, "reads": "full", "threads": 2}),
]


def write_inputs(folder: Path, references: int, queries: int) -> None:
    simulation = Simulation(references, queries)
    simulation.write_fastas(folder)
    simulation.names(simulation.queries[::10], "x").to_csv(folder / "more.tsv", sep="\t", index=False)
    for seed in range(2):
        simulation.write_run(folder / f"{seed}.tsv", seed)


def time_command(folder: Path, step: tuple, checkout: Path | None) -> Cost:
    command, function, arguments, options = step
    flags = [text for key, value in options.items() for text in (f"--{key.replace('_', '-')}", value)]
    if command == "calibrate":
        flags += ["--save", "rules.toml"]
    return taxbench(
        *(command or function).split(), *arguments, *flags, cwd=folder, limit=LIMIT, checkout=checkout
    )


def time_function(folder: Path, step: tuple) -> float:
    if step[0] == "apply":
        shutil.copy(folder.with_name("ours") / "rules.toml", folder)
    cost = measure(
        sys.executable, "-c", CALL, json.dumps(step[1:]), cwd=folder, limit=LIMIT, keep_output=True
    )
    return float(cost.output.split()[-1])


def time_steps(folder: Path, against: Path | None, api: bool) -> dict[tuple[str, str], Cost]:
    """Each step's cost by command and side. The sides take turns, so that both meet the same machine."""
    sides, costs = {"ours": None, "other": against} if against else {"ours": None}, {}
    for name in [*sides, "api"]:
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir()
    for step in STEPS:
        for side, checkout in sides.items():
            try:
                costs[step[0], side] = time_command(folder / side, step, checkout)
            except TimeoutError:
                costs[step[0], side] = Cost(LIMIT, LIMIT, math.nan)
        if api and costs[step[0], "ours"].wall < LIMIT:
            costs[step[0], "api"] = Cost(time_function(folder / "api", step), math.nan, math.nan)
    return costs


def report(rounds: list[dict[tuple[str, str], Cost]]) -> None:
    """The least of each time. A command that was stopped counts as taking the limit."""
    print(
        "| Command | Seconds | Peak MiB | Function, seconds | Times as fast | Its peak MiB |\n"
        "|---|--:|--:|--:|--:|--:|"
    )
    for command in filter(None, (step[0] for step in STEPS)):
        absent = Cost(math.nan, math.nan, math.nan)
        ours, api, other = (
            min(each.get((command, side), absent) for each in rounds) for side in ("ours", "api", "other")
        )
        print(
            f"| `{command}` | {ours.wall:.2f} | {ours.mebibytes:,.0f} | {api.wall:.2f} "
            f"| {other.wall / ours.wall:.2f} | {other.mebibytes:,.0f} |"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", default=list(SIZES))
    parser.add_argument("--against", type=Path)
    parser.add_argument("--repeats", type=int, default=1)
    parser.add_argument("--no-api", dest="api", action="store_false")
    given = parser.parse_args()
    for size in given.sizes:
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own, since a child's peak memory starts from its parent's.
            code = f"from commands import *; write_inputs(Path({folder!r}), *SIZES[{size!r}])"
            measure(sys.executable, "-c", code, cwd=Path(__file__).parent)
            print(f"\n{size}: {SIZES[size][0]:,} references and {SIZES[size][1]:,} queries\n", flush=True)
            report([time_steps(Path(folder), given.against, given.api) for _ in range(given.repeats)])


if __name__ == "__main__":
    main()
