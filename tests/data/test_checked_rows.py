import numpy as np
import pandas as pd
import pytest

from pu_bench.data.checked import read_checked, rows_to_check
from pu_bench.errors import InputError

S = np.arange(100) < 20


@pytest.mark.parametrize(
    ("n", "labelled", "total"), [(10, 5, 10), (5, 3, 5), (60, 20, 60), (500, 20, 100)]
)
def test_half_are_labelled_while_those_last(n, labelled, total):
    rows = rows_to_check(S, n)
    assert (S[rows].sum(), len(set(rows)), len(rows)) == (labelled, total, total)


def test_more_rows_include_the_fewer_and_their_order_hides_their_kind():
    few, many = rows_to_check(S, 10), rows_to_check(S, 40)
    assert set(few) < set(many)
    assert set(few) != set(rows_to_check(S, 10, random_state=1))
    assert 10 < np.count_nonzero(np.diff(S[many])) < 30


@pytest.mark.parametrize(
    "checked",
    [
        [1, 0, None],
        [True, np.False_, pd.NA],
        np.array([1, 0, np.nan], np.float32),
        np.ma.array([1, 0, 0], mask=[0, 0, 1]),
        pd.Series([True, False, None], [7, 8, 9], "boolean"),
        pd.Series([1, 0, None], dtype="Int64"),
    ],
)
def test_the_usual_codings_are_read(checked):
    np.testing.assert_array_equal(read_checked(checked, 3), [1, 0, np.nan])


def test_no_answers_are_none():
    assert read_checked(None, 2) is read_checked([None, np.nan], 2) is None


@pytest.mark.parametrize(
    "checked", [[1, -1], [0.5, 1], ["1", "0"], [np.inf, 0], [1], [[1], [0]], 1]
)
def test_anything_else_is_refused(checked):
    with pytest.raises(InputError, match="checked"):
        read_checked(checked, 2)


def test_no_rows_cannot_be_drawn():
    with pytest.raises(InputError, match="n=0"):
        rows_to_check(S, 0)
