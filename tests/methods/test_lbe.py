import pytest
import torch

from pu_bench.methods import lbe


def test_lbe_by_hand(row):
    target = lbe.posterior(torch.logit(row(0.8, 0.8)), torch.logit(row(0.25, 0.25)), row(0, 1))
    assert target[0].tolist() == pytest.approx([0.8 * 0.75 / (1 - 0.8 * 0.25), 1])
