import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from pu_bench import fit_table
from pu_bench.correction.shares import IntervalEstimate
from pu_bench.errors import NoSignalWarning
from pu_bench.tables.estimates import positives_in_top
from pu_bench.tables.model import load_model

QUICK = {"method": "weighted_logistic", "log": False, "progress": False}


def sample(rng, y, gap=1.5, columns=4):
    points = rng.normal(size=(len(y), columns)) + gap * y[:, None] * (np.arange(columns) < 4)
    return pd.DataFrame(points).add_prefix("x")


def holds(interval, value):
    return interval[0] <= value <= interval[1]


def test_the_top_of_a_list_by_hand():
    # Odds of 1 and 1/4 add up to 35. Doubled, they are chances of 2/3 and 1/3, and add up to 50.
    chances = np.repeat([0.5, 0.2], 50)
    (top,) = positives_in_top(chances, IntervalEstimate(35, 35, 50), [50])
    # Given the total, the variance of the first half is a·b/(a + b) of the two halves' own.
    low, high = 25 - 1.96 * (12.5 * 8 / 20.5) ** 0.5, 100 / 3 + 1.96 * (50 / 9) ** 0.5
    assert top == pytest.approx((25, low, high), abs=0.01)


def test_the_counts_hold_the_truth():
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.3
    s = rng.random(2000) < np.where(y, 0.5, 0.03)
    found = fit_table(sample(rng, y).assign(mark=s), "mark", **QUICK)
    summary, listed = found.summary, y[found.candidates.index]
    assert holds(summary["hidden_positives_interval"], listed.sum())
    assert np.ptp(summary["hidden_positives_interval"]) < listed.sum()
    assert list(summary["positives_in_top"]) == ["50", "200", "1000"]
    for size, count in summary["positives_in_top"].items():
        assert holds(count["interval"], listed[: int(size)].sum())


def test_where_no_rows_are_purely_positive_the_range_reaches_down_to_the_truth():
    rng = np.random.default_rng(0)
    x = rng.normal(size=4000)
    y = rng.random(4000) < expit(2 * x - 3)
    frame = pd.DataFrame({"x": x, "mark": y & (rng.random(4000) < 0.5)})
    found = fit_table(frame, "mark", **QUICK)
    assert holds(found.summary["hidden_positives_interval"], (y & ~frame["mark"]).sum())
    assert "overlap this much" in repr(found)


def test_known_negatives_are_no_candidates_and_sharpen_the_ranking(tmp_path):
    rng = np.random.default_rng(0)
    y = rng.random(2000) < 0.4
    label = np.where(y, np.where(rng.random(2000) < 0.12, "yes", "?"), "?")
    label = np.where(~y & (rng.random(2000) < 0.4), "no", label)
    frame, unknown = sample(rng, y, 1.0, 40).assign(label=label), label == "?"
    found = fit_table(frame, "label", positive="yes", negative="no", **QUICK)
    plain = fit_table(frame.replace({"no": "?"}), "label", positive="yes", **QUICK)
    assert set(found.candidates["label"]) == {"?"}
    assert "no" not in label[found.to_check.index]
    assert holds(found.summary["prior_interval"], y.mean())
    assert found.scores["pu_probability"].mean() == pytest.approx(y.mean(), abs=0.07)
    with_them, without = (
        roc_auc_score(y[unknown], each.scores["pu_probability"][unknown]) for each in (found, plain)
    )
    assert with_them > without + 0.01
    found.save(tmp_path)
    assert len(load_model(tmp_path).estimator.models) == 2
    fresh = rng.random(500) < 0.4
    assert (found.predict(sample(rng, fresh, 1.0, 40))["pu_prediction"] == fresh).mean() > 0.75


def test_to_tell_marks_from_known_negatives_is_no_signal():
    rng = np.random.default_rng(0)
    label = rng.choice(["yes", "?", "no"], 900, p=[0.15, 0.45, 0.4])
    frame = sample(rng, label == "no").assign(label=label)
    with pytest.warns(NoSignalWarning):
        fit_table(frame, "label", positive="yes", negative="no", **QUICK)


def test_an_earlier_fits_own_columns_are_not_learnt_from():
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.4
    first = fit_table(sample(rng, y).assign(mark=y & (rng.random(400) < 0.5)), "mark", **QUICK)
    assert fit_table(first.scores, "mark", **QUICK).summary == first.summary


@pytest.mark.parametrize("prior", [None, 0.2])
def test_under_case_control_the_background_is_the_population(prior, tmp_path):
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.2
    background, presence = sample(rng, y), sample(rng, np.ones(700, bool))
    found = fit_table(background, positives=presence, scenario="case_control", prior=prior, **QUICK)
    assert found.summary["prior"] == pytest.approx(0.2, abs=0.04)
    assert found.summary["hidden_positives"] == pytest.approx(y.sum(), rel=0.2)
    assert found.predict(background)["pu_probability"].mean() == pytest.approx(0.2, abs=0.04)
    assert (len(found.scores), len(found.candidates), found.cautions) == (2200, 1500, [])
    assert found.scores["x0"].tolist() == [*background["x0"], *presence["x0"]]
