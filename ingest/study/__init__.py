"""Studies: folders of manifests and the data that they name. A board's repository is one."""

from taxbench.ingest.study.board import init_board
from taxbench.ingest.study.exporting import export_study
from taxbench.ingest.study.importing import import_study
from taxbench.ingest.study.loading import StudyError
from taxbench.ingest.study.preview import preview_board

__all__ = ["StudyError", "export_study", "import_study", "init_board", "preview_board"]
