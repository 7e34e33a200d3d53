import pytest
import torch

from pu_bench.training.objectives import Batch, Team


@pytest.fixture
def row():
    """Builds one run's values, of shape (1, n)."""
    return lambda *values: torch.tensor([values], dtype=torch.float64)


@pytest.fixture
def batch(row):
    """Builds a batch in which f is 0.8 and 0.5 on P, and 0.6, 0.2 and 0.1 on U. π = 0.4."""

    def build(**more):
        labelled = row(1, 1, 0, 0, 0)
        data = {"labelled": labelled, "population": 1 - labelled, "prior": row(0.4)[0]} | more
        scores = torch.logit(row(0.8, 0.5, 0.6, 0.2, 0.1))
        return Batch(Team(None, {}, slice(0, 1), data, None), None, torch.arange(5), scores, 0.0)

    return build
