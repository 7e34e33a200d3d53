import pytest
from scipy.special import expit

from pu_bench.tables.checks.uneven import uneven_marks


@pytest.mark.parametrize(("slope", "side"), [(1.5, "high"), (-1.5, "low")])
def test_a_chance_of_a_mark_that_grows_with_a_column_is_named(draw, weigh, rng, slope, side):
    values, y, _ = draw(rows=2500)
    size = rng.normal(size=2500)
    s = y & (rng.random(2500) < 0.8 * expit(slope * size))
    [caution] = uneven_marks(weigh(values.assign(size=size), s))
    assert f"where 'size' is {side}" in caution.text


@pytest.mark.parametrize("rule", ["a > 0 and b > 0", "a + b + c > 1", "a > 0.5 or b > 1"])
def test_columns_that_together_decide_the_class_are_no_fault(draw, weigh, rng, rule):
    values = draw(rows=2500, gap=0)[0]
    assert not uneven_marks(weigh(values, values.eval(rule) & (rng.random(2500) < 0.5)))
