import numpy as np
import pytest

from pu_bench import estimate_prior, make_estimator
from pu_bench.data.datasets import synthetic
from pu_bench.errors import InputError
from pu_bench.priors.dedpul import fixed_point
from pu_bench.priors.tice import lower_bounds


def test_the_prior_is_the_share_among_all_rows_unless_the_scenario_says_otherwise():
    data = synthetic(seed=0, rows=1000, positive_share=0.4, separation=8.0)
    s = np.arange(1000) < 200
    assert estimate_prior(data.X, s) == pytest.approx(0.40, abs=0.02)
    assert make_estimator("nnpu", random_state=0).fit(data.X, s).prior_ == pytest.approx(
        estimate_prior(data.X, s), abs=1e-4
    )
    assert estimate_prior(data.X, s, scenario="case_control") == pytest.approx(0.25, abs=0.02)


def test_contamination_inflates_bbe_by_one_over_one_minus_eta_and_not_the_default():
    data = synthetic(seed=0, rows=10_000, positive_share=0.4, separation=8.0)
    s = (np.arange(10_000) < 1600) | (np.arange(10_000) >= 9600)
    assert estimate_prior(data.X, s, "bbe") == pytest.approx(0.4 / 0.8, abs=0.02)
    assert estimate_prior(data.X, s) == pytest.approx(0.4, abs=0.02)


@pytest.mark.parametrize(("method", "words"), [("known", "not estimated"), ("bbf", "choose from")])
def test_only_estimators_can_be_named(blobs, method, words):
    with pytest.raises(InputError, match=words):
        estimate_prior(*blobs[:2], method=method)


@pytest.mark.parametrize("method", ["bbe", "elkan_noto", "km2", "tice", "dedpul", "bbe_two_way"])
@pytest.mark.parametrize(("scenario", "prior"), [("single_set", 0.4), ("case_control", 0.25)])
def test_each_estimator_finds_the_prior_of_separate_classes(method, scenario, prior):
    data = synthetic(seed=0, rows=2000, positive_share=0.4, separation=12.0)
    estimate = estimate_prior(data.X, np.arange(2000) < 400, method, scenario=scenario)
    assert estimate == pytest.approx(prior, abs=0.06)


def test_tices_bound_and_dedpuls_fixed_point_by_hand():
    assert lower_bounds(np.array(60), np.array(100), c=0.5, delta=0.2) == pytest.approx(0.6 - 0.1)
    assert fixed_point(np.repeat([4.0, 0.0], [1, 3])) == 0.25
