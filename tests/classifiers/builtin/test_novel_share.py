import numpy as np
import pytest

import taxbench
from taxbench.classifiers import builtin
from taxbench.classifiers.builtin.novelty.decision import Descent, decide, estimate_mix, known_ranks, reweigh


def descent(child, new):
    return Descent(np.full(np.shape(new), 7), np.array(child), np.array(new), np.zeros(len(new), bool))


def test_reweighing_is_bayes_rule():
    # New genus 0.2, new species 0.8 x 0.5, known 0.4. Weighed by 1, 1 and 4, they are 1, 2 and 8 in 11.
    weighed = reweigh(descent([[0.8, 0.25]], [[0.2, 0.5]]), np.array([1, 1, 4]))
    assert known_ranks(weighed)[0] == pytest.approx(np.array([1, 2, 8]) / 11)
    assert weighed.child[0].prod() == pytest.approx(4 / 11)  # half of the known, as before


@pytest.mark.parametrize("share", [0.1, 0.5, 0.8])
def test_the_share_is_recovered_from_calibrated_odds(share):
    random = np.random.default_rng(0)
    distance = random.normal(np.where(random.random(5000) < share, 1, -1))[:, None]
    new = 1 / (1 + np.exp(-2 * distance))  # exact for these two normal curves, at even odds
    assert estimate_mix(np.array([0.5, 0.5]), descent(1 - new, new))[0] == pytest.approx(share, abs=0.03)


def test_a_doubtful_name_is_given_only_if_it_is_worth_more():
    doubtful = descent([[0.3]], [[0.7]])
    assert [decide(doubtful, worth).taxa[0, 0] for worth in (1, 3)] == [builtin.NOVEL, 7]


def test_ranks_without_species_get_no_doubtful_names_by_default(library):
    reads = [read[:60] for read in library.queries]
    named = {}
    for worth in ({}, {"name_worth": 3}):
        ranks = ["order", "family", "genus"]
        model = builtin.train(
            "novelty", library.references[::4], library.lineages[::4, :3], ranks=ranks, **worth
        )
        taxa, confidence = model.classify(reads)
        named[len(worth)] = confidence[taxa[:, -1] >= 0, -1]
    assert len(named[0]) < len(named[1])
    assert named[0].min() > named[1].min()


@pytest.fixture(scope="module")
def fragments(library, tmp_path_factory):
    """Short reads, of which a fifth are novel."""
    known = library.truth[:, -1] >= 0
    reads = [*np.array(library.queries)[known][:24], *np.array(library.queries)[~known][::10][:6]]
    file = tmp_path_factory.mktemp("fragments") / "reads.fasta"
    pieces = [read[start : start + 70] for read in reads for start in range(0, 230, 23)]
    file.write_text("".join(f">q{i}\n{piece}\n" for i, piece in enumerate(pieces)))
    return file


def test_a_higher_share_gives_more_novel_calls(fragments, saved):
    def novel(share):
        calls = taxbench.classify(fragments, model=saved[0], novel_share=share)
        return (calls["call"][calls["rank"] == "species"] == "novel").mean()

    assert novel(0) <= novel(0.1) < novel(None) < novel(0.95) <= novel(1)
    assert novel("auto") == pytest.approx(0.2, abs=0.1)


def test_auto_is_one_estimate_for_all_batches(cli, fragments, saved, monkeypatch):
    command = "classify", fragments, "--model", saved[0], "--novel-share", "auto"
    whole = cli(*command)
    monkeypatch.setattr("taxbench.classifiers.classify.READS_PER_THREAD", 40)
    assert cli(*command).out == whole.out
    assert "% of the reads seem new" in whole.err


def test_the_share_as_an_option_of_the_classifier(library, novelty):
    reads = [read[:70] for read in library.queries]
    model = builtin.train("novelty", library.references, library.lineages, novel_share=0.05)
    assert (model.classify(reads).taxa >= 0).sum() > (novelty.classify(reads).taxa >= 0).sum()


def test_shares_that_are_refused(cli, files, saved):
    assert cli("classify", files.reads, "--model", saved[0], "--novel-share", "20").status == 2
    result = cli(
        "classify",
        files.reads,
        "--reference",
        files.reference,
        "--classifier",
        "majority",
        "--novel-share",
        "0.2",
    )
    assert (result.status, result.out) == (1, "")
    assert 'majority has no option "novel_share"' in result.err
