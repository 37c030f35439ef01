"""The whole job on simulated barcodes: score classifiers on them, name reads and build the site."""

import logging
from pathlib import Path

from taxbench.benchmarks.add import add_benchmark
from taxbench.benchmarks.audit.report import audit
from taxbench.benchmarks.reads import add_reads
from taxbench.classifiers.runner.run import run
from taxbench.cli.demo.simulate import MARKERS, simulate
from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import writing_folder
from taxbench.common.paths import PathLike
from taxbench.registry.query import sql
from taxbench.reports.site import build_site
from taxbench.studies.assign import assign

SEED = 0
CLASSIFIERS = ["kmer-top-hit", "naive-bayes", "majority"]
BENCHMARKS = {f"demo-{marker.lower()}": marker for marker in MARKERS}

log = logging.getLogger("taxbench")


def demo(out: PathLike = "taxbench-demo", *, overwrite: bool = False, db: PathLike | None = None) -> Path:
    """Write `data`, `taxbench.duckdb` (or `db`), `assigned` and `site` in `out`. Gives the home page."""
    out = Path(out)
    db = Path(db or out / "taxbench.duckdb")
    if db.exists() and not sql("FROM benchmarks", db=db)["simulated"].all():
        raise TaxbenchError(f"{db} holds real benchmarks.\nGive the demo a folder of its own with --out.")
    _write_simulated(out / "data", db, overwrite)
    for name, marker in BENCHMARKS.items():
        data = out / "data" / marker.lower()
        added = add_benchmark(
            name,
            marker=marker,
            reference=data / "reference.fasta",
            queries=data / "queries.fasta",
            description=f"Simulated {marker} barcodes, evolved along a random taxonomy.",
            simulated=True,
            db=db,
        )
        log.info(added)
        add_reads(name, reads="short", fasta=data / "queries-short.fasta", db=db)
        audit(benchmark=name, db=db)
        run(CLASSIFIERS, benchmark=name, db=db)
    data = out / "data" / "coi"
    assign(
        data / "queries.fasta", data / "reference.fasta", out=out / "assigned", threads=2, overwrite=overwrite
    )
    log.info("Named the simulated COI reads as if they were yours: see %s", out / "assigned" / "report.html")
    build_site(out=out / "site", overwrite=overwrite, db=db)
    return out / "site" / "index.html"


def _write_simulated(folder: Path, db: Path, overwrite: bool) -> None:
    with writing_folder(folder, "demo", overwrite=overwrite, inputs=[db]) as draft:
        for marker in MARKERS:
            (draft / marker.lower()).mkdir()
            for name, text in simulate(marker, SEED).items():
                (draft / marker.lower() / name).write_text(text, "utf-8")
