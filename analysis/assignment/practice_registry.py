"""The practice, stored as a benchmark with a run for each classifier."""

from collections.abc import Mapping
from pathlib import Path

from taxbench.analysis.assignment.evidence import quietly
from taxbench.analysis.assignment.practice import READS, PracticeRuns
from taxbench.benchmarks.splits.storing import store_split
from taxbench.benchmarks.stored import load_target
from taxbench.classifiers.runner.prepared import PreparedClassifier
from taxbench.registry.lookup import find_read_set
from taxbench.registry.records import Benchmark, Run
from taxbench.registry.transaction import transaction
from taxbench.runs.calls import resolve_calls
from taxbench.runs.reading import describe_run
from taxbench.runs.storing import store_run

BENCHMARK = "practice"


def store_practice(runs: PracticeRuns, tools: Mapping[str, PreparedClassifier], db: Path) -> None:
    library = runs.sibling.source.library
    record = Benchmark(
        name=BENCHMARK,
        design="novel-taxa",
        marker=Path(library.file).name,
        description="References of the library, hidden from it alone or with their whole taxon.",
    )
    with quietly(), transaction(db, create=True) as tx:
        store_split(tx, record, runs.sibling, None)
        target = load_target(tx.sql, find_read_set(tx.sql, BENCHMARK, READS, library.alphabet))
        for name, predictions in runs.calls.items():
            tool, calls = tools[name], resolve_calls(predictions, target)
            run = Run(
                classifier=name, threshold=tool.recipe.threshold, parameters=tool.variants[0].parameters
            )
            describe_run(run, predictions, calls, target).file = None
            store_run(tx, run, calls, tool.about)
