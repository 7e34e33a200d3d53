import numpy as np
import pandas as pd
import pytest

from pu_bench.tables.checks.leaks import leaks

WRITTEN = {
    "word": lambda holds, rng: pd.Categorical(np.where(holds, "yes", "no")),
    "number": lambda holds, rng: np.where(holds, -1.0, -2.0),
    "count": lambda holds, rng: holds * rng.integers(1, 9, len(holds)).astype(float),
    "filled": lambda holds, rng: np.where(holds, rng.normal(size=len(holds)), np.nan),
    "empty": lambda holds, rng: np.where(holds, np.nan, rng.normal(size=len(holds))),
    "text": lambda holds, rng: np.where(holds, rng.choice(["was seen", "a call"], len(holds)), ""),
    "date": lambda holds, rng: pd.Series(
        pd.to_datetime(rng.integers(900, size=len(holds)), unit="D", utc=True)
    ).where(holds),
}


@pytest.mark.parametrize("written", WRITTEN)
def test_one_warning_names_the_columns_that_follow_the_mark(draw, weigh, rng, written):
    values, _, s = draw()
    for name in ("first", "second"):
        values[name] = WRITTEN[written](s | (rng.random(len(s)) < 0.35), rng)
    [caution] = leaks(weigh(values, s))
    assert caution.kind == "leak"
    assert "columns 'first', 'second' may" in caution.text


@pytest.mark.parametrize("gap", [0, 2.5])
@pytest.mark.parametrize("follows_mark", [False, True])
def test_columns_that_all_positives_share_are_no_leak(draw, weigh, rng, gap, follows_mark):
    values, y, s = draw(gap=gap)
    for name in ("first", "second"):
        values[name] = 1.0 * ((s if follows_mark else y) | (rng.random(len(s)) < 0.35))
    assert len(leaks(weigh(values, s))) == follows_mark


def test_one_of_two_conditions_for_being_positive_is_no_leak(draw, weigh, rng):
    values, _, s = draw(prior=0.5)
    adult = rng.random(len(s)) < 0.5
    assert not leaks(weigh(values.assign(adult=1.0 * adult), s & adult))


@pytest.mark.parametrize("follows_mark", [False, True])
def test_a_column_that_only_some_marks_fill_is_a_leak(draw, weigh, rng, follows_mark):
    values, y, s = draw()
    values["paid"] = WRITTEN["filled"]((s if follows_mark else y) & (rng.random(len(s)) < 0.3), rng)
    named = ["'paid' is empty for 100% of the unmarked" in c.text for c in leaks(weigh(values, s))]
    assert named == [True] * follows_mark


def test_a_giveaway_is_named_once(draw, weigh):
    values, _, s = draw(rows=400)
    [caution] = leaks(weigh(values.assign(client=1.0 * s), s, leaking=["client"]))
    assert "'client' alone gives the label away" in caution.text
