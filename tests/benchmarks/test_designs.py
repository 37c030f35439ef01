"""Properties of every split, on simulated libraries."""

import json

import edlib
import pytest

import taxbench
from taxbench import TaxbenchError
from taxbench.benchmarks.export.materials import load_materials
from taxbench.registry.database import reading
from taxbench.registry.lookup import find_read_set

pytestmark = pytest.mark.usefixtures("empty_registry")


def split(library, name="b", **options):
    return taxbench.split_benchmark(name, marker="ITS", library=library, **options)


def queries(name="b", reads="full"):
    return taxbench.sql("FROM sequences WHERE benchmark = ? AND reads = ? ORDER BY id", [name, reads])


def references(name="b"):
    """The IDs that a classifier is trained on, by fold."""
    with reading() as connection:
        materials = load_materials(connection, find_read_set(connection, name))
    return {fold: set(materials.lineages(fold)["id"]) for fold in materials.folds}


@pytest.mark.parametrize("seed", range(3))
def test_each_query_is_in_exactly_one_fold_and_not_in_its_reference(made, seed):
    records = made.records(seed)
    split(made.fasta(records), folds=3 + seed, seed=seed)
    asked, everything = queries(), {id for id, _, _ in records}
    assert sorted(asked["id"]) == sorted(everything)
    sizes = asked["fold"].value_counts()
    assert len(sizes) == 3 + seed and sizes.max() - sizes.min() <= 1
    for fold, ids in references().items():
        assert ids == everything - set(asked["id"][asked["fold"] == fold])


@pytest.mark.parametrize(("seed", "folds"), [(0, 1), (1, 1), (2, 1), (3, 3), (4, 2)])
def test_a_held_out_taxon_is_never_in_its_reference(made, seed, folds):
    records = made.records(seed, families=8)
    # Imprecise records are no queries, but must leave with their genus.
    records += [(f"X{id}", [*names[:6], f"{names[5]} sp."], letters) for id, names, letters in records[::5]]
    split(made.fasta(records), design="novel-taxa", folds=folds, seed=seed)
    lineages, asked, kept = {id: names for id, names, _ in records}, queries(), references()
    assert asked["id"].is_unique and not asked["id"].str.startswith("X").any()
    assert len(kept) == folds
    for fold, members in asked.groupby("fold"):
        names, novel = {name for id in kept[fold] for name in lineages[id]}, []
        for id in members["id"]:
            assert id not in kept[fold]
            lacking = [rank for rank, name in zip(made.ranks, lineages[id], strict=True) if name not in names]
            novel.append(lacking[0] if lacking else "none")
        assert novel == members["first_novel_rank"].fillna("none").tolist()
        assert set(novel) == {"family", "genus", "species", "none"}


@pytest.mark.parametrize("seed", range(3))
def test_a_name_under_two_parents_is_not_held_out(made, seed):
    records = made.records(even=True, families=3)
    copies = [(f"C{id}", [*names[:4], "Otheraceae", *names[5:]], s) for id, names, s in records[:54]]
    split(made.fasta(records + copies), design="novel-taxa", seed=seed, share=0.5)
    asked = queries()
    novel = asked[asked["first_novel_rank"].notna()]
    assert len(novel) and novel["lineage"].str.contains("Famcaceae").all()


def test_identity_folds_lie_at_their_identity_by_exhaustive_alignment(made):
    records = made.records(2, families=10)
    split(made.fasta(records), design="identity", identities="99,97,90")
    sequences, kept = {id: letters for id, _, letters in records}, references()
    asked = queries()
    assert {"99%", "97%"} <= set(asked["query_group"]) and asked["id"].is_unique
    for query in asked.itertuples():
        edits = min(
            edlib.align(query.sequence, sequences[id], "HW")["editDistance"] for id in kept[query.fold]
        )
        wanted = float(query.query_group[:-1])
        assert abs(100 - edits / 3 - wanted) <= (1.01 if wanted == 90 else 0.51)


def test_leaked_is_labelled_and_exact_matches_are_counted(made, cli):
    records = made.records()[:40]
    distinct = [(id, names, letters + "A" * i) for i, (id, names, letters) in enumerate(records)]
    library = made.fasta([*distinct, ("copy", *distinct[0][1:])])
    result = cli("benchmark", "split", "leak", "--marker", "ITS", "--library", library, "--design", "leaked")
    assert "LEAKED" in result.err and "100.0% of the queries" in result.err
    [alone] = split(library, folds=41)
    assert alone.share_in_reference == pytest.approx(2 / 41)
    [clean] = split(library, "clean", folds=40, dereplicate=True)
    assert clean.share_in_reference == 0
    assert queries("clean").set_index("id")["weight"]["S0"] == 2


def test_the_seed_decides_and_is_recorded(made):
    library = made.fasta(made.records())
    for name, seed in [("a", 5), ("a", 5), ("b", 5), ("c", 6)]:
        split(library, name, design="holdout", seed=seed)
    a, b, c = (queries(name)["id"].tolist() for name in "abc")
    assert a == b != c and len(a) == round(0.2 * len(made.records()))
    assert (
        json.loads(taxbench.sql("SELECT parameters FROM benchmarks WHERE benchmark = 'c'").iat[0, 0])["seed"]
        == 6
    )
    with pytest.raises(TaxbenchError, match="--replace"):
        split(library, "a", design="holdout", seed=6)
    split(library, "a", design="holdout", seed=6, replace=True)
    assert queries("a")["id"].tolist() == c


def test_imprecise_names_are_references_only(made):
    vague = ["Rubus sp.", "Rubus sp. AO-2009b", "Rubus cf. idaeus", "Rubus_aff._idaeus", "Rubus x neglectus"]
    vague += ["Rubus ×neglectus", "Rubus idaeus x Rubus caesius", "Rubus fruticosus agg."]
    precise = ["Rubus spectabilis", "Rubus affinis", "Rubus xanthocarpus", "Rubus idaeus subsp. strigosus"]
    _, names, letters = made.records()[0]
    library = made.table(
        [(f"S{i}", [*names[:5], "Rubus", each], letters) for i, each in enumerate(precise + vague)]
    )
    [plain], [kept] = split(library, folds=2), split(library, "all", folds=2, keep_imprecise=True)
    assert queries()["id"].tolist() == ["S0", "S1", "S2", "S3"]
    assert (plain.references, kept.queries) == (12, 12)
    numbered = made.table([(f"S{i}", [*names[:5], "Rubus", f"Rubus sp{i}"], letters) for i in range(3)])
    assert split(numbered, "morphospecies", folds=2)[0].queries == 3


def test_a_column_holds_out_whole_values(made, tmp_path):
    records = made.records()
    places = {id: ["Finland", "Korea, South", "Chile", ""][i % 4] for i, (id, _, _) in enumerate(records)}
    (table := tmp_path / "places.csv").write_text(
        "Country,Sample\n" + "".join(f'"{v}",{k}\n' for k, v in places.items())
    )
    options = {"design": "column", "column": "country", "metadata": table}
    split(made.fasta(records), **options)
    asked = queries()
    assert asked["query_group"].tolist() == [places[id] for id in asked["id"]]
    for fold, ids in references().items():
        [value] = set(asked["query_group"][asked["fold"] == fold])
        assert {places[id] for id in ids} == set(places.values()) - {value}
    split(made.fasta(records), "one", hold_out="Korea, South", **options)
    assert set(queries("one")["query_group"]) == {"Korea, South"}


def test_filters(made):
    records = made.records(even=True, families=3)
    (_, names, letters), (_, other, _) = records[0], records[-1]
    odd = [
        ("short", names, letters[:99]),
        ("long", names, letters * 2),
        ("vague", names, "NNR" + letters[3:]),
        ("alien", names, made.records(9)[0][2]),
        ("wrong", other, letters),
        ("rare", [*names[:6], "Genaaus rara"], letters[1:]),
    ]
    limits = {"min_length": 100, "max_length": 300, "max_ambiguous": 2, "min_per_taxon": 3}
    split(made.fasta(records + odd), drop="off-target,mislabel", **limits)
    assert set(queries()["id"]) == {id for id, _, _ in records}
    removed = json.loads(taxbench.sql("SELECT parameters FROM benchmarks").iat[0, 0])["left_out"]
    assert list(removed.values()) == [1] * 6
    [large] = split(made.fasta(records + odd), "large", min_per_taxon="family:29")
    assert large.references == 27 + 5


def test_siblings_share_folds_and_a_parent_leaves_with_its_amplicon(made, tmp_path):
    forward, reverse = "ACGGTCAATGCCTAGG", "TTGACCGATGCATCCA"
    records = [
        (id, names, f"GG{forward}{letters}TGGATGCATCGGTCAACC" if i % 3 else letters)
        for i, (id, names, letters) in enumerate(made.records(even=True, families=2))
    ]
    (checklist := tmp_path / "flora.txt").write_text("Genaaus speca L.\ngenabus_specb\nAbies alba\n")
    split(made.fasta(records), folds=9, checklist=checklist, primers=f"{forward},{reverse}")
    series = taxbench.sql("SELECT benchmark FROM benchmarks WHERE series = 'b' ORDER BY 1")["benchmark"]
    assert series.tolist() == ["b", "b-local", "b-restricted", "b-restricted-local"]
    local = {id for id, names, _ in records if names[6] in ("Genaaus speca", "Genabus specb")}
    cut = {id for id, _, letters in records if forward in letters}
    world, asked = references(), queries()
    assert set(asked["id"][asked["query_group"] == "local"]) == local
    assert references("b-local") == {fold: ids & local for fold, ids in world.items()}
    assert references("b-restricted") == {fold: ids & cut for fold, ids in world.items()}
    for name in series:
        amplicons = queries(name, "amplicon")
        assert set(amplicons["id"]) == cut and set(amplicons["length"]) == {300}
        assert not any(each.id in world[each.fold] for each in amplicons.itertuples())
    foreign = queries("b-local").query("query_group == 'foreign'")
    assert foreign["first_novel_rank"].notna().all()
    split(made.fasta(records), replace=True)
    assert len(taxbench.sql("FROM benchmarks")) == 1


def test_lineages_alone_can_be_split(made, tmp_path):
    rows = "".join(f"{id}\t{names[5]}\t{names[6]}\n" for id, names, _ in made.records())
    (table := tmp_path / "names.tsv").write_text("id\tgenus\tspecies\n" + rows)
    [result] = split(table, design="novel-taxa")
    assert result.share_in_reference is None and set(result.first_novel) == {"genus", "species"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--folds 1", "holdout"),
        ("--folds 900", "cannot be split"),
        ("--share 0.5", "no setting of kfold"),
        ("--design holdout --share 20", "between 0 and 1"),
        ("--design holdout --share 0.9999", "no reference"),
        ("--design identity --identities 0.97", "percentages"),
        ("--design column", "--column"),
        ("--design column --column country", "--metadata"),
        ("--min-length 1000", "no record is left"),
        ("--min-per-taxon tribe:3", "Choose from"),
        ("--drop everything", "mislabel"),
        ("--primers ACGTACGTAA", "pair of primers"),
        ("--primers GGGGGGGGGGGGGGG,CCCCCCCCCCCCCCC", "cut none"),
    ],
)
def test_bad_settings_store_nothing(made, cli, arguments, message):
    library = made.fasta(made.records())
    result = cli("benchmark", "split", "b", "--marker", "ITS", "--library", library, *arguments.split())
    assert result.status == 1 and message in result.err and taxbench.sql("FROM benchmarks").empty
