from functools import partial

import numpy as np
import pytest

from pu_bench.data import noise
from pu_bench.data.datasets import synthetic
from pu_bench.data.noise import contaminate, hide
from pu_bench.data.samples import Labeling, draw_sample

Y = np.arange(500) % 5 < 2  # 200 positives and 300 negatives


def sample(noise, rate, scenario="single_set", seed=0, frequency=0.5, y=Y):
    return draw_sample(y, Labeling(frequency), scenario, partial(noise, rate=rate), seed)


@pytest.mark.parametrize("seed", range(5))
def test_contamination_is_exact(seed):
    drawn = sample(contaminate, 0.2, seed=seed)
    assert (drawn.s.sum(), (drawn.s & ~Y).sum(), drawn.noise_rate) == (100, 20, 0.2)


def test_hiding_takes_labels_away_and_adds_none():
    drawn = sample(hide, 0.2)
    assert (drawn.s.sum(), (drawn.s & ~Y).sum(), drawn.noise_rate) == (80, 0, 0.2)


def test_the_realised_rate_is_the_rounded_one():
    assert sample(contaminate, 0.333).noise_rate == 0.33


def test_higher_rates_corrupt_the_same_rows_and_more():
    low, high = (sample(contaminate, rate).s for rate in (0.2, 0.6))
    assert (high & ~Y)[low & ~Y].all()
    assert low[high & Y].all()


def test_where_each_noise_takes_its_negatives_from():
    data, wrong = synthetic(seed=0), {}
    for kind in (noise.contaminate, noise.instance, noise.subgroup):
        s = draw_sample(
            data.y, Labeling(), "single_set", partial(kind, rate=0.2), 0, lambda: data.X
        ).s
        assert (s.sum(), np.sum(s & ~data.y)) == (500, 100)
        wrong[kind.__name__] = data.X[s & ~data.y]
    assert wrong["instance"].mean() > wrong["contaminate"].mean() + 0.7
    assert wrong["subgroup"].var(axis=0).sum() < 0.5 * wrong["contaminate"].var(axis=0).sum()
