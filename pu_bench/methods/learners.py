"""Base learners: the ordinary classifiers that the survey's methods wrap."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, NuSVC

from pu_bench.arrays import Mask, Matrix, Rows, Scores
from pu_bench.data.weights import weight_arguments
from pu_bench.errors import InputError
from pu_bench.methods.linear_svm import LinearSVM
from pu_bench.priors.scores import folds, platt
from pu_bench.scoring import ranking_scores

Learner: TypeAlias = Literal["linear_svm", "rbf_svm", "logistic"] | BaseEstimator

LEARNERS = {
    "linear_svm": LinearSVM(),
    "rbf_svm": SVC(),
    "logistic": LogisticRegression(max_iter=1000),
}
MOST_KERNEL_ROWS = 20_000


def make_learner(learner: Learner, X: Matrix, seed: int, C: float | None = None) -> BaseEstimator:
    """An unfitted copy, with this `C` if given. `seed` fills every `random_state` that is unset."""
    model = clone(LEARNERS[learner] if isinstance(learner, str) else learner)
    if not (hasattr(model, "decision_function") or hasattr(model, "predict_proba")):
        raise InputError(f"estimator={learner} has neither decision_function nor predict_proba")
    if learner == "linear_svm" and sparse.issparse(X):
        model.set_params(dual=True)  # on text, the primal solver's time grows faster than the rows
    params, rows = model.get_params(), X.shape[0]
    if C is not None:
        if "C" not in params:
            raise InputError(f"C={C}: {type(model).__name__} has no C, so leave it as None")
        model.set_params(C=C)
    if rows > MOST_KERNEL_ROWS and any(
        isinstance(p, SVC | NuSVC) for p in (model, *params.values())
    ):
        raise InputError(
            f"a kernel SVM takes time quadratic in the rows, so the limit is {MOST_KERNEL_ROWS:,} "
            f"and there are {rows:,}; use linear_svm, or a sample"
        )
    unset = [key for key in params if key.endswith("random_state") and params[key] is None]
    return model.set_params(**dict.fromkeys(unset, seed))


def fit_learner(
    learner: BaseEstimator, X: Matrix, positive: np.ndarray, weights: np.ndarray | None = None
) -> BaseEstimator:
    """A fitted copy. Its labels are 0 and 1, whatever the user's, since some accept no others."""
    return clone(learner).fit(X, positive.astype(int), **weight_arguments(learner, weights))


def fit_soft(
    learner: BaseEstimator, X: Matrix, positive: np.ndarray, negative: np.ndarray
) -> BaseEstimator:
    """Fit with each row counted twice: as a positive and as a negative, with these weights."""
    weights = np.concatenate([positive, negative])
    kept = np.flatnonzero(weights > 0)
    return fit_learner(learner, X[kept % len(positive)], kept < len(positive), weights[kept])


@dataclass(frozen=True)
class Calibrated:
    """A fitted learner whose scores Platt scaling turns into logits."""

    model: BaseEstimator
    slope: float
    intercept: float

    def decision_function(self, X: Matrix) -> Scores:
        return self.slope * ranking_scores(self.model, X) + self.intercept


def fit_calibrated(
    fit: Callable[[Rows], BaseEstimator],
    X: Matrix,
    s: Mask,
    positive: np.ndarray,
    negative: np.ndarray,
    seed: int,
) -> tuple[Calibrated, np.ndarray]:
    """`fit(rows)` on all rows, scaled on held-out scores; and each row's held-out logit.

    `positive` and `negative` weigh each row's membership of the classes. Folds are cut by row,
    so a row that counts twice is never on both sides of one.
    """
    held_out = np.zeros(len(s))
    for train, test in folds(s, seed).split(X, s):
        held_out[test] = ranking_scores(fit(train), X[test])
    slope, intercept = platt(held_out, positive, negative)
    return Calibrated(fit(np.arange(len(s))), slope, intercept), slope * held_out + intercept


def learner_probability(model: BaseEstimator, scores: np.ndarray) -> np.ndarray:
    """Undo `ranking_scores`: a learner's own probability, or the sigmoid of its margin."""
    return expit(scores) if hasattr(model, "decision_function") else scores + 0.5
