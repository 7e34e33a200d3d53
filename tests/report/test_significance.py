import numpy as np
import pandas as pd
import pytest
import scipy.stats

from pu_bench.report import significance as tests


def ladder(datasets, names="abc"):
    """On every data set, each entrant is ahead of the next."""
    return pd.DataFrame(-np.outer(np.arange(1, datasets + 1), range(len(names))), columns=[*names])


def test_holm_by_hand():
    # In order: 0.005 × 5, 0.01 × 4, 0.012 × 3 raised to the one before, 0.6 × 2 capped, 0.7.
    adjusted = tests.holm(np.array([0.6, 0.012, 0.005, 0.7, 0.01]))
    assert adjusted == pytest.approx([1, 0.04, 0.025, 1, 0.04])


def test_wilcoxon_by_hand():
    # Of 32 choices of signs, 3 have negative ranks that sum to at most 2.
    assert tests.wilcoxon(np.array([1, -2, 3, 4, 5, 0])) == pytest.approx(2 * 3 / 32)
    assert tests.wilcoxon(np.zeros(4)) == 1


def test_a_tie_on_one_data_set_leaves_the_test_exact():
    assert tests.wilcoxon(np.arange(17.0)) == pytest.approx(2 / 2**16)


def test_friedman_by_hand():
    # The statistic of perfect agreement is n(k − 1) = 8, and χ² with 2 degrees has the tail exp(−x/2).
    assert tests.friedman(ladder(4)) == pytest.approx(np.exp(-4))
    assert tests.friedman(0 * ladder(4)) == 1
    assert np.isnan(tests.friedman(ladder(4, "ab")))


@pytest.mark.parametrize(("names", "needed"), [("ab", 6), ("abc", 7), ("abcde", 9)])
def test_with_one_data_set_fewer_than_needed_nothing_differs(names, needed):
    enough, too_few = (tests.all_pairs(ladder(n, names)) for n in (needed, needed - 1))
    assert tests.datasets_needed(len(enough)) == needed
    assert enough["better"].tolist() == enough["first"].tolist()
    assert set(too_few["better"]) == {""}


def test_the_family_of_one_entrant_is_corrected_for_its_own_size():
    pairs = tests.all_pairs(ladder(8, "abcde"))
    own = tests.against("b", pairs, 0)
    assert (pairs["p_holm"][0], own["p_holm"]["a"]) == pytest.approx((10 / 128, 4 / 128))
    assert own["better"].to_dict() == {"a": "a", "c": "b", "d": "b", "e": "b"}
    assert set(tests.against("b", pairs, 0.06)["better"]) == {""}  # Friedman's test comes first


def test_the_winner_is_that_of_the_test_and_not_of_the_mean():
    pair = tests.all_pairs(pd.DataFrame({"a": [1000] + [0] * 16, "b": range(17)})).iloc[0]
    assert (pair["gap"] > 0, pair["wins"], pair["losses"], pair["better"]) == (True, 1, 16, "b")


def test_a_bar_never_joins_a_pair_that_differs():
    differing = [("a", "c"), ("b", "e"), ("e", "f")]
    pairs = pd.DataFrame(differing, columns=["first", "second"]).assign(better="x")
    assert tests.bars("abcdef", pairs) == [(0, 1), (1, 3), (2, 4)]


def test_the_signed_rank_test_is_scipys_with_ties_and_zeros_too():
    rng = np.random.default_rng(0)
    for n in range(2, 60):
        gaps = np.r_[1.0, rng.normal(0.4, size=n).round(n % 3)]
        theirs = scipy.stats.wilcoxon(gaps[gaps != 0], method="exact").pvalue
        assert tests.wilcoxon(gaps) == pytest.approx(theirs, rel=1e-6)
