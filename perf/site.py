"""How long the site takes to build and to rebuild, and how heavy its pages are.

python perf/site.py REGISTRY [tenfold]

REGISTRY holds the novel-taxa study: see `taxbench import taxclass`. It is copied, not changed. `tenfold` also
builds a registry of ten copies of every run: five of each benchmark, with two of each classifier.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import duckdb

import taxbench

OFFSET = 10_000
NEW_RUN = """
    SELECT query_id, rank, call, called_taxon AS taxon, confidence FROM outcomes
    WHERE benchmark = 'taxclass-coi' AND reads = 'full' AND alphabet = 'nt' AND classifier = 'SINTAX'
        AND setting = 'MP' AND call = 'named'
"""


def build(label: str, db: Path, out: Path) -> float:
    command = [str(Path(sys.executable).with_name("taxbench")), "site", "build", "--db", db, "--out", out]
    start = time.perf_counter()
    _, status, used = os.wait4(subprocess.Popen(command, stderr=subprocess.DEVNULL).pid, 0)
    wall = time.perf_counter() - start
    if status:
        sys.exit(f"{label}: the build failed")
    print(
        f"{label}: {wall:.1f} s, {used.ru_utime + used.ru_stime:.1f} s of CPU, {used.ru_maxrss / 1024:,.0f}"
        " MiB"
    )
    return wall


def weigh(out: Path) -> None:
    pages = list(out.rglob("*.html"))
    boards = [page for page in pages if page.stem.endswith(("-ar", "-fp", "-mp"))]
    total = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    print(f"  {len(pages):,} pages, {len(list(out.glob('figures/*'))):,} figures, {total / 1e6:.0f} MB")
    print(
        f"  largest leaderboard page: {max(page.stat().st_size for page in boards) / 1e3:.0f} kB (target 500)"
    )


def study(db: Path, out: Path) -> float:
    wall = build("first build (target 20 s)", db, out)
    weigh(out)
    build("nothing changed", db, out)
    # On the largest board, by a classifier that is new: the most that one run can change.
    taxbench.sql(NEW_RUN, db=db).to_csv(calls := db.with_name("calls.tsv"), sep="\t", index=False)
    taxbench.submit(calls, benchmark="taxclass-coi", classifier="new", threshold=0.9, db=db)
    build("after one new run (target 8 s)", db, out)
    return wall


def multiply(db: Path) -> int:
    """Copy the rows of every table under new ids and names, and give the number of runs."""
    with duckdb.connect(db) as connection:
        tables = connection.execute(
            "SELECT table_name, list(column_name ORDER BY column_index) FROM duckdb_columns JOIN"
            " duckdb_tables USING (table_name, table_oid) GROUP BY ALL"
        ).fetchall()
        for table, columns in tables:
            of_classifier = table == "classifiers" or bool({"classifier", "run_id"} & set(columns))
            of_benchmark = bool({"benchmark_id", "read_set_id", "run_id"} & set(columns))
            changes = {
                **dict.fromkeys(("benchmark_id", "read_set_id"), f"{{}} + b * {OFFSET}"),
                **dict.fromkeys(("run_id", "trace_id", "model_id"), f"{{}} + (b * 2 + c) * {OFFSET}"),
                "name" if table == "classifiers" else "classifier": "{} || repeat(' again', c)",
                **({"name": "{} || '-' || b"} if table == "benchmarks" else {}),
            }
            picked = ", ".join(changes.get(column, "{}").format(f'"{column}"') for column in columns)
            [(rows,)] = connection.execute(f"SELECT coalesce(max(rowid), -1) FROM store.{table}").fetchall()
            for b, c in list(product(range(5 if of_benchmark else 1), range(1 + of_classifier)))[1:]:
                connection.execute(
                    f"INSERT INTO store.{table} SELECT {picked} FROM store.{table}, (SELECT {b} AS b, {c} AS"
                    f" c) WHERE rowid <= {rows}"
                )
        return connection.execute("SELECT count(*) FROM runs").fetchall()[0][0]


def main(registry: str, *parts: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        wall = study(shutil.copy(registry, Path(scratch, "study.duckdb")), Path(scratch, "study"))
        if "tenfold" in parts:
            runs = multiply(db := shutil.copy(registry, Path(scratch, "tenfold.duckdb")))
            large = build(f"{runs} runs (target 180 s)", db, Path(scratch, "tenfold"))
            weigh(Path(scratch, "tenfold"))
            print(f"  {large / wall:.1f} times the study's first build")


if __name__ == "__main__":
    main(*sys.argv[1:])
