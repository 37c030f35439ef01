import json
import random
import runpy
import shutil
from collections import Counter

import pytest
from support.installed import need

import taxbench
from taxbench.classifiers.catalogue import recipes
from taxbench.classifiers.recipe import find_recipe
from taxbench.common.paths import PACKAGE

RECALL = "FROM metrics WHERE setting = 'MP' AND partition = 'all' AND metric = 'recall' AND rank = 'species'"


def test_every_recipe_loads_and_is_documented():
    page = (PACKAGE / "docs" / "running.md").read_text("utf-8")
    for name in recipes()["classifier"]:
        assert f"`{name}`" in page
        assert find_recipe(name).built_in or find_recipe(name).install


@pytest.mark.parametrize(
    "name",
    [
        "sintax",
        "rdp",
        "mothur",
        *(pytest.param(each, marks=pytest.mark.long) for each in ("dada2", "crest4")),
    ],
)
def test_tools_carry_homonyms_and_awkward_names(rows, name):
    need(name)
    taxbench.run(name, benchmark="given", reads="full")
    rank = "genus" if name == "crest4" else "species"  # Its species need more than 99% identity.
    assert rows(f"SELECT numerator, denominator {RECALL.replace('species', rank)}") == [(8, 8)]
    assert rows("SELECT names_not_in_reference, version IS NULL FROM runs") == [(0, False)]


@pytest.mark.long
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
@pytest.mark.long
@pytest.mark.parametrize(
    ("identity", "percent"), [(90, 12.5), (95, 30.7), (97, 36.5), (99, 55.3), (100, 90.0)]
)
def test_sintax_agrees_with_vsearch_run_by_hand_on_taxxi(shared, identity, percent):
    stem = shared / "data" / "taxxi-16s-v4" / f"ten_16s_v4.{identity}"
    files = {"reference": f"{stem}_all.fasta.gz", "queries": f"{stem}_test.fasta.gz"}
    taxbench.add_benchmark("taxxi", marker="16S", ambiguous="same", **files)
    taxbench.run("sintax", benchmark="taxxi")
    found = taxbench.sql("SELECT value FROM metrics WHERE metric = 'taxxi_accuracy' AND rank = 'genus'")
    assert 100 * found["value"].item() == pytest.approx(percent, abs=2)


@pytest.mark.parametrize(("version", "advised"), [("2.9.1", False), ("2.28.0", True), ("10.0", True)])
def test_advised_arguments_are_given_or_the_run_is_marked(rows, tool, version, advised):
    advice = {"since": "2.28", "arguments": ["--fair"], "without": "ties are unfair."}
    commands = {"classify": [["sh", "-c", "touch {output}"]]}
    tool.write(format="blast6", methods=["lca"], nt=commands, version=["echo", version], advised=advice)
    taxbench.run(tool.file, benchmark="given", reads="full")
    [(parameters, description)] = rows("SELECT parameters, classifiers.description FROM runs, classifiers")
    assert ("--fair" in parameters) == advised == ("ties are unfair" not in str(description))


def add(write, references, queries):
    """A benchmark of simulated sequences, by species."""
    files = {
        role: write(
            "".join(
                f">{role}{i};tax=g:{name.split()[0]},s:{name};\n{each}\n"
                for i, (name, each) in enumerate(records.items())
            ),
            role,
        )
        for role, records in [("reference", references), ("queries", queries)]
    }
    taxbench.add_benchmark("b", marker="ITS", **files)


def bases(seed, length):
    return "".join(random.Random(seed).choices("ACGT", k=length))


def test_sintax_doubts_a_tie_or_says_that_it_cannot(write):
    need("sintax")
    add(
        write,
        {"Aus bus": bases(1, 200), "Aus cus": bases(1, 200), "Dus eus": bases(2, 200)},
        {"Aus cus": bases(1, 200)},
    )
    taxbench.run("sintax", benchmark="b")
    confidence = taxbench.sql("SELECT confidence FROM store.calls WHERE depth = 1")["confidence"].item()
    marked = "lacks --sintax_random" in taxbench.sql("FROM classifiers")["description"].item()
    assert confidence == (1 if marked else pytest.approx(0.5, abs=0.2))


def test_blast_finds_short_reads_and_names_nothing_from_a_shared_block(write):
    need("blast")
    references = {"Aus bus": bases(1, 400), "Cus dus": bases(2, 400), "Eus fus": bases(3, 400)}
    short = list(references["Aus bus"][100:160])
    for place in (20, 40):  # No 28 bases in a row match, as megablast needs.
        short[place] = "A" if short[place] != "A" else "C"
    block = bases(4, 150) + references["Eus fus"][100:200] + bases(5, 150)
    add(write, references, {"Aus bus": "".join(short), "Cus dus": references["Cus dus"], "Gus hus": block})
    taxbench.run("blast", benchmark="b", methods=["threshold"], identities="90,95")
    named = taxbench.sql("SELECT query_no FROM store.calls WHERE depth = 1 AND NOT novel ORDER BY 1")
    assert named["query_no"].tolist() == [0, 1]
