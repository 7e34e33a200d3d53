"""torch's fused updates, called directly. Its optimizer classes import the compiler, which takes
seconds, and spend longer on a step than a small network does.

The fused kernels read memory in order, whatever the strides, so every tensor must be contiguous.
"""

from typing import Any, Literal

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd

Optimizer = Literal["sgd", "adam"]


class SGD:
    """Stochastic gradient descent with momentum. Calling it takes one step."""

    def __init__(self, weights: list[Tensor], momentum: float, weight_decay: float) -> None:
        self.weights = [w.detach() for w in weights]
        self.velocities: list[Any] = [
            torch.zeros_like(w) if momentum else None for w in self.weights
        ]
        self.settings: dict[str, Any] = {"momentum": momentum, "weight_decay": weight_decay}
        self.settings |= {"fused": True, "dampening": 0, "nesterov": False, "maximize": False}

    def __call__(self, gradients: list[Tensor], lr: float) -> None:
        sgd(self.weights, gradients, self.velocities, lr=lr, **self.settings)

    def keep(self, runs: int) -> None:
        self.weights = [w[:runs] for w in self.weights]
        self.velocities = [v if v is None else v[:runs] for v in self.velocities]


class Adam:
    """Adam, whose β₁ is `momentum`. Calling it takes one step."""

    def __init__(self, weights: list[Tensor], momentum: float, weight_decay: float) -> None:
        self.weights = [w.detach() for w in weights]
        self.means, self.squares = ([torch.zeros_like(w) for w in self.weights] for _ in range(2))
        self.steps = [torch.zeros((), device=w.device) for w in weights]
        self.settings: dict[str, Any] = {"beta1": momentum, "weight_decay": weight_decay}
        self.settings |= {"beta2": 0.999, "eps": 1e-8}
        self.settings |= {"fused": True, "amsgrad": False, "maximize": False}

    def __call__(self, gradients: list[Tensor], lr: float) -> None:
        state: Any = (self.means, self.squares, [], self.steps)
        adam(self.weights, gradients, *state, lr=lr, **self.settings)

    def keep(self, runs: int) -> None:
        state = self.weights, self.means, self.squares
        self.weights, self.means, self.squares = ([t[:runs] for t in part] for part in state)


OPTIMIZERS: dict[str, type[SGD | Adam]] = {"sgd": SGD, "adam": Adam}
