import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats

from pu_bench import random_labeling_test
from pu_bench.correction.random_labeling import ks_distances
from pu_bench.errors import InputError


def two_classes(seed, rows=400):
    rng = np.random.default_rng(seed)
    y = np.arange(rows) < 0.4 * rows
    return rng.normal(size=(rows, 3)) + [4, 0, 0] * y[:, None], y, rng.random(rows)


def test_the_distances_are_scipys_even_with_ties():
    rng = np.random.default_rng(0)
    values, subsets = rng.integers(6, size=50), rng.random((4, 50)) < 0.4
    theirs = [stats.ks_2samp(values[own], values, method="asymp").statistic for own in subsets]
    assert ks_distances(values, subsets) == pytest.approx(theirs)


def test_random_labels_seldom_set_it_off_and_labels_by_a_feature_do():
    at_random, by_feature = [], []
    for seed in range(10):
        X, y, chance = two_classes(seed)
        at_random.append(random_labeling_test(X, y & (chance < 0.5), 0.4).p_value)
        s = y & (chance < np.where(X[:, 1] > 0, 0.9, 0.1))
        by_feature.append(random_labeling_test(X, s, 0.4).p_value)
    assert np.sum(np.array(at_random) < 0.05) <= 1
    assert max(by_feature) < 0.05


@pytest.mark.parametrize("convert", [sparse.csr_array, pd.DataFrame])
def test_under_case_control_the_prior_is_that_of_the_unlabelled_rows(convert):
    X, y, _ = two_classes(0)
    s = y & (X[:, 1] > 0)
    found = random_labeling_test(convert(X), s, y[~s].mean(), scenario="case_control", draws=99)
    assert found == random_labeling_test(convert(X), s, 0.4, draws=99)
    assert found.p_value == 0.01


def test_a_prior_that_leaves_no_hidden_positive_is_refused():
    X, y, _ = two_classes(0)
    with pytest.raises(InputError, match=r"prior=0\.3 leaves 0 positives unlabelled"):
        random_labeling_test(X, y, 0.3)
