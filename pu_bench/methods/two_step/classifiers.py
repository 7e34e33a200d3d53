"""Step 2 (survey §2.2), for the three methods that use an SVM or another learner."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix, RowWeights
from pu_bench.checks import Scenario
from pu_bench.correction.folds import fit_copy
from pu_bench.data.weights import weights_of
from pu_bench.priors.scores import folds
from pu_bench.scoring import lee_liu, ranking_scores


def successive_models(
    learner: BaseEstimator, X: Matrix, s: Mask, negatives: Mask, weights: RowWeights | None = None
) -> Iterator[BaseEstimator]:
    """Fit P against the negatives, add the unlabelled rows called negative, and so on."""
    while True:
        rows = s | negatives
        model = fit_copy(learner, X, s, weights, rows)
        yield model
        found = ~rows & (ranking_scores(model, X) < 0)
        if not found.any():
            return
        negatives = negatives | found


def best_round(
    learner: BaseEstimator,
    X: Matrix,
    s: Mask,
    negatives: Mask,
    rounds: int,
    scenario: Scenario,
    seed: int,
    weights: RowWeights | None = None,
) -> int:
    """How many successive models to fit, by Lee and Liu's criterion on three held-out folds."""
    predicted = np.zeros((rounds, len(s)), bool)
    for train, test in folds(s, seed, most=3):
        if negatives[train].any():
            models = successive_models(
                learner, X[train], s[train], negatives[train], weights_of(weights, train)
            )
            for index, model in enumerate(islice(models, rounds)):
                predicted[index:, test] = ranking_scores(model, X[test]) > 0  # it may be the last
    return 1 + int(np.argmax([lee_liu(s, calls, scenario, weights) for calls in predicted]))
