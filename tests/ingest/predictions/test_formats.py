"""Readers from other packages."""

import re
from pathlib import Path

import pytest

from taxbench.ingest import formats

DOCS = Path(__file__).resolve().parents[3] / "docs"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package that holds the guide's example, and a reader that is broken."""
    guide = (DOCS / "guides" / "add-a-format.md").read_text(encoding="utf-8")
    (tmp_path / "mytool_reader.py").write_text(re.search("(?s)```python\n(.*?)```", guide)[1])
    (info := tmp_path / "mytool-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mytool\nVersion: 1\n")
    points = "[taxbench.predictions]\nmytool = mytool_reader:FORMAT\nbroken = mytool_reader:ABSENT\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    formats._plugins.cache_clear()
    yield
    formats._plugins.cache_clear()


def test_another_package_adds_a_reader(installed, cli, write):
    result = cli("convert", write("#mytool\na | g__Aus | 57.3\n"))
    assert result.out.splitlines()[1:] == ["a\tgenus\tnamed\tAus\t0.573"]
    assert "as mytool" in result.err
    assert "mytool_reader:ABSENT is left out" in result.err
