import numpy as np
import pytest
from scipy.stats import binomtest
from support.simulated_errors import SCENARIOS, trials

from taxbench.analysis.error_bound import RIGHT, WRONG, NameTally, upper_bounds


def bound(genus, wrong):
    tally = NameTally.of(genus, np.zeros_like(genus), np.where(wrong, WRONG, RIGHT))
    return upper_bounds(tally, np.ones(3), 0, 0.05)[0]


@pytest.mark.parametrize("size", [1, 25])
@pytest.mark.parametrize("wrong", [0, 1, 7, 59])
def test_genera_that_are_wholly_right_or_wrong_count_as_one_trial_each(size, wrong):
    genus = np.repeat(np.arange(60), size)
    exact = binomtest(wrong, 60, alternative="less").proportion_ci(0.95, "exact").high
    assert bound(genus, genus < wrong) == pytest.approx(exact)


def test_the_same_errors_weigh_less_when_they_are_spread_over_genera():
    genus = np.repeat(np.arange(100), 10)
    assert bound(genus, np.arange(1000) % 10 == 0) < bound(genus, genus < 10) - 0.02


def test_tallies_equal_plain_sums_over_genera():
    genus, step, kind = np.random.default_rng(3).integers([[40], [9], [3]], size=(3, 500))
    tally = NameTally.of(genus, step * 20, kind)
    assert tally.steps.tolist() == list(range(160, -1, -20))
    for least, counts, products in zip(tally.steps, tally.counts, tally.products, strict=True):
        table = np.zeros((40, 3))
        np.add.at(table, (genus, kind), step * 20 >= least)
        assert (counts == table.sum(axis=0)).all()
        assert (products == table.T @ table).all()


@pytest.mark.long
@pytest.mark.parametrize("name", SCENARIOS)
def test_the_promise_holds_as_often_as_stated(name):
    broken, promised = trials(SCENARIOS[name], 150, confidence=0.9)
    assert broken <= 0.1
    if SCENARIOS[name].errors != "flat":
        assert promised > 0.5
