import torch

from pu_bench.training.stopping import EarlyStopping


def test_each_run_keeps_its_best_epoch_and_stays_stopped():
    stopping = EarlyStopping({"w": torch.zeros(2, 1)}, patience=2)
    risks = [(3, 5), (4, 4), (4, 3), (1, 4), (0, 4)]
    ended = [
        stopping.update({"w": torch.full((2, 1), epoch + 1.0)}, torch.tensor(risk))
        for epoch, risk in enumerate(risks)
    ]
    assert ended == [False] * 4 + [True]
    assert (stopping.weights["w"].tolist(), stopping.epochs.tolist()) == ([[1], [3]], [3, 5])
