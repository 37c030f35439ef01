import json
import os
import runpy
import shutil
from collections import Counter

import pytest

import taxbench
from taxbench.classifiers.catalogue import recipes
from taxbench.classifiers.recipe import find_recipe
from taxbench.classifiers.runner.prepared import enter
from taxbench.common.paths import PACKAGE

RECALL = "FROM metrics WHERE setting = 'MP' AND partition = 'all' AND metric = 'recall' AND rank = 'species'"
slow = pytest.mark.skipif(not os.environ.get("TAXBENCH_SLOW_TESTS"), reason="set TAXBENCH_SLOW_TESTS=1")


def need(name):
    try:
        enter([name], "nt")
    except taxbench.TaxbenchError as error:
        pytest.skip(str(error))


def test_every_recipe_loads_and_is_documented():
    page = (PACKAGE / "docs" / "running.md").read_text("utf-8")
    for name in recipes()["classifier"]:
        assert f"`{name}`" in page
        assert find_recipe(name).built_in or find_recipe(name).install


@pytest.mark.parametrize(
    "name", ["sintax", "rdp", "mothur", *(pytest.param(each, marks=slow) for each in ("dada2", "crest4"))]
)
def test_tools_carry_homonyms_and_awkward_names(rows, name):
    need(name)
    taxbench.run(name, benchmark="given", reads="full")
    rank = "genus" if name == "crest4" else "species"  # Its species need more than 99% identity.
    assert rows(f"SELECT numerator, denominator {RECALL.replace('species', rank)}") == [(8, 8)]
    assert rows("SELECT names_not_in_reference, version IS NULL FROM runs") == [(0, False)]


def test_rdp_is_spared_the_reads_that_crash_it(rows, cli, tmp_path):
    need("rdp")
    reads = rows("SELECT id, sequence FROM sequences WHERE benchmark = 'given' AND reads = 'full'")
    broken = ["ACGTACG", "N" * 200, "ACGTN" * 40, *(sequence for _, sequence in reads[3:])]
    (file := tmp_path / "broken.fasta").write_text(
        "".join(f">{name}\n{sequence}\n" for (name, _), sequence in zip(reads, broken, strict=True))
    )
    assert cli("benchmark", "reads", "given", "--reads", "broken", "--from", file).status == 0
    taxbench.run("rdp", benchmark="given", reads="broken")
    assert rows(f"SELECT numerator, denominator {RECALL}") == [(5, 8)]


def test_dnabarcoder_samples_whole_genera():
    script = runpy.run_path(PACKAGE / "classifiers" / "recipes" / "run_dnabarcoder.py")
    lineage = dict.fromkeys(script["RANKS"], "x")
    references = [lineage | {"genus": n % 20, "species": n} for n in range(100)]
    drawn = script["whole_genera"](references, 32)
    assert sorted(Counter(row["genus"] for row in drawn).values()) == [2, 5, 5, 5, 5, 5, 5]
    assert drawn == script["whole_genera"](references, 32)


def test_one_search_gives_every_method(rows, cli):
    need("blast")
    done = cli("run", "blast", "--benchmark", "given", "--reads", "full", "--identities", "80,90,100")
    assert done.err.count("classified") == 1
    [(details,)] = rows("SELECT details FROM runs WHERE classifier = 'blast-threshold'")
    assert json.loads(details) == {"read": {"method": "threshold", "identities": "80,90,100"}}
    right = dict(rows(f"SELECT classifier, numerator {RECALL}"))
    assert (
        len(right) == 7 and right["blast-first-hit"] == right["blast-top-n"] == 8 > right["blast-threshold"]
    )


def test_a_search_with_no_hits_is_a_run_with_no_calls(rows, tool):
    tool.write(dialect="fasta", format="blast6", methods=["lca"], nt={"classify": [["touch", "{output}"]]})
    taxbench.run(tool.file, benchmark="given", reads="full")
    assert rows(f"SELECT classifier, numerator, denominator {RECALL}") == [("mine-lca", 0, 8)]


def test_a_missing_tool_gets_its_install_command(rows, cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    done = cli("run", "majority", "sintax", "--benchmark", "given")
    assert done.status == 1 and "apt install vsearch" in done.err and not rows("FROM run_history")


@pytest.mark.skipif(not shutil.which("vsearch"), reason="needs vsearch")
@pytest.mark.parametrize(
    ("identity", "percent"),
    [(90, 12.5), (95, 30.7), (97, 36.5), (99, 55.3), pytest.param(100, 90.0, marks=slow)],
)
def test_sintax_agrees_with_vsearch_run_by_hand_on_taxxi(shared, identity, percent):
    stem = shared / "data" / "taxxi-16s-v4" / f"ten_16s_v4.{identity}"
    files = {"reference": f"{stem}_all.fasta.gz", "queries": f"{stem}_test.fasta.gz"}
    taxbench.add_benchmark("taxxi", marker="16S", ambiguous="same", **files)
    taxbench.run("sintax", benchmark="taxxi")
    found = taxbench.sql("SELECT value FROM metrics WHERE metric = 'taxxi_accuracy' AND rank = 'genus'")
    assert 100 * found["value"].item() == pytest.approx(percent, abs=2)
