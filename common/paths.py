"""Where things are: the package's data files and the user's registry."""

import os
from pathlib import Path

PathLike = str | os.PathLike[str]

# importlib.resources cannot see into an editable install of this layout.
PACKAGE = Path(__file__).resolve().parent.parent


def registry_path(db: PathLike | None = None) -> Path:
    return Path(db or os.environ.get("TAXBENCH_DB") or "taxbench.duckdb")


def is_duckdb(file: Path) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return stream.read(12)[8:] == b"DUCK"
