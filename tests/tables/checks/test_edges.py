import pytest

from pu_bench.correction.rates import NoiseEstimate
from pu_bench.tables.checks.edges import at_the_edge


def test_marks_on_one_kind_of_positive_warn_that_others_are_not_counted(draw, weigh, rng):
    values, y, _ = draw(gap=0)
    first = rng.random(len(y)) < 0.4
    values["a"] += 7 * (y & first)
    values["b"] += 7 * (y & ~first)
    [caution] = at_the_edge(weigh(values, y & first & (rng.random(len(y)) < 0.95)))
    assert caution.kind == "all_marked"
    assert "already marked" in caution.text
    assert not at_the_edge(weigh(values, y & (rng.random(len(y)) < 0.6)))


@pytest.mark.parametrize(("marked", "warns"), [(0.88, False), (1, True)])
def test_a_background_needs_only_some_rows_like_the_marks(draw, weigh, marked, warns):
    values, _, s = draw(gap=4, marked=marked)
    found = at_the_edge(weigh(values, s, scenario="case_control"))
    assert ["background" in caution.text for caution in found] == [True] * warns


@pytest.mark.parametrize(
    ("prior", "wrong", "kinds"),
    [(0.93, 0, ["mostly_positive"]), (0.4, 0.52, ["mostly_wrong"]), (0.4, 0.3, [])],
)
def test_rates_near_their_limits_warn(draw, weigh, prior, wrong, kinds):
    values, _, s = draw(rows=400)
    estimate = NoiseEstimate(prior, (0, 1), wrong, (0, 1), estimable=True)
    assert [c.kind for c in at_the_edge(weigh(values, s, estimate=estimate))] == kinds
