import pandas as pd
import pytest

from pu_bench.report.statistics import paired_difference


def test_a_paired_difference_by_hand():
    first = pd.DataFrame({"seed": [0, 1, 2, 3], "test/f1": [0.51, 0.72, 0.93, 0.1]})
    second = pd.DataFrame({"seed": [2, 1, 0], "test/f1": [0.9, 0.7, 0.5]})
    gap = paired_difference(first, second, metric="f1")
    half = 4.3027 / 3**0.5
    assert (gap.mean, gap.low, gap.high, gap.n) == pytest.approx(
        (2, 2 - half, 2 + half, 3), abs=1e-3
    )
