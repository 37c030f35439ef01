"""Every command and its Python function, on simulated inputs: `python perf/commands.py [SIZE...]`.

A command is timed as a whole process. Its function is timed in another process, after the imports.
"""

import json
import sys
import tempfile
from pathlib import Path

from inputs import Simulation
from measure import measure, taxbench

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
    ("apply", "apply", ["../rules.toml", "../0.tsv"], {}),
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
    (folder / "cli").mkdir()
    (folder / "api").mkdir()


def time_step(folder: Path, command: str, function: str, arguments: list[str], options: dict) -> str:
    flags = [text for key, value in options.items() for text in (f"--{key.replace('_', '-')}", value)]
    if command == "calibrate":
        flags += ["--save", "../rules.toml"]
    try:
        whole = taxbench(*(command or function).split(), *arguments, *flags, cwd=folder / "cli", limit=LIMIT)
        call = json.dumps([function, arguments, options])
        inner = measure(
            sys.executable, "-c", CALL, call, cwd=folder / "api", limit=2 * LIMIT, keep_output=True
        )
    except TimeoutError:
        return f"over {LIMIT} s"
    return f"{whole.wall:.2f} ({float(inner.output.split()[-1]):.2f}), {whole.mebibytes:,.0f}"


def main(sizes: list[str]) -> None:
    cells: dict[str, list[str]] = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            # In a process of its own, since a child's peak memory starts from its parent's.
            code = f"from commands import *; write_inputs(Path({folder!r}), *SIZES[{size!r}])"
            measure(sys.executable, "-c", code, cwd=Path(__file__).parent)
            for step in STEPS:
                cells.setdefault(step[0], []).append(time_step(Path(folder), *step))
                print(size, step[0], cells[step[0]][-1], file=sys.stderr)
    print(f"| Command | {' | '.join(sizes)} |\n|---|{'---|' * len(sizes)}")
    for command in filter(None, cells):
        print(f"| `{command}` | {' | '.join(cells[command])} |")


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
