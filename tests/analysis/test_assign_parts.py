from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from Bio.Seq import reverse_complement
from scipy.special import expit, logit

from taxbench.analysis.assignment.evidence import Opinions, ReadEvidence
from taxbench.analysis.assignment.expected import expected_error
from taxbench.analysis.assignment.keeping import keep
from taxbench.analysis.assignment.mix import mix_of, novel_among_close, with_species
from taxbench.analysis.assignment.practice import Answered
from taxbench.analysis.assignment.primers_on import primer_warnings
from taxbench.analysis.assignment.probability import beyond_practice, probabilities, propose
from taxbench.analysis.assignment.sources import discount, foreignness, neatness
from taxbench.classifiers.builtin.novelty.decision import Descent


def test_names_are_kept_while_their_mean_error_is_within_the_target():
    # The running means of the errors are 1%, 2%, 4% and 8%.
    right = np.array([[0.92], [0.99], [0.8], [0.97]])
    assert keep(right, 0.05)[:, 0].tolist() == [True, True, False, True]
    assert not keep(right, 0.005).any()


def test_with_counts_the_target_holds_by_reads_too():
    # By sequences the running errors are 1%, 1.5% and 4.3%. By reads the last is 8.6%.
    right = np.array([[0.99], [0.98], [0.9]])
    assert keep(right, 0.05, np.array([1, 1, 1])).all()
    assert keep(right, 0.05, np.array([1, 1, 10]))[:, 0].tolist() == [True, True, False]
    assert keep(right, 0.04, np.array([100, 0, 1]))[:, 0].tolist() == [True, True, False]


def test_equal_names_stay_or_go_together_and_unlikely_ones_always_go():
    assert keep(np.array([[1], [0.9], [0.9]]), 0.06)[:, 0].tolist() == [True, False, False]
    assert keep(np.array([[1]] * 99 + [[0.4]]), 0.05).sum() == 99


@pytest.mark.parametrize("seed", range(20))
def test_no_other_choice_keeps_more_and_lineages_are_whole(seed):
    right = np.cumprod(np.random.default_rng(seed).uniform(0.8, 1, (8, 3)), axis=1)
    kept = keep(right, 0.15)
    allowed = range(8)
    for rank in range(3):
        sets = [each for size in range(1, 9) for each in combinations(allowed, size)]
        fitting = [len(each) for each in sets if 1 - right[list(each), rank].mean() <= 0.15]
        assert kept[:, rank].sum() == max(fitting, default=0)
        assert set(np.flatnonzero(kept[:, rank])) <= set(allowed)
        allowed = np.flatnonzero(kept[:, rank]).tolist()


def test_expected_error_follows_the_weights_of_each_sample():
    weights = np.array([[1, 1, 0], [0, 0, 0], [8, 0, 2]])
    found = expected_error(np.array([0.9, 1, 0.5]), np.arange(3), weights)
    assert found.expected_error == pytest.approx([0.05, np.nan, 0.18], nan_ok=True)
    assert (found.low[::2] <= found.expected_error[::2]).all() and (found.high[::2] > 0.18).all()


def test_the_interval_holds_simulated_errors_whose_odds_are_off():
    random = np.random.default_rng(0)
    right = random.uniform(0.8, 1, 300)
    _, low, high = expected_error(right, np.arange(300), np.ones(300))
    true = expit(logit(right) + random.normal(0, 0.5, (2000, 1)))
    errors = (random.random(true.shape) > true).mean(axis=1)
    assert 0.86 < ((low <= errors) & (errors <= high)).mean() < 0.96


def test_reads_are_foreign_as_far_as_they_are_more_novel_than_the_library_suggests():
    species = np.array([0, 0, 0, 1, 1, 1, 2, 3, -1])  # Two of eight records are alone.
    assert [foreignness(species, share) for share in (0.1, 0.25, 0.625, 1)] == [0, 0, 0.5, 1]


@pytest.mark.parametrize(
    ("sequences", "expected"), [("abcdefghij", 1), ("aacdefghij", 0.5), ("aaaaefghij", 0)]
)
def test_a_library_is_neat_if_few_species_share_a_sequence(sequences, expected):
    assert neatness(np.arange(10), pd.Series(list(sequences))) == pytest.approx(expected)


def test_a_common_primer_is_noticed_at_the_start_of_either_strand():
    primer, read = "GTGTCAGCAGCCGCGGTAA", "TACGGAGGGTGCAAGCGTTAATCGGAATTACTGGGCGTAAAGCGCACGCAGGCGG"
    for given in (primer + read, "ACG" + primer + read, reverse_complement(primer + read)):
        assert "515F" in primer_warnings([given], "nt")[0]
    assert not primer_warnings([read, read + primer + read], "nt")


def test_only_large_species_are_trusted_less_and_only_for_foreign_reads():
    species, right = np.array([0, 1, 2, 2, 2, 2]), np.full(2, 0.8)
    assert discount(right, np.array([0, 2]), species, 0) == pytest.approx([0.8, 0.8])
    assert discount(right, np.array([0, 2]), species, 1) == pytest.approx([0.8, 1 / 3])


def test_variants_of_an_exact_match_do_not_count_as_novel():
    known = np.append(0.99, np.full(200, 0.05))
    descent, usual = one_rank(known).descent, np.full(2, 0.5)
    assert mix_of(descent, np.append(100, np.full(200, 99.4)), usual)[1] > 0.9
    assert mix_of(descent, np.append(100, np.full(200, 95)), usual)[1] < 0.1


def test_new_species_of_known_genera_do_not_pass_for_new_genera():
    # Practice: half the reads are of known genera, four in five of which have a close match.
    identity = np.repeat([100, 96, 96], [400, 100, 500])
    stated = np.where(identity == 100, 0.999, 1 / 6)
    known = np.repeat([1, 0], 500)
    practice = Answered(one_rank(stated), np.zeros((1000, 1), int), known, identity)
    reads, usual = one_rank(np.full(2000, 1 / 6)), np.full(2, 0.5)
    assert mix_of(reads.descent, np.full(2000, 96), usual)[0] > 0.98
    deeper, practice, split = with_species(reads, np.full(2000, 96), practice, usual)
    assert split == pytest.approx([0.5, 0.1, 0.4], abs=0.001)
    assert np.bincount(practice.known).tolist() == [500, 100, 400]
    assert mix_of(deeper.descent, np.full(2000, 96), split) == pytest.approx([5 / 6, 1 / 6, 0], abs=0.01)


def test_far_reads_say_nothing_of_how_novel_the_close_ones_are():
    assert novel_among_close(np.array([0.6, 0.1, 0.1, 0.2]), 2) == pytest.approx(0.5)


@pytest.mark.parametrize(("practised", "expected"), [(60, [0, 0, 0]), (75, [1, 0, 0]), (95, [1, 1, 0])])
def test_far_reads_are_beyond_a_practice_that_has_none_like_them(practised, expected):
    practice = Answered(None, None, None, np.append(50, np.full(99, practised)))
    assert beyond_practice(np.array([67, 78, 85]), practice).tolist() == expected


def one_rank(stated, scores=None):
    """Simulated reads that all get the name 0, from another classifier too if it has `scores`."""
    stated, count = stated[:, None], len(stated)
    descent = Descent(np.zeros((count, 1), int), stated, 1 - stated, np.zeros(count, bool))
    scores = np.zeros((0, count, 1)) if scores is None else scores[None, :, None]
    return ReadEvidence(descent, Opinions(np.zeros(scores.shape, int), scores))


def calibrated(evidence, right, mix=None):
    practice = Answered(
        evidence, np.where(right, 0, 1 + np.arange(len(right)))[:, None], right.astype(int), np.zeros(0)
    )
    mix, shift = np.array(mix or [1 - right.mean(), right.mean()]), np.ones(2)
    return probabilities(propose(evidence, shift), practice, shift, mix)[0, :, 0]


def test_overconfidence_is_corrected():
    random = np.random.default_rng(0)
    true = random.uniform(0.1, 0.95, 5000)
    found = calibrated(one_rank(expit(2 * logit(true) + 1)), random.random(5000) < true)
    assert abs(found - true).mean() < 0.025


def test_practice_is_weighted_to_the_share_of_known_reads():
    right = np.arange(4000) % 2 == 0
    assert calibrated(one_rank(np.full(4000, 0.5)), right, [0.2, 0.8]) == pytest.approx(0.8, abs=0.02)


def test_another_classifiers_score_counts_when_it_tells_right_from_wrong():
    random = np.random.default_rng(0)
    true = random.uniform(0.05, 0.95, 5000)
    found = calibrated(one_rank(np.full(5000, 0.5), true), random.random(5000) < true)
    assert abs(found - true).mean() < 0.025
