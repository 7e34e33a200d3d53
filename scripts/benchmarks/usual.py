"""What the speed benchmarks share: the paper's data, and a run written as most PU code writes it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from pu_bench.data import datasets
from pu_bench.data.preprocessing import Preprocess
from pu_bench.data.samples import Labeling, draw_sample
from pu_bench.data.splitting import preprocess, split_rows
from pu_bench.plugins import Plugin
from pu_bench.seeds import stream
from pu_bench.training.losses import find_loss
from pu_bench.training.risks import RiskName

METHODS: dict[str, tuple[str, RiskName]] = {
    "upu": ("logistic", "unbiased"),
    "nnpu": ("logistic", "kiryo"),
    "ramp": ("ramp", "non_negative"),
    "trunc_logistic": ("trunc_logistic", "non_negative"),
}
RATES = (0.0, 0.2, 0.4, 0.6)
# The loader, its preprocessing, the batch size and BBE's C.
DATA: dict[str, tuple[Callable[[int], datasets.Dataset], Preprocess, int, float]] = {
    "synthetic": (lambda seed: datasets.synthetic(seed=seed), "standardize", 64, 1.0),
    "heart": (lambda _: datasets.heart(), "standardize", 32, 0.05),
    "mnist": (lambda _: datasets.mnist(positive=[0]), "center_pixels", 256, 0.003),
}
MOST_GAP = 0.03  # the two sides draw other weights and batches, so they agree only on average


@dataclass(frozen=True)
class Problem:
    X: np.ndarray
    X_test: np.ndarray
    y: np.ndarray
    y_test: np.ndarray
    batch_size: int
    C: float
    seed: int

    @classmethod
    def of(cls, name: str, seed: int) -> "Problem":
        load, kind, batch_size, C = DATA[name]
        data = load(seed)
        train, test = split_rows(data.y, 0.3, stream(seed, "split"))
        X, X_test = preprocess(data.X[train], data.X[test], kind)
        return cls(X, X_test, data.y[train], data.y[test], batch_size, C, seed)

    def labels(self, noise: Plugin, rate: float) -> np.ndarray:
        sample = draw_sample(self.y, Labeling(), "single_set", partial(noise, rate=rate), self.seed)
        return sample.s.astype(int)

    def network(self) -> nn.Module:
        return nn.Sequential(nn.Linear(self.X.shape[1], 64), nn.ReLU(), nn.Linear(64, 1))

    def scores(self, net: nn.Module) -> np.ndarray:
        return np.asarray(net.cpu()(torch.tensor(self.X_test))[:, 0].detach().numpy())


def usual_loop(
    problem: Problem,
    s: np.ndarray,
    method: str,
    prior: float,
    device: str = "cpu",
    log: Callable[[int, float], object] = lambda epoch, risk: None,
) -> nn.Module:
    loss, risk = find_loss(METHODS[method][0], tau=2.0), METHODS[method][1]
    net = problem.network().to(device)
    optimizer = torch.optim.SGD(net.parameters(), 0.01, 0.9, weight_decay=1e-4)
    rows = TensorDataset(torch.tensor(problem.X), torch.tensor(s))
    loader = DataLoader(rows, problem.batch_size, shuffle=True)
    for epoch in range(10):
        total = 0.0
        for x, marked in loader:
            scores, marked = net(x.to(device))[:, 0], marked.to(device)
            weight = prior * marked / marked.sum().clamp(min=1)
            positive = (weight * loss(scores)).sum()
            as_negative = loss(-scores)
            negative = as_negative.mean() - (weight * as_negative).sum()
            if risk == "unbiased" or negative >= 0:
                objective = positive + negative
            else:
                objective = -negative if risk == "kiryo" else positive
            optimizer.zero_grad()
            objective.backward()
            optimizer.step()
            total += objective.item()
        log(epoch, total / len(loader))
    return net


def report(name: str, ours: float, theirs: float, accuracies: tuple[float, float]) -> None:
    print(
        f"{name:<24} ours {ours:6.2f} s, theirs {theirs:6.2f} s: {theirs / ours:4.1f} times faster; "
        f"accuracy {accuracies[0]:.1%} and {accuracies[1]:.1%}"
    )
    if abs(accuracies[0] - accuracies[1]) > MOST_GAP:
        raise SystemExit("the two sides do not reach the same accuracy")
