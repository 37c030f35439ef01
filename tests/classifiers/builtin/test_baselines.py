import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from Bio.Seq import reverse_complement
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from taxbench import TaxbenchError
from taxbench.classifiers import builtin
from taxbench.sequences.alphabets import LETTERS
from taxbench.sequences.kmers import count_kmers, pack, spell

QUICK = {"random-forest": {"trees": 20}}
LEARNERS = [name for name in builtin.BUILTINS if name != "majority"]


def trained(name, data, **settings):
    return builtin.train(name, data.references, data.lineages, **QUICK.get(name, {}), **settings)


def words(sequence, k):
    return [sequence[i : i + k] for i in range(len(sequence) - k + 1)]


def test_the_list_is_light():
    code = "import sys, taxbench.classifiers.builtin; print({'numba', 'sklearn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize(("alphabet", "k"), [("nt", 1), ("nt", 3), ("nt", 8), ("aa", 2), ("aa", 4)])
def test_counts_are_those_of_plain_python(alphabet, k):
    random = np.random.default_rng(k)
    letters = list(LETTERS[alphabet] * 5 + "X")
    sequences = ["".join(random.choice(letters, size)) for size in [0, 1, k, *random.integers(200, size=20)]]
    values, kmers, starts = count_kmers(pack(sequences, alphabet), k, alphabet)
    for row, sequence in enumerate(sequences):
        found = {spell(kmers[i], k, alphabet): values[i] for i in range(starts[row], starts[row + 1])}
        assert found == Counter(word for word in words(sequence, k) if "X" not in word)


def test_naive_bayes_is_that_of_scikit_learn(library):
    reads = [query[:40] for query in library.queries]
    vocabulary = [spell(kmer, 5, "nt") for kmer in range(4**5)]
    counter = CountVectorizer(analyzer="char", ngram_range=(5, 5), lowercase=False, vocabulary=vocabulary)
    peer = MultinomialNB(alpha=0.5).fit(counter.transform(library.references), library.lineages[:, -1])
    expected = peer.predict_proba(counter.transform(reads))
    guess = trained("naive-bayes", library, k=5, alpha=0.5).classify(reads)
    assert guess.confidence[:, -1] == pytest.approx(expected.max(axis=1), rel=1e-4)
    called = np.searchsorted(peer.classes_, guess.taxa[:, -1])
    assert expected[np.arange(len(reads)), called] == pytest.approx(expected.max(axis=1), rel=1e-4)


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:Some inputs do not have OOB")
def test_a_forest_votes_as_in_scikit_learn(library):
    vocabulary = [spell(kmer, 3, "nt") for kmer in range(4**3)]
    counter = CountVectorizer(analyzer="char", ngram_range=(3, 3), lowercase=False, vocabulary=vocabulary)
    families = library.lineages[:, 1]
    peer = RandomForestClassifier(15, random_state=0, oob_score=True)
    peer.fit(counter.transform(library.references), families)
    model = builtin.train("random-forest", library.references, families[:, None], k=3, trees=15)
    guess = model.classify(library.queries)
    assert guess.taxa[:, 0].tolist() == peer.predict(counter.transform(library.queries)).tolist()
    assert guess.confidence[:, 0] == pytest.approx(
        peer.predict_proba(counter.transform(library.queries)).max(axis=1)
    )
    assert model.details["out_of_bag_error"] == pytest.approx(1 - peer.oob_score_, abs=0.01)
    assert next(iter(model.details["informative_kmers"])) == vocabulary[peer.feature_importances_.argmax()]


def test_grid_search_records_its_choice(library):
    model = builtin.train(
        "random-forest", library.references, library.lineages[:, :1], trees=3, grid_search=True
    )
    assert set(json.loads(json.dumps(model.details))["parameters"]) == {
        "max_features",
        "max_depth",
        "min_samples_leaf",
    }


def test_top_hit_shares_most_words(library):
    references = [set(words(sequence, 8)) for sequence in library.references]
    called = trained("kmer-top-hit", library).classify(library.queries).taxa[:, -1]
    for query, species in zip(library.queries, called, strict=True):
        shared = np.array([len(set(words(query, 8)) & reference) for reference in references])
        assert shared[library.lineages[:, -1] == species].max() == shared.max()


def test_majority_stays_inside_its_parent():
    lineages = [[1, 10], [1, 11], [1, 11], [1, -1], [2, 12], [2, 12], [2, 12], [1, 13]]
    guess = builtin.train("majority", ["A"] * 8, np.array(lineages)).classify(["C"])
    assert (guess.taxa.tolist(), guess.confidence.tolist()) == ([[1, 11]], [[5 / 8, 2 / 8]])


@pytest.mark.parametrize("name", builtin.BUILTINS)
def test_threads_strands_and_saving_change_nothing(name, library, tmp_path):
    reads = library.queries * 8
    expected = trained(name, library).classify(reads)
    trained(name, library, threads=3).save(tmp_path)
    guess = builtin.load(name, tmp_path, threads=2).classify([reverse_complement(read) for read in reads])
    np.testing.assert_equal(tuple(guess), tuple(expected))


@pytest.mark.parametrize("name", LEARNERS)
def test_a_reference_on_both_strands(name, library):
    mixed = [reverse_complement(each) if i % 2 else each for i, each in enumerate(library.references)]
    taxa = builtin.train(name, mixed, library.lineages, **QUICK.get(name, {})).classify(library.queries).taxa
    known = library.truth[:, -1] >= 0
    assert (taxa[known] == library.truth[known]).mean() > 0.9


@pytest.mark.parametrize("name", LEARNERS)
def test_amino_acids(name, proteins):
    taxa = trained(name, proteins, alphabet="aa").classify(proteins.queries).taxa
    known = proteins.truth[:, -1] >= 0
    assert (taxa[known] == proteins.truth[known]).mean() > 0.9


@pytest.mark.parametrize("name", LEARNERS)
def test_one_reference_with_a_short_lineage(name, library):
    model = builtin.train(name, library.references[:1], np.array([[5, 6, -1]]))
    taxa = model.classify([library.references[0], "", "ACG", "N" * 100]).taxa
    assert taxa[0, :2].tolist() == [5, 6]
    assert taxa[0, 2] < 0
    assert (taxa[1:] == builtin.NO_CALL).all()
    assert model.classify([]).taxa.shape == (0, 3)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("nearest", {}, "Choose from: novelty"),
        ("majority", {"k": 3}, 'no option "k"'),
        ("naive-bayes", {"alpha": 0}, "a number above 0"),
        ("naive-bayes", {"k": 13}, "at most 12"),
        ("random-forest", {"trees": "many"}, "whole number"),
        ("novelty", {"seed": -1}, "from 0 up"),
    ],
)
def test_bad_options(name, options, message):
    with pytest.raises(TaxbenchError, match=message):
        builtin.train(name, ["ACGT"], np.array([[0]]), **options)


def test_a_forest_refuses_thousands_of_siblings():
    with pytest.raises(TaxbenchError, match="8,000 taxa under one parent"):
        builtin.train("random-forest", ["ACGTACGTAC"] * 8000, np.arange(8000)[:, None])
