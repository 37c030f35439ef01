"""The shared search, against plain sets and against edlib. All sequences are simulated."""

import edlib
import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement

from taxbench.sequences.clades import find_clades
from taxbench.sequences.index import PIECE, build_index
from taxbench.sequences.kmers import count_kmers, pack
from taxbench.sequences.neighbours import Neighbours
from taxbench.sequences.search import Search, rarity_of


def dna(random, length):
    return "".join(random.choice(list("ACGT"), length))


def edited(random, sequence, edits, letters="ACGT"):
    sequence = list(sequence)
    for place in sorted(random.choice(len(sequence), edits, replace=False), reverse=True):
        sequence[place : place + random.choice([0, 1, 1, 1])] = random.choice(
            list(letters), random.choice([0, 1, 1, 1])
        )
    return "".join(sequence)


def words(sequence, k=8):
    return {sequence[i : i + k] for i in range(len(sequence) - k + 1)}


@pytest.fixture(scope="module")
def family():
    """20 genera of 10 sequences."""
    random = np.random.default_rng(0)
    gene = dna(random, 400)
    genera = [edited(random, gene, 40) for _ in range(20)]
    return [edited(random, genus, random.integers(25)) for genus in genera for _ in range(10)]


def weighted(references, lineages=None):
    packed = pack(references, "nt")
    index = build_index(packed, 8, 4)
    clades = find_clades(np.arange(len(references))[:, None] if lineages is None else lineages)
    return Search(index, len(references), rarity_of(index, len(references)), clades), packed


def kmers(*sequences):
    return count_kmers(pack(sequences, "nt"), 8, "nt")


def test_the_shortlist_is_the_best_by_weighted_words(family):
    sets = [words(each) for each in family[1:]]
    has = np.array([[word in each for word in words(family[0])] for each in sets])
    weights = np.log((len(has) + 2) / (has.sum(axis=0) + 1))
    expected = has @ weights / weights.sum()
    expected[5:20] = 0
    search, _ = weighted(family[1:])
    rows, shared = search.shortlist(kmers(family[0]), 32, hidden=np.array([[5, 20]], np.int32))
    assert shared[0] == pytest.approx(np.sort(expected)[::-1][:32], abs=2e-3)
    assert shared[0] == pytest.approx(expected[rows[0]], abs=2e-3)


def test_a_clade_gets_no_more_than_its_quota(family):
    search, _ = weighted(family, np.arange(200)[:, None] // 10)
    rows = search.shortlist(kmers(family[42]), 12, quotas=np.array([12, 3])).rows[0]
    assert (rows[:3] // 10).tolist() == [4, 4, 4]
    assert np.bincount(rows // 10).max() == 3


def test_two_stages_find_what_one_does(family):
    search, packed = weighted(family[1::2])
    queries = kmers(*family[::2])
    rarest = search.rarest(queries, 300)
    assert rarest.starts[-1] < queries.starts[-1]
    twice = search.rescore(queries, search.shortlist(rarest, 20).rows, packed, 8, 4, 2, np.zeros(0, int))
    np.testing.assert_equal(tuple(twice), tuple(search.shortlist(queries, 2)))


def test_a_library_of_several_pieces():
    random = np.random.default_rng(1)
    letters = np.frombuffer(b"ACGT", "S1")[random.integers(4, size=(PIECE + 700, 24))]
    references = ["ACGGTCATTG" + each.decode() for each in letters.view("S24").ravel()]
    search = Search(build_index(pack(references, "nt"), 8, 4, threads=2), len(references))
    wanted = [0, PIECE - 1, PIECE, PIECE + 699]
    rows, shared = search.shortlist(kmers(*(references[row] for row in wanted)), 1)
    assert (rows.ravel().tolist(), shared.ravel().tolist()) == (wanted, [1] * 4)


@pytest.mark.parametrize("length", [63, 128, 300])
def test_nearest_identity_is_that_of_aligning_every_pair(family, length):
    random = np.random.default_rng(length)
    hidden = np.arange(len(family)) % 4 == 0
    reads = pd.Series([edited(random, each[30:], 3, "N")[:length] for each in family[::4]])
    others, wild = np.array(family)[~hidden].tolist(), [("N", letter) for letter in "ACGT"]
    edits = [
        min(edlib.align(read, other, "HW", additionalEqualities=wild)["editDistance"] for other in others)
        for read in reads
    ]
    neighbours = Neighbours(pd.Series(family), "nt")
    for strand in (reads, reads.map(reverse_complement)):
        assert neighbours.nearest(strand, hidden) == pytest.approx(
            100 - 100 * np.array(edits) / length, abs=0.01
        )


def test_scattered_changes_beat_one_variable_loop():
    query = dna(np.random.default_rng(2), 400)

    def changed(places):
        return "".join("CGTA"["ACGT".index(each)] if i in places else each for i, each in enumerate(query))

    references = [
        *(changed(range(start, start + 50)) for start in range(20, 340, 20)),
        changed(range(25, 400, 50)),
    ]
    assert Neighbours(pd.Series(references), "nt").nearest(pd.Series([query]), np.zeros(17, bool)) == [98]


def test_a_sequence_is_not_its_own_neighbour(family):
    found = Neighbours(pd.Series([*family[:30], family[3], None]), "nt").search(
        family[:30], itself=np.arange(30)
    )
    assert (found.rows // 10 == np.arange(30)[:, None] // 10)[10:].all()
    assert (found.rows != np.arange(30)[:, None]).all()
    assert (found.rows[3, 0], found.identity[3, 0]) == (30, 100)


def test_two_very_long_sequences():
    genome = dna(np.random.default_rng(3), 300_000)
    relative = genome[:1000] + genome[1300:]
    found = Neighbours(pd.Series([genome, "ACGT" * 50]), "nt").search([relative, genome[5000:5300]], places=1)
    assert found.identity.ravel().tolist() == [99.9, 100]
