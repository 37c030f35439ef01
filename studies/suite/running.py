"""Running classifiers on every benchmark of the suite that a registry has."""

import logging
import os
from collections.abc import Mapping, Sequence

import pandas as pd

from taxbench.classifiers.recipe import Value
from taxbench.classifiers.runner.prepared import prepare_classifiers
from taxbench.classifiers.runner.run import run
from taxbench.common.errors import TaxbenchError
from taxbench.common.paths import PathLike, registry_path
from taxbench.registry.lookup import one_of
from taxbench.studies.suite.stored import stored_suite

log = logging.getLogger("taxbench")


def run_suite(
    classifiers: PathLike | Sequence[PathLike],
    *,
    benchmarks: str | Sequence[str] = (),
    reads: str | Sequence[str] | None = None,
    threads: int = 1,
    name: str | None = None,
    options: Mapping[str, Value] | None = None,
    time_limit: float | None = None,
    replace: bool = False,
    work: PathLike | None = None,
    db: PathLike | None = None,
) -> pd.DataFrame:
    """Run classifiers as `run` does, on the suite's `benchmarks` or on all that were added, smallest first."""
    stored = stored_suite(db)
    if not stored:
        raise TaxbenchError(
            f"{registry_path(db)} has no benchmark of the suite.\nRun `taxbench suite add` first."
        )
    wanted = [benchmarks] if isinstance(benchmarks, str) else benchmarks
    names = {one_of(each, list(stored), "suite benchmark in the registry") for each in wanted} or stored
    listed = [classifiers] if isinstance(classifiers, str | os.PathLike) else classifiers
    prepare_classifiers(listed, "nt", name=name, options=options, methods=(), identities=None)
    failures = []
    for benchmark in sorted(names, key=lambda each: stored[each].references):
        log.info(f"{benchmark}:")
        try:
            run(
                listed,
                benchmark=benchmark,
                reads=reads,
                threads=threads,
                name=name,
                options=options,
                time_limit=time_limit,
                replace=replace,
                work=work,
                db=db,
            )
        except TaxbenchError as error:
            failures.append(f"{benchmark}: {error}")
    if failures:
        raise TaxbenchError("\n\n".join(failures))
    return pd.DataFrame()
