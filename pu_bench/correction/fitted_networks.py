"""The networks that `network.py` has trained. They score rows without torch, which is slow to load."""

from dataclasses import dataclass

import numpy as np
from sklearn.preprocessing import StandardScaler

from pu_bench.arrays import Matrix, Scores, dense


@dataclass(frozen=True)
class Networks:
    """The mean of the folds' networks."""

    scaler: StandardScaler | None
    gain: float
    weights: list[dict[str, np.ndarray]]

    def scores(self, X: Matrix) -> Scores:
        X = self.gain * scaled(X, self.scaler)
        return np.mean([forward(weights, X) for weights in self.weights], axis=0)


def forward(weights: dict[str, np.ndarray], X: Matrix) -> Scores:
    """`DeepMLP`'s scores. In float64, so that a row's score does not depend on its batch."""
    for layer in ("first", "hidden", "output"):
        X = X @ weights[f"{layer}.weight"].T.astype(float) + weights[f"{layer}.bias"].T
        X = X if layer == "output" else np.maximum(X, 0)
    return np.asarray(X)[:, 0]


def scaled(X: Matrix, scaler: StandardScaler | None) -> Matrix:
    return (scaler.transform(dense(X)) if scaler else X).astype(np.float32)
