import numpy as np
import pytest
import torch

from pu_bench.training import losses
from pu_bench.training.losses import find_loss, gce, savage

MARGINS = [-3.0, -1.0, -0.5, 0.0, 0.5, 1.0, 3.0]


BY_HAND = {
    "logistic": [3.0486, 1.3133, 0.9741, 0.6931, 0.4741, 0.3133, 0.0486],
    "trunc_logistic": [2.0, 1.3133, 0.9741, 0.6931, 0.4741, 0.3133, 0.0486],
    "sigmoid": [0.9526, 0.7311, 0.6225, 0.5, 0.3775, 0.2689, 0.0474],
    "savage": [0.9074, 0.5344, 0.3875, 0.25, 0.1425, 0.0723, 0.0022],
    "gce": [1.2595, 0.8588, 0.7062, 0.5492, 0.4034, 0.2813, 0.0478],
    "ramp": [1, 1, 0.75, 0.5, 0.25, 0, 0],
    "ramp_printed": [1, 1, 1.5, 1, 0.5, 0, 0],
}


LOG_3 = float(np.log(3))


@pytest.mark.parametrize("name", losses.LOSSES)
def test_loss_by_hand(name):
    values = find_loss(name, tau=2.0)(torch.tensor(MARGINS))
    assert values.tolist() == pytest.approx(BY_HAND[name], abs=1e-4)


def test_tau_is_the_cap():
    assert find_loss("trunc_logistic", 1.25)(torch.tensor([-50.0])).item() == 1.25


def test_the_losses_by_hand():
    z = torch.tensor([0, LOG_3, -100])
    assert savage(z).tolist() == pytest.approx([1 / 4, 1 / 16, 1])
    assert gce(z).tolist() == pytest.approx([(1 - p**0.7) / 0.7 for p in (0.5, 0.75, 0)])
