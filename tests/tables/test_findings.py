"""What `fit` claims with no answers."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import pu_bench
from pu_bench import fit_table
from pu_bench.errors import InputError, NoSignalWarning, TableWarning

QUICK = {"method": "weighted_logistic", "log": False, "progress": False}


def sample(rng, y, gap=1.5, columns=4):
    points = rng.normal(size=(len(y), columns)) + gap * y[:, None] * (np.arange(columns) < 4)
    return pd.DataFrame(points).add_prefix("x")


def holds(interval, value):
    return interval[0] <= value <= interval[1]


@pytest.fixture(scope="module")
def weak():
    """Random, correct marks and weak columns, so that no part of the list is pure."""
    rng = np.random.default_rng(0)
    y = rng.random(3000) < 0.25
    return sample(rng, y, gap=0.6).assign(mark=y & (rng.random(3000) < 0.5)), y


def test_a_finished_screen_gets_a_bound_and_no_count(tmp_path):
    rng = np.random.default_rng(0)
    on_topic = rng.random(2000) < 0.2
    frame = sample(rng, on_topic).assign(mark=on_topic & (rng.random(2000) < 0.25))
    found = fit_table(frame, "mark", **QUICK)
    given = {name for name, figure in found.summary.items() if figure is not None}
    assert not [name for name in given if name.endswith("interval")]
    assert given.isdisjoint(["hidden_positives", "prior", "noise_rate", "positives_in_top"])
    assert (given > {"hidden_positives_at_most", "prior_at_most"}, found.summary["trust"]) == (
        True,
        "limited",
    )
    assert "If the marks are a random sample" in found.findings[1]
    assert found.candidates["pu_hidden_positive"].isna().all()
    assert found.doubtful_marks["pu_wrong_mark"].isna().all()
    found.save(tmp_path)
    page = (tmp_path / "report.html").read_text()
    assert "%" not in page[page.index("<h2>The first candidates") : page.index("<h2>How far")]


def test_the_bound_holds_though_no_rows_are_purely_positive(weak):
    frame, y = weak
    summary = fit_table(frame, "mark", **QUICK).summary
    assert (
        (y & ~frame["mark"]).sum() <= summary["hidden_positives_at_most"] < (~frame["mark"]).sum()
    )
    assert y.mean() <= summary["prior_at_most"]


def test_marks_that_come_in_groups_loosen_the_bound():
    rng = np.random.default_rng(0)
    y = rng.random(400) < 0.4
    frame = sample(rng, y, gap=3).assign(mark=y & (rng.random(400) < 0.5))
    once, often = (
        fit_table(rows, "mark", **QUICK).summary["prior_at_most"]
        for rows in (frame, pd.concat([frame] * 8))
    )
    assert often == pytest.approx(once, abs=0.015)


def test_a_true_prior_allows_for_an_impure_top_and_leaves_the_verdict(weak):
    frame, y = weak
    found = fit_table(frame, "mark", prior=y.mean(), **QUICK)
    summary, listed = found.summary, y[found.candidates.index]
    assert (summary["basis"], summary["trust"], found.cautions) == ("assumed prior", "limited", [])
    assert (summary["hidden_positives"], "Assuming your prior=" in found.findings[1]) == (
        listed.sum(),
        True,
    )
    for size, count in summary["positives_in_top"].items():
        assert holds(count["interval"], listed[: int(size)].sum())
    assert summary["positives_in_top"]["200"]["expected"] < 150


@pytest.mark.parametrize("prior", [0.02, 0.6])
def test_a_prior_that_the_marks_or_the_answers_contradict_is_named(prior):
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.25
    frame = sample(rng, y).assign(mark=y & (rng.random(1500) < 0.5))
    with pytest.warns(TableWarning, match="The data contradicts prior="):
        found = fit_table(frame, "mark", prior=prior, **QUICK)
    assert found.summary["positives_in_top"] is None
    sheet = found.to_check.assign(pu_is_positive=y[found.to_check.index])
    with pytest.warns(TableWarning, match="Your answers contradict prior="):
        found = fit_table(frame, "mark", prior=prior, checked=sheet, **QUICK)
    assert holds(found.summary["prior_interval"], y.mean())


def test_marks_from_a_rule_on_the_only_column_are_no_leak():
    x = np.random.default_rng(0).normal(size=600)
    with pytest.warns(TableWarning, match="a rule on it") as caught:
        found = fit_table(pd.DataFrame({"x": x, "mark": x > 1}), "mark", **QUICK)
    assert "ignore" not in str(caught[0].message)
    assert (found.summary["trust"], found.summary["hidden_positives_at_most"]) == ("limited", None)


def test_answers_give_a_ranking_where_the_marks_have_no_signal():
    rng = np.random.default_rng(0)
    y = rng.random(1000) < 0.3
    frame = sample(rng, y).assign(mark=rng.random(1000) < 0.1)
    with pytest.warns(NoSignalWarning):
        sheet = fit_table(frame, "mark", **QUICK).to_check
    found = fit_table(frame, "mark", checked=sheet.assign(pu_is_positive=y[sheet.index]), **QUICK)
    assert y[found.candidates.query("pu_answer == ''").index[:100]].mean() > 0.9


def test_weights_decide_what_is_learnt():
    rng = np.random.default_rng(0)
    frame, is_first = (
        pd.DataFrame(rng.normal(size=(1000, 2)), columns=["a", "b"]),
        np.arange(1000) < 500,
    )
    y = np.where(is_first, frame["a"], frame["b"]) > 0.5
    frame["mark"] = y & (rng.random(1000) < 0.5)
    for heavy, name in ((is_first, "a"), (~is_first, "b")):
        found = fit_table(frame.assign(w=0.01 + heavy), "mark", weight="w", **QUICK)
        assert found.scores["pu_probability"].corr(frame[name], "spearman") > 0.95
    with pytest.raises(InputError, match="such as data row 501"):
        fit_table(frame.assign(w=np.where(is_first, 1, np.nan)), "mark", weight="w", **QUICK)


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
    assert found.summary["prior_at_most"] > y.mean()
    assert found.scores["pu_probability"].mean() == pytest.approx(y.mean(), abs=0.07)
    with_them, without = (
        roc_auc_score(y[unknown], each.scores["pu_probability"][unknown]) for each in (found, plain)
    )
    assert with_them > without + 0.01
    found.save(tmp_path)
    assert len(pu_bench.load(tmp_path).estimator.models) == 2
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
    assert y.mean() < found.summary["prior_at_most"] < 0.3
    assert found.predict(background)["pu_probability"].mean() == pytest.approx(0.2, abs=0.04)
    assert (len(found.scores), len(found.candidates), found.cautions) == (2200, 1500, [])
    assert found.scores["x0"].tolist() == [*background["x0"], *presence["x0"]]
    sheet = found.to_check
    sheet["pu_is_positive"] = np.r_[y, np.ones(700, bool)][sheet["pu_row"] - 1]
    found = fit_table(
        background, positives=presence, scenario="case_control", checked=sheet, **QUICK
    )
    assert holds(found.summary["prior_interval"], y.mean())
    assert found.predict(background)["pu_probability"].mean() == pytest.approx(0.2, abs=0.04)
