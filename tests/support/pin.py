"""Pin the present format: `python tests/support/pin.py`.

It stores a small registry of simulated data with the checksum of the definitions that made it, and writes the
manifests' JSON Schema. `--schema` does only the last. Never pin a format again once it is released.
"""

import hashlib
import json
import lzma
import re
import sys
import tempfile
from pathlib import Path

from taxbench.registry.database import FORMAT_VERSION
from taxbench.studies.manifest import json_schema

ROOT = Path(__file__).resolve().parents[2]
FORMATS = ROOT / "tests" / "registry" / "formats"


def definitions_checksum():
    """Of the tables, the views and the scoring SQL. Comments and layout do not count."""
    files = [ROOT / "schema.sql", *sorted(ROOT.glob("registry/**/*.sql"), key=Path.as_posix)]
    texts = [re.sub("--.*", "", file.read_text("utf-8")).split() for file in files]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


def pin():
    from support.simulated_study import fill_registry

    with tempfile.TemporaryDirectory() as scratch:
        registry = fill_registry(Path(scratch), Path(scratch) / "simulated.duckdb")
        FORMATS.mkdir(exist_ok=True)
        (FORMATS / f"{FORMAT_VERSION}.duckdb.xz").write_bytes(lzma.compress(registry.read_bytes()))
    (FORMATS / f"{FORMAT_VERSION}.sha256").write_text(definitions_checksum() + "\n")


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "tests"))
    (ROOT / "docs" / "manifest.schema.json").write_text(json_schema(), "utf-8")
    if "--schema" not in sys.argv:
        pin()
