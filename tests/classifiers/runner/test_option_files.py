import json
import sys

import pytest

import taxbench

COPY = "import shutil, sys; shutil.copy(*sys.argv[1:])"


@pytest.fixture
def given(tool, tmp_path, monkeypatch):
    """A recipe whose calls are the file that its option names, here by a relative path."""
    monkeypatch.chdir(tmp_path)
    tool.write(
        format="blast6",
        methods=["lca"],
        options={"hits": "none"},
        files={"hits": {"words": ["other"], "outside_information": "Hits", "outside_taxonomy": True}},
        nt={
            "train": [["{python}", "-c", COPY, "{originals}", str(tmp_path / "originals.json")]],
            "classify": [["{python}", "-c", COPY, "{hits}", "{output}"]],
        },
    )
    (tmp_path / "my files").mkdir()
    (file := tmp_path / "my files" / "a.tsv").touch()
    return file


def run(tool, hits="my files/a.tsv", benchmark="given", **more):
    taxbench.run(tool.file, benchmark=benchmark, reads="full", options={"hits": hits}, **more)


def test_a_file_marks_its_run_and_its_folder_is_not_stored(rows, tool, given):
    run(tool)
    [(*marks, parameters)] = rows(
        "SELECT classifier, outside_information, outside_taxonomy, parameters FROM runs"
    )
    assert marks == ["mine-lca (hits=a.tsv)", "Hits (a.tsv)", True]
    assert "SHA-256 e3b0c442" in parameters
    assert "my files" not in parameters and sys.executable not in parameters


def test_other_content_is_another_run_and_resumes_nothing(rows, tool, given, tmp_path):
    given.write_text("not hits\n")
    with pytest.raises(taxbench.TaxbenchError, match="cannot be read"):
        run(tool)
    given.write_text("")
    run(tool)
    given.write_text("not hits\n")
    with pytest.raises(taxbench.TaxbenchError, match="with other settings"):
        run(tool)


def test_a_missing_file_is_refused_before_anything_runs(rows, tool, given):
    with pytest.raises(taxbench.TaxbenchError, match='"a.tsv", which is no file.\n.*one of: none, other'):
        run(tool, "a.tsv")
    assert not rows("FROM run_history")


def test_originals_are_those_of_the_fold_s_references_alone(rows, tool, given, tmp_path):
    run(tool, benchmark="folded")
    originals = json.loads((tmp_path / "originals.json").read_text())
    held_out = {f"r{number}" for (number,) in rows("SELECT ref_no FROM store.held_out WHERE fold = 3")}
    assert held_out and originals.keys() == {f"r{number}" for number in range(24)} - held_out
    for name, each in originals.items():
        species, copy = divmod(int(name[1:]), 6)
        assert each["id"] == f"gi|{each['names'][1]}{species}r{copy}"
