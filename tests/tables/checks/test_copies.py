import numpy as np
import pandas as pd
import pytest

from pu_bench.tables.checks.copies import repeated_marks


@pytest.mark.parametrize("share", [1, 0.5])
def test_marks_stacked_on_a_table_that_holds_them_are_counted(draw, weigh, share):
    values, _, s = draw(rows=600)
    repeats = values[s][: int(share * s.sum())]
    stacked, marks = pd.concat([values, repeats]), np.r_[s, np.zeros(len(repeats), bool)]
    [caution] = repeated_marks(weigh(stacked, marks))
    assert caution.text.startswith(f"{len(repeats)} of the {s.sum()} marks")
    assert "positives=" in caution.text
    assert not repeated_marks(weigh(stacked, marks, scenario="case_control"))


@pytest.mark.parametrize("step", [4, 1, 0.5])
def test_equal_rows_that_are_just_common_are_no_fault(draw, weigh, step):
    values, _, s = draw()
    assert not repeated_marks(weigh((values / step).round(), s))


def test_positives_may_repeat_more_than_negatives(draw, weigh, rng):
    values, y, _ = draw(rows=600)
    rows = np.repeat(np.arange(600), 1 + 3 * y)
    assert not repeated_marks(weigh(values.iloc[rows], y[rows] & (rng.random(len(rows)) < 0.2)))
