"""Pin the present tables and scoring: `python tests/support/pin.py`.

It records their checksums under their versions, stores a small registry of simulated data in this format, and
writes the manifests' JSON Schema. `--schema` does only the last. Never pin a released version again.
"""

import ast
import hashlib
import json
import lzma
import re
import sys
import tempfile
from pathlib import Path

import numpy as np

from taxbench.registry.scoring.bootstrap import SEED
from taxbench.registry.versions import FORMAT_VERSION, SCORING_VERSION
from taxbench.studies.manifest import json_schema
from taxbench.taxonomy.spelling import stored_key

ROOT = Path(__file__).resolve().parents[2]
FORMATS = ROOT / "tests" / "registry" / "formats"
PINS = FORMATS / "pins.json"
NAMES = ["g__Morus", "genus:Morus", "MORUS_alba", "Epichloë", '"Morus"', "Morus sp.", "NA", "× Morus (2)"]


def checksum(parts):
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def code(file):
    """A file without its comments, docstrings and layout."""
    text = file.read_text("utf-8")
    if file.suffix == ".sql":
        return re.sub("--.*", "", text).split()
    return re.sub(r'"""[^"]*?"""', "", ast.unparse(ast.parse(text))).split()


def format_checksum():
    return checksum(code(ROOT / "schema.sql"))


def scoring_checksum():
    """Of the scoring with the views that it reads, the keys of names, and NumPy's random draws."""
    files = [*ROOT.glob("registry/scoring/*.*"), ROOT / "registry/checksums.py", ROOT / "taxonomy/names.py"]
    for file in files:  # It grows as it goes.
        views = (
            ROOT / f"registry/views/store/{name}.sql" for name in re.findall(r"store\.(\w+)", str(code(file)))
        )
        files += {view for view in views if view.exists() and view not in files}
    draws = np.random.default_rng(SEED).integers(1000, size=20).tolist()
    return checksum([list(map(code, sorted(files, key=Path.as_posix))), list(map(stored_key, NAMES)), draws])


def present_pins():
    return {f"format {FORMAT_VERSION}": format_checksum(), f"scoring {SCORING_VERSION}": scoring_checksum()}


def pin():
    from support.simulated_study import fill_registry

    with tempfile.TemporaryDirectory() as scratch:
        registry = fill_registry(Path(scratch), Path(scratch) / "simulated.duckdb")
        (FORMATS / f"{FORMAT_VERSION}.duckdb.xz").write_bytes(lzma.compress(registry.read_bytes()))
    PINS.write_text(json.dumps(json.loads(PINS.read_text()) | present_pins(), indent=2) + "\n")


if __name__ == "__main__":
    sys.path.insert(0, str(ROOT / "tests"))
    (ROOT / "docs" / "manifest.schema.json").write_text(json_schema(), "utf-8")
    if "--schema" not in sys.argv:
        pin()
