import json
import random
import shutil
import subprocess
from collections import Counter

import pandas as pd
import pytest

import taxbench
from taxbench.common.errors import TaxbenchError
from taxbench.ingest.counts.opening import open_features

ALBA, NIGRA = "Moraceae;Morus;Morus alba", "Moraceae;Morus;Morus nigra"
FIG, NETTLE = "Moraceae;Ficus;Ficus carica", "Urticaceae;Urtica;Urtica dioica"
RUBRA = "Moraceae;Morus;Morus rubra"  # which the reference lacks
RANKS = ["family", "genus", "species"]
COUNTS = "id\tM1\tM2\na\t50\t10\nb\t30\t0\nc\t10\t30\nd\t10\t0\n"
EXPECTED = f"Taxonomy\tM1\tM2\n{ALBA}\t0.5\t0.25\n{FIG}\t0.25\t0\n{RUBRA}\t0.25\t0\n{NETTLE}\t0\t0.75\n"
M1_SPECIES = "FROM community_taxa WHERE sample = 'M1' AND rank = 'species' ORDER BY 1"
CALLS = {"a": ALBA, "b": "Moraceae;Ficus", "c": NETTLE}


def table(lineages):
    rows = [[id, *lineage.split(";"), "", ""][:4] for id, lineage in lineages.items()]
    return pd.DataFrame(rows, columns=["id", *RANKS])


@pytest.fixture
def add(write):
    """Add a simulated mock, with any of its files in another form."""
    rng = random.Random(0)
    known = table({f"r{i}": each for i, each in enumerate([ALBA, NIGRA, FIG, NETTLE])})
    bases = ["".join(rng.choices("ACGT", k=120)) for _ in known.index]
    files = {
        "reference": write("".join(f">r{i}\n{each}\n" for i, each in enumerate(bases)), "ref.fasta"),
        "reference_taxonomy": write(known.to_csv(index=False), "ref.csv"),
        "queries": write("".join(f">{i}\n{s}\n" for i, s in zip("acbd", bases, strict=True)), "asvs.fasta"),
    }

    def add(expected=EXPECTED, counts=COUNTS, name="m", **options):
        given = {"counts": write(counts, "counts.tsv"), "expected": write(expected, "expected.txt")}
        return taxbench.add_mock(name, marker="ITS2", **files | given | options)

    return add


def submit(calls=CALLS, name="c"):
    return taxbench.submit(table(calls), benchmark="m", classifier=name)


def rows(query, db=None):
    found = taxbench.sql(query, db=db).astype(object)
    return [tuple(row) for row in found.where(found.notna(), None).itertuples(index=False)]


def metrics(sample, rank):
    return dict(
        rows(f"SELECT metric, value FROM community_metrics WHERE sample = '{sample}' AND rank = '{rank}'")
    )


def test_a_case_worked_on_paper(add):
    assert add().not_in_reference == ["Morus rubra"]
    submit()
    # Found: Morus alba .5, an unnamed Ficus .3, Urtica dioica .1 and no name .1.
    assert metrics("M1", "species") == pytest.approx(
        {"taxon_accuracy": 1 / 4, "taxon_detection": 1 / 3, "bray_curtis": 0.5, "richness_ratio": 4 / 3}
        | {"name_accuracy": 1 / 2, "unnamed_share": 0.4}
    )
    assert metrics("M1", "genus")["bray_curtis"] == pytest.approx((0.25 + 0.05 + 0.1 + 0.1) / 2)
    assert metrics("M2", "species") == pytest.approx(
        {"taxon_accuracy": 1, "taxon_detection": 1, "bray_curtis": 0, "richness_ratio": 1}
        | {"name_accuracy": 1, "unnamed_share": 0}
    )
    assert rows(f"SELECT taxon, status, in_reference {M1_SPECIES}") == [
        ("Ficus", "unresolved", True),
        ("Ficus carica", "missed", True),
        ("Morus alba", "found", True),
        ("Morus rubra", "missed", False),
        ("Urtica dioica", "false", True),
        (None, "unresolved", None),
    ]


def test_a_call_under_the_threshold_or_novel_stops_the_lineage(add, write):
    add()
    calls = "a\tf:Moraceae(1.0),g:Morus(0.8),s:Morus alba(0.79)\t+\n"
    taxbench.submit(write(calls), benchmark="m", classifier="cut", threshold=0.8)
    submit({"a": "Moraceae;Morus;novel"}, "novel")
    found = (
        "FROM community_taxa WHERE (sample, rank, status) = ('M2', 'species', 'unresolved') AND taxon NOTNULL"
    )
    assert rows(f"SELECT taxon, found_share {found}") == [("Morus", 0.25)] * 2


def test_an_expected_lineage_that_stops_early(add):
    add(f"taxon\nMorus sp.\n{FIG}\n")
    submit({"a": ALBA, "b": FIG, "c": "Moraceae;Morus", "d": "Moraceae;Ficus;Ficus outsider"})
    assert rows(f"SELECT taxon, status {M1_SPECIES}") == [
        ("Ficus carica", "found"),
        ("Ficus outsider", "false"),
        ("Morus", "found"),
        ("Morus alba", "unconfirmed"),
    ]
    assert metrics("M1", "species")["name_accuracy"] == 1 / 2
    assert metrics("M1", "species")["bray_curtis"] is None


def test_ranks_below_all_that_is_expected_are_not_scored(add):
    add("Morus\nFicus\n")
    assert submit().standing["rank"].tolist() == ["family", "genus"]
    assert taxbench.leaderboard(benchmark="m")["taxon_detection"].tolist() == [0.75]


@pytest.mark.parametrize("seed", range(3))
def test_against_sets_of_cut_lineages(add, seed):
    rng, pool = random.Random(seed), [ALBA, NIGRA, FIG, NETTLE, RUBRA]

    def cut(lineage, depth):
        return ";".join(lineage.split(";")[:depth])

    counts = {id: rng.randint(1, 9) for id in "abcd"}
    expected = {cut(each, rng.randint(2, 3)): rng.randint(2, 9) for each in pool[1:]} | {ALBA: 2}
    calls = {id: cut(rng.choice(pool), rng.randint(0, 3)) for id in "abc"} | {"d": FIG}
    add(
        *(
            pd.Series(each, name="S").rename_axis(key).to_csv()
            for each, key in [(expected, "taxon"), (counts, "id")]
        )
    )
    submit(calls)
    for depth, rank in enumerate(RANKS, 1):
        found, wanted = Counter(), Counter()
        for id, count in counts.items():
            found[cut(calls[id], depth)] += count / sum(counts.values())
        for lineage, amount in expected.items():
            wanted[cut(lineage, depth)] += amount / sum(expected.values())
        both, got = found & wanted, metrics("S", rank)
        assert [got["taxon_accuracy"], got["taxon_detection"], got["bray_curtis"]] == pytest.approx(
            [len(both) / len(found), len(both) / len(wanted), 1 - both.total()]
        )


def test_q2_quality_controls_results_for_mock_3(shared, write):
    """Its observed table is of lineages, so each stands for one read with that call."""
    folder = shared / "data" / "mock-16s" / "mock-3" / "q2-quality-control"
    observed, expected = (
        open_features(folder / f"qc-mock-3-{each}.qza") for each in ("observed", "expected")
    )
    ids = [f"asv{i}" for i in range(len(observed.features))]
    lineages = [*observed.features, *expected.features]
    taxbench.add_mock(
        "m",
        marker="16S",
        reference=pd.DataFrame({"Feature ID": [f"r{i}" for i in range(len(lineages))], "Taxon": lineages}),
        queries=write("".join(f">{id}\nACGT\n" for id in ids)),
        counts=pd.DataFrame(observed.values.toarray(), ids, observed.samples),
        expected=folder / "qc-mock-3-expected.qza",
    )
    taxbench.submit(
        pd.DataFrame({"Feature ID": ids, "Taxon": observed.features}), benchmark="m", classifier="q2"
    )
    [(ranks,)] = rows("SELECT ranks FROM benchmarks")
    ours = taxbench.sql("FROM community_metrics").set_index(["sample", "rank", "metric"])["value"]
    theirs = pd.read_csv(folder / "mock-3-results.tsv", sep="\t")
    names = {"TAR": "taxon_accuracy", "TDR": "taxon_detection", "Bray-Curtis": "bray_curtis"}
    assert len(theirs) == 28
    for column, metric in (names | {"Observed / Expected Taxa": "richness_ratio"}).items():
        keys = zip(theirs["sample"], theirs["level"], strict=True)
        found = [ours[sample, ranks[level - 1], metric] for sample, level in keys]
        assert found == pytest.approx(theirs[column].tolist(), abs=1e-8)


BIOM = {
    "rows": [{"id": each} for each in (ALBA, FIG, RUBRA, NETTLE)],
    "columns": [{"id": "M1"}, {"id": "M2"}],
    "matrix_type": "dense",
    "data": [[2, 1], [1, 0], [1, 0], [0, 3]],
}
SPECIES = [("M1", "Morus alba", 50), ("M1", "Ficus carica", 25), ("M1", "Morus rubra", 25)]
SPECIES += [("M2", "Morus_alba", 25), ("M2", "urtica dioica L.", 75)]
FORMS = {
    "biom": json.dumps(BIOM),
    "converted biom": "# Constructed from biom file\n" + EXPECTED.replace("Taxonomy", "#OTU ID"),
    "turned": f"sample,{ALBA},{FIG},{RUBRA},{NETTLE}\nM1,2,1,1,0\nM2,1,,,3\n",
    "long": "Sample,Species,Percent\n" + "".join(f"{s},{t},{n}%\n" for s, t, n in SPECIES),
    "decimal commas": "share;taxon;tube\n" + "".join(f"0,{n};{t};{s}\n" for s, t, n in SPECIES),
    "strains": "sample,taxon,amount\nM1,Morus alba,10\nM1,Morus alba X2,40\n"
    + "".join(f"{s},{t},{n}\n" for s, t, n in SPECIES[1:]),
    "rank columns": "genus,species,M1,M2\nMorus,alba,2,1\nFicus,carica,1,0\n"
    "Morus,rubra,1,0\nUrtica,dioica,0,3\n",
    "other punctuation": EXPECTED.replace("M1", "m.1"),
    "totals": EXPECTED + "Total\t1\t1\n",
}


def test_each_form_of_expected_table_is_the_same_mock(add):
    first = add()
    for form, text in FORMS.items():
        assert add(text) == first, form  # Another one would be refused.


PRESENCE = [
    "Morus alba\nFicus carica\n",
    f"{ALBA}\n{FIG}\n",
    "species,M1,M2\nMorus alba,1,1\nFicus carica,1,1\nUrtica dioica,0,0\n",
    "species,M1,M2\nMorus alba,x,x\nFicus carica,x,x\nUrtica dioica,,\n",
    "sample,taxon\nM1,Morus alba\nM1,Ficus carica\nM2,Morus alba\nM2,Ficus carica\n",
]


def test_presence_alone_gives_no_shares(add):
    for expected in PRESENCE:
        add(expected)
    found = rows("SELECT lineage, count(*), count(expected_share) FROM mock_taxa GROUP BY 1 ORDER BY 1")
    assert found == [(FIG, 2, 0), (ALBA, 2, 0)]


def test_brackets_that_the_reference_has_lost(add):
    assert add("f__[Moraceae]; g__[Morus]; s__alba\n").not_in_reference == []


def test_replicates_among_other_samples(add, caplog):
    counts = "id,COM-1-A,COM-1-B,COM-10-A,COM-1-blank,lake\na,1,2,3,4,5\n"
    expected = (
        "Community,Species,uL,conc\nCOM1,Morus alba,3,2\nCOM1,Ficus carica,2,1\nCOM1,Urtica dioica,2,0\n"
    )
    with pytest.raises(TaxbenchError, match='"COM-1-A" is a replicate of "COM1", add --replicates'):
        add(expected, counts)
    add(expected, counts, replicates=True, share_column="uL*conc")
    assert rows("SELECT sample, expected_share FROM mock_taxa ORDER BY ALL") == [
        (sample, share) for sample in ("COM-1-A", "COM-1-B") for share in (0.25, 0.75)
    ]
    assert '"COM-10-A", "COM-1-blank", "lake"' in caplog.text


BAD = [
    ({"expected": EXPECTED.replace("M2", "M3")}, r'(?s)lacks 1 sample of it: "M3".*expected: "M2"'),
    ({"counts": COUNTS + "e\t1\t1\n"}, 'such as "e"'),
    ({"counts": "id,M1,M2,lake\na,0,0,1\n"}, 'has any reads: "M1", "M2"'),
    ({"expected": EXPECTED.replace("0.75", "lots")}, 'line 5: the share "lots" is not a number'),
    ({"expected": EXPECTED.replace("0.75", "-1")}, 'line 5: "-1" cannot be a share'),
    ({"expected": EXPECTED.replace("M2", "M1")}, 'two samples are named "M1"'),
    ({"expected": "taxon,M1,M2\nMorus alba,2,0\n"}, 'nothing in the sample "M2"'),
    (
        {"expected": "Morus alba\nMoras nigra\n"},
        'line 2: the reference has no one place for "Moras nigra"',
    ),
    ({"expected": "taxon,share\nMorus alba,2\nFicus carica,\n"}, "line 3: the row has no share"),
    ({"expected": "taxon,share\nMorus alba,2\nunknown,1\n"}, 'line 3: "unknown" names no taxon'),
    ({"expected": f"{ALBA}\nRosaceae;Ficus;Ficus carica\n"}, "only under another parent"),
    ({"expected": 'taxon,amount\nMorus alba,"1,200"\nFicus carica,30\n'}, "may have thousands or decimals"),
    ({"expected": "tube,taxon\nA,Morus alba\nA,Ficus carica\nB,Morus alba\n"}, "no column is of samples"),
    ({"share_column": "mass"}, "the columns are Taxonomy, M1, M2"),
    ({"counts": b"X\n\0\0\0\3cut"}, "not a whole R data file"),
]


def test_bad_input_is_named_and_nothing_is_stored(add):
    add(name="other")
    for files, message in BAD:
        with pytest.raises(TaxbenchError, match=message):
            add(**files)
    assert rows("SELECT benchmark FROM benchmarks") == [("other",)]
    assert taxbench.check()


def test_a_sample_without_reads_is_not_measured(add, caplog):
    add(counts="id,M1,M2\na,5,0\n")
    submit()
    assert rows("SELECT DISTINCT sample FROM community_metrics") == [("M1",)]
    assert 'no reads in "M2"' in caplog.text


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_dada2s_sequence_table(add, tmp_path):
    first, file = add(), tmp_path / "seqtab.rds"
    matrix = "matrix(c(50L,10L,30L,0L,10L,30L,10L,0L), 2, dimnames=list(c('M1','M2'), letters[1:4]))"
    subprocess.run(["Rscript", "-e", f"saveRDS({matrix}, '{file}')"], check=True)
    assert add(counts=file.read_bytes()) == first


def test_counts_and_expected_taxa_are_frozen(add):
    add()
    for change in ({"counts": COUNTS.replace("50", "51")}, {"expected": EXPECTED.replace("0.75", "0.7")}):
        with pytest.raises(TaxbenchError, match="other queries, counts or expected taxa"):
            add(**change)
    assert add("Morus alba\n", replace=True).expected_taxa == 1


def test_run_leaderboard_and_withdraw(add, cli):
    add()
    ran = cli("run", "kmer-top-hit", "--benchmark", "m", "--output", "csv")
    assert ran.out.splitlines()[0].startswith("classifier,reads,rank,taxon_accuracy,taxon_detection")
    submit()
    assert taxbench.leaderboard(benchmark="m")["classifier"].tolist() == ["c", "kmer-top-hit"]
    assert "Bray-Curtis" in cli("leaderboard", "--benchmark", "m").out
    for view in ("leaderboard", "metrics", "intervals", "novelty_counts", "overlap", "richness", "outcomes"):
        assert rows(f"FROM {view}") == []
    assert rows("SELECT observed_everywhere FROM benchmarks") == [(None,)]
    taxbench.withdraw(benchmark="m", classifier="c")
    assert rows("SELECT DISTINCT classifier FROM community_metrics") == [("kmer-top-hit",)]


def test_what_needs_labels_says_so(add, cli):
    add()
    submit()
    for command in (
        "compare c d --benchmark m",
        "recommend --benchmark m --max-error 0.05",
        "figure --benchmark m",
        "benchmark private m",
        "leaderboard --benchmark m --setting FP",
    ):
        done = cli(*command.split())
        assert done.status == 1 and "is a mock community" in done.err, done.err


def test_export_and_import_give_the_same_views(add, tmp_path):
    new = "Rosaceae;;Rosa canina\t0.1\t0\nFagaceae;Fagus\t0.3\t0.1\n"
    add(EXPECTED + new, COUNTS.replace("50", "0.5"))
    submit(CALLS | {"d": RUBRA})
    taxbench.export_study(tmp_path / "study")
    taxbench.import_study(tmp_path / "study", db=(copy := tmp_path / "copy.duckdb"))
    for view in (
        "community_metrics",
        "community_taxa",
        "mock_taxa",
        "read_sets",
        "(SELECT * EXCLUDE (lineage) FROM store.taxa)",
    ):
        assert rows(f"FROM {view} ORDER BY ALL", copy) == rows(f"FROM {view} ORDER BY ALL") != []
    assert taxbench.check(copy)


def test_a_manifest_adds_a_mock(add, write, tmp_path):
    add()
    keys = {"name": "m", "marker": "ITS2", "reference": "ref.fasta", "reference_taxonomy": "ref.csv"}
    keys |= {"queries": "asvs.fasta", "counts": "counts.tsv", "expected": "expected.txt"}
    manifest = write("[[mock]]\n" + "".join(f'{key} = "{text}"\n' for key, text in keys.items()), "m.toml")
    taxbench.import_study(manifest, db=(copy := tmp_path / "copy.duckdb"))
    assert rows("FROM mock_taxa ORDER BY ALL", copy) == rows("FROM mock_taxa ORDER BY ALL")


def test_the_site_lists_false_and_missed_taxa(add, tmp_path):
    add()
    submit(CALLS | {"d": "Moraceae;Morus;Morus <b>bold</b> x"})
    taxbench.build_site(site := tmp_path / "site")
    page = (site / "benchmarks/m/full-nt/species-ar.html").read_text()
    false, missed = page.split("<h3>False:")[1].split("<h3>Missed:")
    assert "Urtica dioica" in false and "<b>bold" not in page
    lacking = [row for row in missed.split("<tr>") if "not in the reference" in row]
    assert len(lacking) == 1 and "Morus rubra" in lacking[0]
    assert "Known queries" not in (site / "benchmarks/m/index.html").read_text()
    summary = site / "downloads/summary.duckdb"
    assert taxbench.leaderboard(benchmark="m", db=summary).equals(taxbench.leaderboard(benchmark="m"))
