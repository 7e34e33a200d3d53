import numpy as np
import pytest
from scipy.stats import binomtest

from pu_bench.correction.shares import IntervalEstimate, share_of_positives, weighted_sum, wilson


def truths(positives, negatives, unchecked):
    return np.repeat([1, 0, np.nan], [positives, negatives, unchecked])


@pytest.mark.parametrize("k", [0, 3, 10, 20])
def test_wilson_is_scipys(k):
    assert wilson(k / 20, 20)[1:] == pytest.approx(binomtest(k, 20).proportion_ci(method="wilson"))


def test_useless_guesses_leave_wilsons_interval_for_a_finite_population():
    """50 of 101 rows are worth 50 × 100/51 independent ones."""
    y = truths(10, 40, 51)
    for guesses in (np.full(101, 0.9), np.nan_to_num(1 - y, nan=0.3)):
        assert share_of_positives(y, guesses) == pytest.approx(wilson(0.2, 50 * 100 / 51))


def test_faultless_guesses_are_believed_but_may_hide_rare_errors():
    guesses = np.repeat([1.0, 0, 1, 0], [50, 50, 250, 650])
    arm = wilson(0, 100 * 999 / 900).high
    found = share_of_positives(truths(50, 50, 900), guesses)
    assert found == pytest.approx((0.3, 0.3 - arm, 0.3 + arm))


def test_with_all_or_none_checked():
    assert share_of_positives(truths(1, 3, 0), np.ones(4)) == (0.25, 0.25, 0.25)
    assert share_of_positives(truths(0, 0, 4), np.full(4, 0.75)) == (0.75, 0, 1)


def test_distances_add_in_squares():
    found = weighted_sum(
        [IntervalEstimate(0.8, 0.74, 0.8), IntervalEstimate(0.2, 0.12, 0.4)], [0.5, 0.5]
    )
    assert found == pytest.approx((0.5, 0.45, 0.6))
