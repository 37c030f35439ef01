"""A benchmark registry and leaderboard for classifiers of DNA barcodes.

Each command is one of these functions. They load on first use, since reading commands need only duckdb.
"""

import importlib
from typing import TYPE_CHECKING, Any

from taxbench.registry.errors import InputError, TaxbenchError

if TYPE_CHECKING:
    pass

_MODULES = {
    "add_benchmark": "ingest.benchmark",
    "add_queries": "ingest.query_sets",
    "add_reads": "ingest.reads",
    "apply": "analysis.apply",
    "audit": "ingest.audit",
    "build_site": "reports.site",
    "calibrate": "analysis.calibrate",
    "check": "registry.check",
    "classify": "classifiers.classify",
    "compare": "analysis.compare",
    "convert": "ingest.convert",
    "demo": "classifiers.demo",
    "draw_models": "reports.rule_figures",
    "export_benchmark": "ingest.export",
    "export_study": "ingest.study",
    "import_study": "ingest.study",
    "import_taxclass": "ingest.taxclass",
    "init_board": "ingest.study",
    "leaderboard": "reports.leaderboard",
    "migrate": "registry.migration",
    "preview_board": "ingest.study",
    "recommend": "analysis.recommend",
    "rules": "analysis.rules",
    "run": "classifiers.runner",
    "serve_site": "reports.site",
    "split_benchmark": "ingest.splits",
    "sql": "registry.query",
    "submit": "ingest.submit",
    "two_step": "analysis.two_step",
    "two_step_curve": "analysis.tradeoff",
    "withdraw": "ingest.submit",
}
__all__ = ["InputError", "TaxbenchError", *_MODULES]


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'taxbench' has no attribute {name!r}")
    return getattr(importlib.import_module(f"taxbench.{_MODULES[name]}"), name)
