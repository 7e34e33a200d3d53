import numpy as np
import pytest
from scipy.special import expit

from pu_bench.correction.link import fit_link


def test_the_link_recovers_the_rates_that_made_the_labels():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=50_000)
    y = rng.random(len(scores)) < expit(6 * (scores - 0.5))
    s = rng.random(len(scores)) < np.where(y, 0.5, 0.1)
    link = fit_link(scores, s, None)
    assert (link.prior, link.noise_rate) == pytest.approx((y.mean(), np.mean(~y[s])), abs=0.015)
    assert link.threshold == pytest.approx(0.5, abs=0.05)


def test_scores_that_level_off_are_read_as_a_pure_class():
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.3
    scores, s = np.tanh(rng.normal(2 * y - 1.0, 0.5) * 2), y & (rng.random(3000) < 0.8)
    assert fit_link(scores, s, None).prior == pytest.approx(0.3, abs=0.02)
