"""The manual: its commands run, its generated pages are current, and its links lead somewhere."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
QUICK = ("index", "add-a-format", "sql")  # The other pages start a dozen commands or more.


def blocks(page):
    """Those tagged `sh` or `python`. Blocks that need real data or outside tools are tagged `text`."""
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.stem, marks=[] if page.stem in QUICK else [pytest.mark.long])
        for page in sorted(DOCS.rglob("*.md"))
        if blocks(page)
    ],
)
def test_the_commands_of_a_page_run(page, demo_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("TAXBENCH_DB")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    # One shell for the page, so that `cd` and `export` hold as they do for a reader.
    script = "\n".join(
        code if language == "sh" else f"python - <<'PYTHON'\n{code}PYTHON" for language, code in blocks(page)
    )
    script = script.replace("taxbench demo --out demo\n", f"cp -r {shlex.quote(str(demo_folder))} demo\n")
    done = subprocess.run(["bash", "-euxc", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


def test_the_generated_pages_are_current(monkeypatch):
    monkeypatch.syspath_prepend(DOCS)
    for name, page in runpy.run_path(str(DOCS / "generate.py"))["PAGES"].items():
        assert (DOCS / name).read_text("utf-8") == page(), "Run: uv run python docs/generate.py"


def test_the_manual_builds_with_no_broken_link(tmp_path):
    done = subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "-d", tmp_path], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "metrics.html").exists()
