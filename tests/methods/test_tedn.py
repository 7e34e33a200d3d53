import numpy as np
import pytest

from pu_bench.methods import tedn


def test_tedn_by_hand(row, batch):
    kept = tedn.without_top(np.array([9.0, 3, 1, 2, 0]), np.arange(5) > 0, share=0.25)
    assert kept.tolist() == [False, False, True, True, True]
    risk = tedn.Discarding().batch_loss(batch(negative=row(0, 0, 0, 1, 1)))[1]
    assert risk.item() == pytest.approx(-0.4 * np.log(0.4) / 2 - 0.6 * np.log(0.8 * 0.9) / 2)
