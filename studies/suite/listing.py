"""The suite's benchmarks as a table."""

import pandas as pd

from taxbench.common.paths import PathLike
from taxbench.studies.suite.manifest import load_manifests
from taxbench.studies.suite.stored import stored_suite


def list_suite(*, db: PathLike | None = None) -> pd.DataFrame:
    """A row for each benchmark of the suite. `added` says whether the registry has it."""
    stored = stored_suite(db)
    return pd.DataFrame(
        {
            "benchmark": each.name,
            "version": each.version,
            "marker": each.marker,
            "design": each.design,
            "reads": "full, short" if each.short else "full",
            "added": each.name in stored,
            **each.model_dump(include={"description", "citation", "licence", "checksum"}),
        }
        for each in load_manifests()
    )
