"""Running classifiers on every benchmark of the suite that a registry has."""

import logging
from collections.abc import Mapping, Sequence

import pandas as pd

from taxbench.classifiers.recipe import Value
from taxbench.classifiers.runner.prepared import prepare_classifiers
from taxbench.classifiers.runner.run import Classifiers, check_limits, listed, run_prepared
from taxbench.classifiers.runner.task import load_task
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.database import reading
from taxbench.registry.lookup import one_of
from taxbench.reports.overall import overall
from taxbench.studies.suite.stored import stored_suite

log = logging.getLogger("taxbench")


def run_suite(
    classifiers: Classifiers,
    *,
    benchmarks: str | Sequence[str] = (),
    reads: str | Sequence[str] = (),
    threads: int = 1,
    name: str | None = None,
    options: Mapping[str, Value] | None = None,
    methods: Sequence[str] = (),
    time_limit: float | None = None,
    replace: bool = False,
    work: PathLike | None = None,
    db: PathLike | None = None,
) -> pd.DataFrame:
    """Run classifiers as `run` does, on these `benchmarks` or all that were added, and give `overall`.

    What is stored is not run again. If some runs fail, the others are stored, and an error follows.
    """
    check_limits([threads], time_limit)
    chosen = _read_sets(_names(benchmarks), _names(reads), db)
    prepared = prepare_classifiers(listed(classifiers), "nt", name=name, options=options, methods=methods)
    failures = []
    for number, (benchmark, read_sets) in enumerate(chosen.items(), 1):
        log.info(f"{benchmark} ({number} of {len(chosen)})")
        try:
            with reading(db) as connection:
                task = load_task(connection, benchmark, read_sets, "nt")
            run_prepared(task, prepared, threads, time_limit, replace, work, db)
        except TaxbenchError as error:
            failures.append(f"{benchmark}: {error}")
    if failures:
        raise TaxbenchError("\n\n".join(failures))
    return overall(db=db)


def _names(given: str | Sequence[str]) -> Sequence[str]:
    return [given] if isinstance(given, str) else given


def _read_sets(benchmarks: Sequence[str], reads: Sequence[str], db: PathLike | None) -> dict[str, list[str]]:
    """The wanted read sets of each benchmark that has some. The smallest comes first, to show faults soon."""
    if not (stored := stored_suite(db)):
        raise TaxbenchError(
            f"{registry_path(db)} has no benchmark of the suite.\nRun `taxbench suite add` first."
        )
    names = {one_of(each, list(stored), "suite benchmark in the registry") for each in benchmarks} or stored
    present = sorted({each for name in names for each in stored[name].reads})
    wanted = [one_of(each, present, "read set") for each in reads] or present
    chosen = {
        name: [each for each in stored[name].reads if each in wanted]
        for name in sorted(names, key=lambda name: (stored[name].references, name))
    }
    return {name: read_sets for name, read_sets in chosen.items() if read_sets}
