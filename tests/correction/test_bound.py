import numpy as np
import pytest

from pu_bench import estimate_noise
from pu_bench.correction.bound import hidden_share_at_most


@pytest.mark.parametrize(("gap", "wrong", "loosest"), [(8, 0, 1.25), (1.5, 0, 3), (8, 0.03, 1.5)])
def test_the_bound_holds_and_is_tight_where_the_top_is_pure(gap, wrong, loosest):
    rng, ratios = np.random.default_rng(0), []
    for _ in range(100):
        y = rng.random(2000) < 0.3
        s = rng.random(2000) < np.where(y, 0.5, wrong)
        ratios.append(hidden_share_at_most(rng.normal(gap * y), s) / y[~s].mean())
    assert np.mean(np.array(ratios) >= 1) >= 0.95
    assert np.median(ratios) < loosest


def test_scores_that_say_nothing_set_no_limit():
    assert hidden_share_at_most(np.zeros(500), np.arange(500) < 50) == 1


def test_labels_alone_give_a_bound_and_no_interval():
    rng = np.random.default_rng(0)
    on_topic = rng.random(2000) < 0.2
    y = on_topic & (rng.random(2000) < 0.25)  # every positive is labelled
    found = estimate_noise(rng.normal(4 * on_topic[:, None], 1, (2000, 2)), y)
    assert (found.prior_interval, found.noise_rate_interval) == ((0, 1), (0, 1))
    assert y.mean() < found.prior_range_if_pure[0] < found.prior < found.prior_at_most < 0.3
