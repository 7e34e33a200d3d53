from functools import partial

import numpy as np
import pytest

from pu_bench.data.datasets import synthetic
from pu_bench.data.noise import contaminate, hide, matched, observed
from pu_bench.data.samples import Labeling, draw_sample
from pu_bench.errors import InputError

Y = np.arange(500) % 5 < 2  # 200 positives and 300 negatives


def sample(noise, rate, scenario="single_set", seed=0, frequency=0.5, y=Y):
    return draw_sample(y, Labeling(frequency), scenario, partial(noise, rate=rate), seed)


@pytest.mark.parametrize(("noise", "labelled", "wrong"), [(contaminate, 50, 20), (hide, 30, 0)])
def test_case_control_keeps_the_unlabelled_half_a_fair_sample(noise, labelled, wrong):
    drawn = sample(noise, 0.4, "case_control")
    truth = Y[drawn.rows]
    assert (drawn.s.sum(), (drawn.s & ~truth).sum()) == (labelled, wrong)
    assert ((~drawn.s).sum(), truth[~drawn.s].mean()) == (250, 0.4)


def test_impossible_samples_are_refused():
    with pytest.raises(InputError, match="needs 54 negatives to mislabel, but there are 10"):
        sample(contaminate, 0.6, frequency=1, y=np.arange(100) < 90)
    with pytest.raises(InputError, match=r"leaves no row labelled"):
        sample(hide, 1.0)
    with pytest.raises(InputError, match=r"labeling\.frequency"):
        sample(hide, 0, frequency=0.001)


def test_biased_labelling_prefers_obvious_positives(cells):
    from pu_bench.experiments.running.execution import Split

    fair, biased = cells("labeling.bias=0,2")
    split = Split(fair, synthetic(seed=0))
    one, other = (split.features[0][split.sample(cell).s] for cell in (fair, biased))
    assert (len(one), other.mean() > one.mean() + 0.25) == (len(other), True)


def test_each_labelling_favours_its_own_positives(cells):
    from pu_bench.experiments.running.execution import Split

    found = cells("labeling=random,obvious,hard,feature")
    split = Split(found[0], synthetic(seed=0))
    fair, obvious, hard, feature = (
        split.features[0][split.sample(c).s].mean(axis=0) for c in found
    )
    assert (obvious > fair + 0.2).all()
    assert (hard < fair - 0.03).all()
    assert (feature[0] > fair[0] + 0.1, abs(feature[1] - fair[1]) < 0.1) == (True, True)


def test_labels_are_drawn_in_proportion_to_their_chances():
    labeling = Labeling(count=1, chances=lambda: np.array([3, 1, 0, 9]))
    y, noise = np.array([True, True, True, False]), partial(hide, rate=0)
    drawn = [draw_sample(y, labeling, "single_set", noise, seed).s for seed in range(1000)]
    assert np.mean(drawn, axis=0) == pytest.approx([0.75, 0.25, 0, 0], abs=0.04)


THEIRS = np.arange(500) % 5 % 3 == 0  # 100 positives and 100 negatives are called positive


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
def test_real_errors_and_their_uniform_match(scenario):
    real, uniform = (
        draw_sample(Y, Labeling(), scenario, noise, seed=0, own_labels=THEIRS)
        for noise in (observed, matched)
    )
    assert THEIRS[real.rows[real.s]].all()
    assert not THEIRS[uniform.rows[uniform.s]].all()
    assert (
        real.s.sum()
        == uniform.s.sum()
        == pytest.approx(100 if scenario == "single_set" else 50, abs=5)
    )
    assert real.noise_rate == uniform.noise_rate == np.mean(~Y[real.rows[real.s]])
    assert real.noise_rate == pytest.approx(0.5, abs=0.15)


def test_real_errors_follow_the_labelling():
    early = Labeling(count=40, chances=lambda y: np.arange(len(y)) < 250)
    s = draw_sample(Y, early, "single_set", observed, seed=0, own_labels=THEIRS).s
    assert (s.sum(), s[250:].any(), THEIRS[s].all(), Y[s].all()) == (40, False, True, False)


def test_real_errors_need_the_datas_own_labels_and_no_rate():
    with pytest.raises(InputError, match=r"dataset\.observed="):
        draw_sample(Y, Labeling(), "single_set", observed, seed=0)
    with pytest.raises(InputError, match="the data decides it"):
        draw_sample(
            Y, Labeling(), "single_set", partial(observed, rate=0.2), seed=0, own_labels=THEIRS
        )
