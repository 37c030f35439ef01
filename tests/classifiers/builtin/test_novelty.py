import numpy as np
import pytest
from Bio.Align import PairwiseAligner, substitution_matrices

import taxbench
from taxbench.classifiers import builtin
from taxbench.classifiers.builtin import NO_CALL, NOVEL
from taxbench.classifiers.builtin.novelty import align, sites
from taxbench.classifiers.builtin.novelty.arrange import arrange
from taxbench.classifiers.builtin.novelty.practice import practise
from taxbench.classifiers.builtin.novelty.references import References
from taxbench.sequences.index import build_index
from taxbench.sequences.kmers import pack


def random_dna(random, length, odds=None):
    return "".join(random.choice(list("ACGT"), length, p=odds))


def mutated(random, sequence):
    letters = list(sequence)
    for place in sorted(random.choice(len(letters), 12, replace=False), reverse=True):
        letters[place : place + random.integers(3)] = random.choice(list("ACGTN"), random.integers(3))
    return "".join(letters)


def test_scores_are_those_of_biopython():
    random = np.random.default_rng(0)
    matrix = substitution_matrices.Array("ACGTN", 2)
    for a in "ACGT":
        for b in "ACGT":
            matrix[a, b] = 4 if a == b else -2 if a + b in "AG GA CT TC" else -4
    peer = PairwiseAligner(mode="local", substitution_matrix=matrix, open_gap_score=-9, extend_gap_score=-2)
    gene = random_dna(random, 400)
    references = [mutated(random, gene)[random.integers(120) : -random.integers(1, 120)] for _ in range(32)]
    reads = [mutated(random, gene)[start : start + 200] for start in (0, 60, 190)]
    queries, packed = pack(reads, "nt"), pack(references, "nt")
    found = np.tile(np.arange(32, dtype=np.int32), (3, 1))
    offsets = align.find_offsets(queries, packed, found, 7, 4)
    scores, *_ = align.align(queries, packed, found, offsets, align.MISMATCHES["nt"], 4)
    assert scores.tolist() == [[peer.score(read, reference) for reference in references] for read in reads]


@pytest.mark.parametrize("known_ranks", [1, 2, 3, 4])
def test_it_stops_at_the_first_novel_rank(novelty, library, known_ranks):
    chosen = (library.truth >= 0).sum(axis=1) == known_ranks
    right = (novelty.classify(library.queries).taxa == library.truth).all(axis=1)
    assert right[chosen].mean() > 0.75


def test_fragments_are_less_sure_and_still_calibrated(novelty, library):
    guess = novelty.classify(
        [read[start : start + 55] for start in (0, 100, 200) for read in library.queries]
    )
    right = (guess.taxa == np.tile(library.truth, (3, 1))).all(axis=1)
    assert 0.4 < right.mean() < 0.95
    assert guess.confidence[:, -1].mean() == pytest.approx(right.mean(), abs=0.12)


def test_a_novel_call_holds_below_and_confidence_falls(novelty, library):
    taxa, confidence = novelty.classify(library.queries)
    novel = taxa == NOVEL
    assert (novel[:, 1:] >= novel[:, :-1]).all()
    assert (np.diff(confidence)[novel[:, :-1]] == 0).all()
    assert (np.diff(confidence) <= 0).all()
    assert ((confidence > 0) & (confidence <= 1)).all()


def test_off_target_dna_is_novel_from_the_top(novelty):
    random = np.random.default_rng(2)
    reads = [
        random_dna(random, size, odds)
        for size in range(60, 2000, 40)
        for odds in (None, [0.4, 0.1, 0.1, 0.4])
    ]
    assert (novelty.classify([*reads, "A" * 200, "AC" * 100]).taxa == NOVEL).all()


def test_a_barcode_inside_a_long_read(novelty, library):
    random = np.random.default_rng(3)
    reads = [
        random_dna(random, before) + library.references[7] + random_dna(random, 500)
        for before in (0, 12_000, 30_000)
    ]
    assert novelty.classify(reads).taxa.tolist() == [library.lineages[7].tolist()] * 2 + [[NO_CALL] * 4]


def test_a_reference_is_not_marked_down_for_being_short():
    random = np.random.default_rng(4)
    read = random_dna(random, 600)
    relative = list(read)
    relative[20::40] = ["GTAC"["ACGT".index(letter)] for letter in read[20::40]]  # 15 transitions
    aside = read[500:] + random_dna(random, 500)  # long enough, but mostly of another region
    references = pack(["".join(relative), read[200:400], aside], "nt")
    hits = References(references, np.arange(3)[:, None], "nt", build_index(references, 8, 4), None).search(
        pack([read], "nt")
    )
    # A match is 4, a transition -2, luck 40, and a place that is not covered weighs a tenth.
    whole = (585 * 4 - 15 * 2 - 40) / (600 * 4 - 40)
    expected = [whole, (200 * 4 + 40 * 4 * whole - 40) / (240 * 4 - 40), (100 * 4 - 40) / (150 * 4 - 40)]
    assert hits.similarity[0, np.argsort(hits.reference[0, :3])] == pytest.approx(expected)


def test_a_read_does_not_depend_on_the_others(novelty, library):
    together = novelty.classify(library.queries)
    for row in (0, 50, 101):
        alone = novelty.classify([library.queries[row]])
        assert alone.taxa[0].tolist() == together.taxa[row].tolist()
        assert alone.confidence[0] == pytest.approx(together.confidence[row], abs=1e-5)


def test_the_order_of_references_and_their_ids_change_nothing(novelty, library):
    guess = builtin.train("novelty", library.references[::-1], 9000 - library.lineages[::-1]).classify(
        library.queries
    )
    expected = novelty.classify(library.queries)
    assert (np.where(guess.taxa < 0, guess.taxa, 9000 - guess.taxa) == expected.taxa).all()
    assert (guess.confidence == expected.confidence).all()


def test_identical_sequences_share_the_confidence(library):
    twins = library.lineages + [0, 0, 0, 500]
    model = builtin.train("novelty", library.references * 2, np.vstack([library.lineages, twins]))
    assert 0.3 < np.median(model.classify(library.references).confidence[:, -1]) < 0.6


def test_identical_records_are_collapsed_and_counted():
    packed = pack(["ACGT", "TTTT", "ACGT", "ACGT", "ACGT"], "nt")
    sequences, lineages, copies = arrange(packed, np.array([[1], [1], [1], [2], [1]], np.int32))
    texts = [bytes(sequences.take(np.array([row])).codes) for row in range(len(copies))]
    assert sorted(zip(texts, lineages[:, 0], copies, strict=True)) == [
        (b"\0\1\2\3", 1, 3),
        (b"\0\1\2\3", 2, 1),
        (b"\3\3\3\3", 1, 1),
    ]


def test_a_model_names_the_taxa_of_references_added_later(novelty, library):
    new_family = library.queries[:48]
    lineages = np.column_stack(
        [np.full(48, 0), np.full(48, 1000), 2000 + np.arange(48) // 12, 3000 + np.arange(48) // 3]
    )
    model = novelty.with_references(
        pack(library.references + new_family, "nt"), np.vstack([library.lineages, lineages])
    )
    assert (model.classify(new_family).taxa == lineages).all(axis=1).mean() > 0.9


def test_two_stages_give_the_same_calls(novelty, library, tmp_path, monkeypatch):
    novelty.save(tmp_path)
    monkeypatch.setattr("taxbench.classifiers.builtin.novelty.references.MOST_FOR_ONE_STAGE", 0)
    taxa = builtin.load("novelty", tmp_path).classify(library.queries).taxa
    assert (taxa == novelty.classify(library.queries).taxa).all(axis=1).mean() > 0.95


def test_differences_are_told_apart_by_kind_and_codon_position():
    read = random_dna(np.random.default_rng(5), 300)
    transition, transversion = (dict(zip("ACGT", each, strict=True)) for each in ("GTAC", "CATG"))
    other = list(read)
    for place in range(32, 272, 30):  # 8 at third positions
        other[place] = transition[read[place]]
    for place in (46, 136, 226):
        other[place] = transversion[read[place]]
    references = pack(["".join(other)], "nt")
    found = References(references, np.zeros((1, 1), int), "nt", build_index(references, 8, 4), None)
    measures = found.search(pack([read], "nt")).sites[0, 0]
    assert measures[[sites.DIFFERENCES, sites.TRANSVERSIONS, sites.OUT_OF_PHASE]].tolist() == [11, 3, 3]


def test_practice_reads_are_as_long_as_the_users(novelty):
    usual, short = (
        practise(novelty.references, True, length, 300, 0, 1).matches.span for length in (None, 90)
    )
    assert (np.median(usual), np.median(short)) == pytest.approx((300, 90), rel=0.1)


@pytest.mark.long
def test_the_novel_taxa_study(shared, taxclass_folder):
    data = taxclass_folder / "its" / "data"
    taxbench.add_benchmark(
        "its2",
        marker="ITS2",
        reference=shared / "data" / "taxclass-its2-reference.fasta.gz",
        queries=data / "testshort_nt.fasta",
        query_taxonomy=data / "test_tax.tsv",
    )
    taxbench.run(["novelty"], benchmark="its2")
    query = (
        "select rank, value from metrics where metric = 'accuracy' and setting = 'FP' and partition = 'all'"
    )
    accuracy = taxbench.sql(query).set_index("rank")["value"]
    assert (accuracy[["family", "genus", "species"]] > [0.65, 0.483, 0.42]).all()
