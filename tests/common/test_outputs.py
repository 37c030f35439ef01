import json
import os
import subprocess
import sys

import duckdb
import pytest

from taxbench.common.errors import TaxbenchError
from taxbench.common.outputs import new_folder, writing_file, writing_folder

# Writes a second version of a folder, and dies at the given call of a function that changes the disk.
DYING = """
import os, sys
from taxbench.common.outputs import writing_folder

left = int(sys.argv[2])
def die(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.link", "os.mkdir", "os.rmdir") and not (left := left - 1):
        os._exit(137)

sys.addaudithook(die)
with writing_folder(sys.argv[1], "site") as draft:
    for name in ("a.html", "b.html"):
        (draft / name).write_text("new")
"""


def fill(folder, files, **options):
    with writing_folder(folder, "site", **options) as draft:
        for name, text in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_text(text)


def content(folder):
    files = (each for each in folder.rglob("*") if each.is_file() and not each.name.startswith(".taxbench"))
    return {each.relative_to(folder).as_posix(): each.read_text() for each in files}


def save(file, **options):
    with writing_file(file, ours=lambda old: old.read_bytes() == b"ours", **options) as draft:
        draft.write_text("new")


@pytest.mark.parametrize("inside", [False, True], ids=["swapped", "in place"])
def test_a_folder_loses_our_old_files_and_keeps_the_users(tmp_path, monkeypatch, inside):
    fill(out := tmp_path / "deep" / "site", {"a": "old", "gone/b": "old", "edited": "old"})
    (out / "CNAME").write_text("mine")
    (out / "edited").write_text("mine")
    if inside:
        monkeypatch.chdir(out)
    fill(out, {"a": "new", "more/c": "new"})
    assert content(out) == {"a": "new", "more/c": "new", "CNAME": "mine", "edited": "mine"}
    assert not (out / "gone").exists()
    assert os.listdir(out.parent) == ["site"]  # noqa: PTH208


def test_edited_pages_go_when_edits_are_not_kept(tmp_path):
    fill(out := tmp_path / "site", {"a": "old", "b": "old"})
    (out / "b").write_text("edited")
    fill(out, {"a": "new"}, keep_edits=False)
    assert content(out) == {"a": "new"}


def test_a_users_file_in_the_way_stops_the_whole_folder(tmp_path):
    fill(out := tmp_path / "site", {"a": "old"})
    (out / "b").write_text("mine")
    with pytest.raises(TaxbenchError, match="--overwrite"):
        fill(out, {"a": "new", "b": "new"})
    with pytest.raises(TaxbenchError, match="inputs"):
        fill(out, {"a": "new", "b": "new"}, overwrite=True, inputs=[out / "b"])
    assert content(out) == {"a": "old", "b": "mine"}
    fill(out, {"a": "new", "b": "new"}, overwrite=True)
    assert content(out) == {"a": "new", "b": "new"}


def test_a_list_cannot_reach_outside_its_folder(tmp_path):
    fill(out := tmp_path / "site", {"a": "old"})
    (tmp_path / "precious").write_text("mine")
    (out / ".taxbench-site.json").write_text(json.dumps({"../precious": ""}))
    fill(out, {"b": "new"}, keep_edits=False)
    assert (tmp_path / "precious").read_text() == "mine"


def test_a_killed_writer_leaves_the_old_folder_or_the_new(tmp_path):
    old, new = {"a.html": "old", "truth.csv": "old"}, {"a.html": "new", "b.html": "new"}
    out, seen = tmp_path / "site", []
    out.mkdir()
    (out / "CNAME").write_text("mine")
    for step in range(1, 50):
        fill(out, old)
        assert [each.name for each in tmp_path.iterdir() if list(each.rglob("*.html"))] == ["site"]
        status = subprocess.run([sys.executable, "-c", DYING, out, str(step)]).returncode
        seen.append([old | {"CNAME": "mine"}, new | {"CNAME": "mine"}].index(content(out)))
        if not status:
            break
    assert seen == sorted(seen) and seen[0] == 0 and seen[-2] == 1


def test_a_file_replaces_only_our_own(tmp_path, write):
    save(ours := write("ours", "ours.toml"))
    with pytest.raises(TaxbenchError, match="--overwrite"):
        save(theirs := write("theirs", "theirs.toml"))
    assert (ours.read_text(), theirs.read_text()) == ("new", "theirs")
    with pytest.raises(TaxbenchError, match="There is no folder"):
        save(tmp_path / "mistyped" / "rules.toml")


@pytest.mark.parametrize("name", ["any.name", "any.name.wal", "link", "folder", "any.name/below"])
def test_nothing_replaces_a_registry_or_a_folder(tmp_path, name):
    duckdb.connect(tmp_path / "any.name").close()
    (tmp_path / "link").symlink_to("any.name")
    (tmp_path / "folder").mkdir()
    with pytest.raises(TaxbenchError, match="Nothing was changed"):
        save(tmp_path / name, overwrite=True)


def test_a_failed_write_leaves_nothing(tmp_path):
    with pytest.raises(ZeroDivisionError), new_folder(tmp_path / "a" / "b") as draft:
        (draft / "file").write_text(str(1 / 0))
    assert not list(tmp_path.iterdir())
