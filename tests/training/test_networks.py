import numpy as np
import pytest
import torch
from torch import nn

from pu_bench.training.networks import CNN


@pytest.mark.parametrize("colours", [1, 3])
def test_a_stack_of_cnns_matches_torchs_layers(colours):
    rng, network = np.random.default_rng(0), CNN(channels=2, hidden=3)
    runs = [network.initial_weights(colours * 36, rng) for _ in range(2)]
    stack = {name: torch.tensor(np.stack([run[name] for run in runs])) for name in runs[0]}
    images = torch.tensor(rng.normal(size=(5, colours, 6, 6))).float()
    convolutions = [nn.Conv2d(colours, 2, 3, 2, 1), nn.ReLU(), nn.Conv2d(2, 4, 3, 2, 1), nn.ReLU()]
    plain = nn.Sequential(*convolutions, nn.Flatten(), nn.Linear(16, 3), nn.ReLU(), nn.Linear(3, 1))
    for parameter, array in zip(plain.parameters(), runs[1].values(), strict=True):
        parameter.data = torch.tensor(array).reshape(parameter.shape)
    assert torch.allclose(
        network.scores(stack, images.flatten(1))[1], plain(images)[:, 0], atol=1e-5
    )


def test_the_cnn_learns_digits_and_refuses_a_table(cli, store):
    reply = cli("run -m model=cnn dataset=digits,heart prior=known")
    assert "needs dense square images, grey or RGB, and has 13 features" in reply.err
    assert max(run.metrics.get("test/accuracy", 0) for run in store.runs()) > 0.85
