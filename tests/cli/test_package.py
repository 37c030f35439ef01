"""The package as users install it."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import taxbench

ROOT = Path(__file__).parents[2]
SHIPPED = [
    "__init__.py",
    "__init__.pyi",
    "py.typed",
    "schema.sql",
    "site",
    *(each.parent.name for each in ROOT.glob("*/__init__.py")),
]


def shipped_files():
    found = (file for name in SHIPPED for file in [ROOT / name, *(ROOT / name).rglob("*")] if file.is_file())
    return {file.relative_to(ROOT).as_posix() for file in found if "__pycache__" not in file.parts}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in [*shipped_files(), "pyproject.toml", "README.md", "LICENSE"]:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, source / name)
    code = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", code], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next((source / "dist").iterdir())) as archive:
        yield archive


def test_the_wheel_holds_every_file_of_the_product(wheel):
    packed = {name.removeprefix("taxbench/") for name in wheel.namelist() if ".dist-info/" not in name}
    assert packed == shipped_files()


@pytest.mark.long
def test_the_demo_runs_from_the_wheel_outside_the_checkout(wheel, tmp_path):
    wheel.extractall(tmp_path / "installed")
    code = "import taxbench; taxbench.demo('demo'); print(taxbench.__file__)"
    env = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert done.stdout.startswith(str(tmp_path / "installed")), done.stderr
    assert "simulated" in (tmp_path / "demo" / "site" / "index.html").read_text("utf-8").lower()
    db = tmp_path / "demo" / "taxbench.duckdb"
    costs = taxbench.sql("FROM resources JOIN runs USING (benchmark, reads, classifier)", db=db)
    assert costs.groupby(["marker", "reads"]).size().tolist() == [3, 3, 3, 3]
    assert (costs["wall_seconds"] > 0).all()
    novel = taxbench.sql("SELECT DISTINCT first_novel_rank FROM sequences", db=db)
    assert {"family", "genus", "species"} <= set(novel["first_novel_rank"])


def test_the_demo_leaves_a_real_registry_alone(tmp_path, cli):
    from support.lineage_files import add

    add(tmp_path, ["F1"], {"q": "F1"})
    assert cli("demo", "--out", tmp_path).status == 1
    assert len(taxbench.sql("FROM benchmarks")) == 1


@pytest.mark.parametrize("name", taxbench.__all__)
def test_each_public_name_exists_and_is_described(name):
    assert getattr(taxbench, name).__doc__
