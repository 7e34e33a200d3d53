"""Learn from known negatives: a second model, of marks against them, joins the first."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from sklearn.base import BaseEstimator, clone

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.correction.folds import FOLDS, fit_copy
from pu_bench.metrics import ranking_metrics
from pu_bench.scoring import ranking_scores
from pu_bench.tables.validation import Trial, cross_validate

FEWEST = 5  # known negatives that each fold must have to train on
SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of the second model in the sum


@dataclass(frozen=True)
class WeightedSum:
    """Fitted models whose scores add up."""

    models: list[BaseEstimator]
    weights: list[float]

    def decision_function(self, X: Matrix) -> Scores:
        return np.asarray(self.weights) @ [ranking_scores(model, X) for model in self.models]


@dataclass(frozen=True)
class SecondModel:
    """The held-out scores of the sum, and what fits its second part again."""

    trial: Trial
    estimator: BaseEstimator
    weights: list[float]
    row_weights: RowWeights | None

    def joined(self, first: BaseEstimator, X: Matrix, s: Mask, rows: Mask) -> WeightedSum:
        """The sum to keep. `rows` are marked or known to be negative."""
        second = fit_copy(self.estimator, X, s, self.row_weights, rows)
        return WeightedSum([first, second], self.weights)


def second_model(
    first: Trial,
    estimator: BaseEstimator,
    X: Matrix,
    s: Mask,
    negative: Mask,
    folds: np.ndarray,
    trained: Mask,
    tick: Callable[[], object],
    row_weights: RowWeights | None,
) -> SecondModel | None:
    """None if the negatives are too few, or the sum ranks no better than `first` does.

    Known negatives may all be of one kind. So the sum is judged as any method is, by how well it
    tells the marks from the *unknown* rows.
    """
    if min((negative & trained & (folds != fold)).sum() for fold in range(FOLDS)) < FEWEST:
        return None
    if "prior" in estimator.get_params():  # the user's is that of the whole table
        estimator = clone(estimator).set_params(prior=float(s[s | negative].mean()))
    second = cross_validate(
        first.name, estimator, X, s, folds, tick, row_weights, trained & (s | negative)
    )
    scores = np.stack([first.scores, second.scores])
    scales = 1 / scores.std(axis=1).clip(1e-12)

    def auc(weights: np.ndarray) -> float:
        return ranking_metrics(s[~negative], (weights @ scores)[~negative])["roc_auc"]

    weights = max((scales * [1 - share, share] for share in SHARES), key=auc)
    if not weights[1]:
        return None
    return SecondModel(
        Trial.of(first.name, weights @ scores, [], s), estimator, weights.tolist(), row_weights
    )
