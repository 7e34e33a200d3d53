import numpy as np
import pytest
import torch

from pu_bench.training.semi_supervised import consistency_loss, pseudo_label_loss

LOG_3 = float(np.log(3))


def test_the_semi_supervised_terms_by_hand():
    scores = torch.tensor([[-3.0, 1, 4]])  # confident and unlabelled; unsure; labelled
    term = pseudo_label_loss(scores, torch.tensor([[1.0, 1, 0]]))
    assert term.item() == pytest.approx(np.log1p(np.exp(-3)) / 3)
    # Probabilities 3/4 and 1/4 blend to 5/8 and 3/8, and both blends score 1/2.
    term = consistency_loss(torch.tensor([[LOG_3, -LOG_3]]), torch.zeros(1, 2), share=0.75)
    assert term.item() == pytest.approx(1 / 64)
