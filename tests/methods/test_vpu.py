import numpy as np
import pytest

from pu_bench.methods import vpu


def test_vpu_by_hand(batch):
    assert vpu.variational_loss(batch()).item() == pytest.approx(np.log(0.3) - np.log(0.4) / 2)
