import numpy as np
import pytest

from pu_bench.correction.rates import NoiseEstimate
from pu_bench.tables.checks.few_marks import few_marks


@pytest.mark.parametrize(
    ("marks", "high", "warns"),
    [(15, 0.06, True), (45, 0.06, False), (45, 0.2, True), (90, 0.2, False)],
)
def test_marks_are_too_few_by_their_count_or_by_a_vague_estimate(draw, weigh, marks, high, warns):
    estimate = NoiseEstimate(0.05, (0.04, high), 0, (0, 0.1), estimable=True)
    found = few_marks(weigh(draw(rows=500)[0], np.arange(500) < marks, estimate=estimate))
    assert [f"only {marks} marks" in caution.text for caution in found] == [True] * warns


def test_a_group_counts_once_unless_it_is_large_and_mixed(draw, weigh):
    values, rows = draw()[0], np.arange(1500)
    [caution] = few_marks(weigh(values, rows < 120, groups=rows // 10, estimate=None))
    assert "120 marks come from only 12 groups" in caution.text
    assert not few_marks(weigh(values, rows < 120, groups=rows % 12, estimate=None))
