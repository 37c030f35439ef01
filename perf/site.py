"""The study's site, built and rebuilt: `python perf/site.py REGISTRY`.

REGISTRY holds the novel-taxa study: see `taxbench import taxclass`. It is copied, not changed.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from measure import taxbench

from taxbench import sql, submit

NEW_RUN = """
    SELECT query_id, rank, call, called_taxon AS taxon, confidence FROM outcomes
    WHERE benchmark = 'taxclass-coi' AND reads = 'full' AND alphabet = 'nt' AND classifier = 'SINTAX'
        AND setting = 'MP' AND call = 'named'
"""


def weigh(out: Path) -> None:
    pages, figures = list(out.rglob("*.html")), list(out.glob("figures/*"))
    total = sum(file.stat().st_size for file in out.rglob("*") if file.is_file())
    largest = max(page.stat().st_size for page in out.glob("benchmarks/*/*/*-??.html"))
    print(f"  {len(pages):,} pages, {len(figures):,} figures, {total / 1e6:.0f} MB")
    print(f"  the largest leaderboard page has {largest / 1e3:.0f} kB (target 500)")


def main(registry: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        db, out, calls = (Path(scratch, name) for name in ("study.duckdb", "site", "calls.tsv"))
        shutil.copy(registry, db)
        build = ["site", "build", "--db", db, "--out", out]
        print(f"first build (target 20 s)      {(first := taxbench(*build))}")
        weigh(out)
        print(f"nothing changed                {taxbench(*build)}")
        # A new classifier on the largest board changes the most that one run can.
        sql(NEW_RUN, db=db).to_csv(calls, sep="\t", index=False)
        submit(calls, benchmark="taxclass-coi", classifier="new", threshold=0.9, db=db)
        print(f"after one new run (target 8 s) {(again := taxbench(*build))}")
        print(f"  {again.cpu / first.cpu:.0%} of the first build's CPU time")


if __name__ == "__main__":
    main(*sys.argv[1:])
