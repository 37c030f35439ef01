"""Studies: folders of manifests and the data that they name."""

from taxbench.ingest.study.exporting import export_study
from taxbench.ingest.study.importing import import_study

__all__ = ["export_study", "import_study"]
