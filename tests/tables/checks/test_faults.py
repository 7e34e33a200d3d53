from dataclasses import replace

import numpy as np
import pytest

from pu_bench.columns.messages import Caution
from pu_bench.correction.rates import NoiseEstimate
from pu_bench.tables.checks import find_faults, guarded

ESTIMATE = NoiseEstimate(0.3, (0.25, 0.35), 0.05, (0.02, 0.1), estimable=True)
MARKS = np.arange(100) < 20


@pytest.mark.parametrize("marked", [0.5, 0.2])
@pytest.mark.parametrize("wrong", [0, 0.2])
@pytest.mark.parametrize("gap", [1, 2.5])
def test_a_sound_table_gets_no_warning(draw, weigh, rng, marked, wrong, gap):
    values, y, s = draw(gap=gap, marked=marked * (1 - wrong))
    s |= ~y & (rng.random(len(y)) < marked * wrong * 0.3 / 0.7)
    assert find_faults(weigh(values, s)) == []


def test_marks_on_the_large_positives_leave_the_true_prior_in_the_interval(draw, weigh, rng):
    values, y, _ = draw()
    size = rng.normal(size=len(y))
    evidence = weigh(values.assign(size=size), y & (size > rng.normal(0, 0.2, len(y))))
    low, high = guarded(evidence.estimate, find_faults(evidence), evidence.s).prior_interval
    assert low < evidence.estimate.prior_interval[1] < y.mean() < high


def test_a_leak_comes_first_and_is_not_also_blamed_on_the_marks(draw, weigh):
    values, _, s = draw(rows=120)
    evidence = weigh(values.assign(client=1.0 * s), s, leaking=["client"])
    assert [caution.kind for caution in find_faults(evidence)] == ["leak", "few_marks"]


@pytest.mark.parametrize("kind", ["leak", "repeated_marks", "clustered_marks"])
def test_an_estimate_that_means_nothing_is_withheld(kind):
    assert guarded(ESTIMATE, [Caution("few_marks", ""), Caution(kind, "")], MARKS) is None


@pytest.mark.parametrize(
    ("kind", "priors", "rates"),
    [
        ("missing_code", (0.25, 0.35), (0.02, 0.1)),
        ("all_marked", (0.25, 1), (0.02, 0.1)),
        ("uneven_marks", (0.25, 1), (0.02, 0.1)),
        ("few_marks", (0.1, 0.6), (0, 0.5)),
        ("mostly_wrong", (0.1, 1), (0, 0.5)),
        ("mostly_positive", (0.1, 1), (0, 0.5)),
    ],
)
def test_a_doubtful_estimate_is_widened(kind, priors, rates):
    widened = replace(ESTIMATE, prior_interval=priors, noise_rate_interval=rates)
    assert guarded(ESTIMATE, [Caution(kind, "")], MARKS) == widened
    given = replace(ESTIMATE, prior_interval=None)
    assert guarded(given, [Caution(kind, "")], MARKS).prior_interval is None
