import pytest

from pu_bench.methods import dist_pu


def test_dist_pu_by_hand(batch):
    assert dist_pu.distribution_loss(batch()).item() == pytest.approx(0.8 * 0.35 + 0.1)
