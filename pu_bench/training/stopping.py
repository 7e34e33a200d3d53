"""Early stopping for runs that train side by side, and stop at different epochs."""

import torch
from torch import Tensor

from pu_bench.training.networks import StackedWeights


class EarlyStopping:
    """Keeps each run's weights from its best epoch. A run ends `patience` epochs after that one."""

    def __init__(self, weights: StackedWeights, patience: int) -> None:
        first = next(iter(weights.values()))
        self.patience = patience
        self.weights = {name: w.detach().clone() for name, w in weights.items()}
        self.lowest = torch.full((len(first),), torch.inf, device=first.device)
        self.waited = torch.zeros_like(self.lowest)
        self.epochs = torch.zeros_like(self.lowest)

    def update(self, weights: StackedWeights, held_out_risk: Tensor) -> bool:
        """Note an epoch's result, and return whether every run has ended."""
        running = self.waited < self.patience
        better = running & (held_out_risk < self.lowest)
        for name, w in weights.items():
            if name not in self.weights:  # an objective may add to its data as it goes
                self.weights[name] = w.clone()
            self.weights[name][better] = w[better]
        self.lowest = torch.where(better, held_out_risk, self.lowest)
        self.waited = torch.where(better, 0, self.waited + 1)
        self.epochs += running
        return bool((self.waited >= self.patience).all())
