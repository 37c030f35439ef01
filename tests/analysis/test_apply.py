import shutil
import subprocess

import pytest

import taxbench

SINTAX = [
    "007|f:Rosaceae(1.00),g:Rosa(0.80),s:Rosa canina(0.95)|+",
    "NA|f:Rosaceae(0.90),g:Rubus(0.79),s:Rubus idaeus(0.95)|+",
    "c;size=4|f:Urticaceae(0.50),g:Urtica(0.85),s:Urtica dioica(0.20)|+",
    "d|f:Moraceae(0.10),g:Morus(0.10),s:Morus alba(0.10)|+",
]


@pytest.fixture
def rules(write):
    return write("rules.toml", "[keep]", 'genus = "confidence >= 0.8"')


def test_one_rule_holds_above_its_rank_and_ends_the_lineage(cli, write, rules, db):
    assert cli("apply", rules, write("calls.tsv", *SINTAX)).out.splitlines() == [
        "Feature ID\tTaxon\tConfidence",
        "007\tf__Rosaceae; g__Rosa\t0.8",
        "NA\tf__Rosaceae\t0.9",
        "c\tf__Urticaceae; g__Urtica\t0.85",
        "d\tUnassigned\t",
    ]
    assert not db.exists()


def test_a_discarded_name_takes_those_below_it(cli, write):
    rules = write(
        "r.toml",
        "[keep]",
        'Family = "always"',
        'species = "confidence > 0.9"',
        "[discard]",
        'genus = "confidence < 0.8"',
    )
    fasta = write("q.fasta", *(f">{name} x\nACGT" for name in ["007", "NA", "c", "d", "e"]))
    assert cli(
        "apply", rules, write("calls.tsv", *SINTAX), "--layout", "phyloseq", "--queries", fasta
    ).out.splitlines() == [
        "Feature ID\tFamily\tGenus\tSpecies",
        "007\tRosaceae\tRosa\tRosa canina",
        "NA\tRosaceae\t\t",
        "c\tUrticaceae\tUrtica\t",
        "d\tMoraceae\t\t",
        "e\t\t\t",
    ]


def test_hits_vote_as_they_did_on_the_benchmark(cli, write, tmp_path):
    head = "id|family|genus"
    reference = write("ref.tsv", head, "r1|Rosaceae|Rosa", "r2|Rosaceae|Rubus", "r3|Rosaceae|Rubus")
    taxbench.add_benchmark(
        "b", marker="ITS2", reference=reference, queries=write("q.tsv", head, "q|Rosaceae|Rubus")
    )
    hits = write("hits.tsv", *(f"q|r{n}|{100 - n}|300|0|0|1|300|1|300|1e-50|{600 - n}" for n in (1, 2, 3)))
    taxbench.submit(hits, benchmark="b", classifier="votes", method="top-n")
    taxbench.rules(benchmark="b", classifier="votes", keep={"genus": "consensus > 60"}).save(
        rules := tmp_path / "r.toml"
    )
    converted = write(
        "long.tsv", cli("convert", hits, "--reference-taxonomy", reference, "--method", "top-n").out
    )
    for file in (hits, converted):
        assert taxbench.apply(rules, file, reference_taxonomy=reference)["Taxon"].tolist() == [
            "f__Rosaceae; g__Rubus"
        ]
    assert "made for --method top-n" in cli("apply", rules, hits, "--method", "lca").err


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["[keep]", "genus = confidence"], "line 2: this is not TOML"),
        (["[kep]", 'genus = "always"'], 'no key "kep". Is it "keep"?'),
        (["[keep]", "genus = 0.8"], "keep.genus"),
        (["[about]"], "has no rules"),
        (["[keep]", 'genus = "identity >= 97"'], "has no identity"),
        (["[keep]", 'genus = "probability >= 0.9"'], "has no probability"),
        (["[keep]", 'tribe = "always"'], "the rules are for tribe"),
        (["[keep]", 'genus = "always"', "[read]", 'reference_taxonomy = "x"'], "read.reference_taxonomy"),
    ],
)
def test_rules_that_cannot_be_used_are_refused(cli, write, lines, message):
    result = cli("apply", write("bad.toml", *lines), write("calls.tsv", *SINTAX))
    assert (result.status, result.out) == (1, "")
    assert message in result.err


@pytest.mark.parametrize(
    ("about", "refused"),
    [
        (['classifier = "mine"', 'format = "sintax"'], False),
        (['classifier = "SINTAX"', 'format = "taxclass"'], False),
        (['classifier = "mine"'], False),
        (['classifier = "mine"', 'format = "long"'], True),
        (['classifier = "SINTAX-like"', 'format = "rdp"'], True),
        (['classifier = "RDP-NBC"'], True),
        (['classifier = "EPA-ng tax"', 'format = "taxclass"'], True),
        (['classifier = "novelty"', 'format = "built-in"'], True),
    ],
)
def test_rules_take_only_their_own_classifiers_output(cli, write, about, refused):
    rules = write("r.toml", "[about]", *about, "[keep]", 'genus = "confidence >= 0.8"')
    result = cli("apply", rules, calls := write("calls.tsv", *SINTAX))
    assert (result.status, "the rules were made for" in result.err) == (refused, refused)
    assert cli("apply", rules, calls, "--classifier", about[0].split('"')[1]).status == 0
    assert cli("apply", rules, calls, "--classifier", "another").status == 1


def test_a_plain_table_is_told_by_its_scores_or_its_classifier_column(sim, cli, write, tmp_path):
    taxbench.recommend(benchmark="sim", max_error=0.2, classifiers="fast").save(rules := tmp_path / "r.toml")
    assert cli("apply", rules, sim.files["fast"]).status == 0
    head = "query_id|rank|call|taxon|confidence"
    finer = cli("apply", rules, write("finer.tsv", head, "q|species|named|Aus bus|0.8125"))
    assert "gave confidence in whole percents, and this has confidence" in finer.err

    rules = write("bayes.toml", "[about]", 'classifier = "naive-bayes"', "[keep]", 'genus = "always"')
    for name, status in [("naive-bayes", 0), ("novelty", 1)]:
        calls = write("marked.tsv", f"{head}|classifier", f"q|genus|named|Aus|0.5|{name}")
        assert cli("apply", rules, calls).status == status


@pytest.mark.long
def test_phyloseq_reads_the_table(cli, write, rules):
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "find.package('phyloseq')"], capture_output=True).returncode
    ):
        pytest.skip("needs R with phyloseq")
    table = write("table.tsv", cli("apply", rules, write("calls.tsv", *SINTAX), "--layout", "phyloseq").out)
    script = (
        "x <- read.delim(commandArgs(TRUE), row.names = 1, na.strings = '', colClasses = 'character');"
        "x <- phyloseq::tax_table(as.matrix(x)); cat(phyloseq::taxa_names(x), x[, 'Genus'])"
    )
    assert (
        subprocess.check_output(["Rscript", "-e", script, table], text=True) == "007 NA c d Rosa NA Urtica NA"
    )
