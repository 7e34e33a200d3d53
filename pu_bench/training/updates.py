"""One step of every run in a stack, each at its own learning rate and weight decay."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from pu_bench.training.jobs import Recipe
from pu_bench.training.optimizers import OPTIMIZERS
from pu_bench.training.schedules import rate_factor


class Updates:
    """torch's fused optimizers take one rate and one decay for all that they update.

    Where the runs differ, the optimizer is given buffers of zeros in place of the weights, at a
    rate of 1. It leaves each run's direction there, which is then scaled by the run's own rate.
    """

    def __init__(self, weights: list[Tensor], recipes: Sequence[Recipe], steps: int) -> None:
        first, self.recipes, self.steps = recipes[0], recipes, steps
        self.transposed = [not w.is_contiguous() for w in weights]  # as `first_layers.py` may
        self.weights = self._as_stored([w.detach() for w in weights])
        # A run's epochs matter to its rate only under a schedule.
        self.alike = all(
            (r.lr, r.weight_decay, r.schedule) == (first.lr, first.weight_decay, first.schedule)
            and (r.schedule == "constant" or r.epochs == first.epochs)
            for r in recipes
        )
        self.directions = [] if self.alike else [torch.zeros_like(w) for w in self.weights]
        updated, decay = (self.weights, first.weight_decay) if self.alike else (self.directions, 0)
        self.optimizer = OPTIMIZERS[first.optimizer](updated, first.momentum, decay)
        self.decays = self.weights[0].new_tensor([r.weight_decay for r in recipes])

    def rates(self, epoch: int) -> list[float] | Tensor:
        """The learning rate at each step of an epoch: one number, or one for each run."""
        steps = range(epoch * self.steps, (epoch + 1) * self.steps)
        factors = {
            (schedule, epochs): np.array(
                [rate_factor(schedule, step / (epochs * self.steps)) for step in steps]
            )
            for schedule, epochs in {(r.schedule, r.epochs) for r in self.recipes}
        }
        rates = np.stack([r.lr * factors[r.schedule, r.epochs] for r in self.recipes], axis=1)
        return rates[:, 0].tolist() if self.alike else self.decays.new_tensor(rates)

    def __call__(self, gradients: Sequence[Tensor], rate: float | Tensor) -> None:
        gradients = self._as_stored(gradients)
        if not isinstance(rate, Tensor):
            self.optimizer(gradients, rate)
            return
        pairs = zip(gradients, self.weights, strict=True)
        self.optimizer([g.addcmul(_by_run(self.decays, w), w) for g, w in pairs], 1.0)
        for w, direction in zip(self.weights, self.directions, strict=True):
            w.addcmul_(_by_run(rate, w), direction)
            direction.zero_()

    def _as_stored(self, tensors: Sequence[Tensor]) -> list[Tensor]:
        """The tensors in the order of the weights' memory, which is how the optimizers read them."""
        pairs = zip(tensors, self.transposed, strict=True)
        return [(t.mT if is_transposed else t).contiguous() for t, is_transposed in pairs]

    def keep(self, runs: int) -> None:
        """Go on with the first `runs` alone."""
        self.recipes, self.decays = self.recipes[:runs], self.decays[:runs]
        self.weights = [w[:runs] for w in self.weights]
        self.directions = [direction[:runs] for direction in self.directions]
        self.optimizer.keep(runs)


def _by_run(values: Tensor, weights: Tensor) -> Tensor:
    return values.view(-1, *[1] * (weights.ndim - 1))
