"""Base learners: the ordinary classifiers that the survey's methods wrap."""

from typing import Literal, TypeAlias

import numpy as np
from scipy import sparse
from scipy.special import expit
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, NuSVC

from pu_bench.arrays import Matrix, Scores
from pu_bench.errors import InputError
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import with_parameters
from pu_bench.methods.linear_svm import LinearSVM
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
    has_kernel = any(isinstance(part, SVC | NuSVC) for part in (model, *params.values()))
    if has_kernel and rows > MOST_KERNEL_ROWS:
        raise InputError(
            f"a kernel SVM takes time quadratic in the rows, so the limit is {MOST_KERNEL_ROWS:,} "
            f"and there are {rows:,}; use linear_svm, or a sample"
        )
    unset = [key for key in params if key.endswith("random_state") and params[key] is None]
    return model.set_params(**dict.fromkeys(unset, seed))


@with_parameters
class WrapsLearner(Balanced):
    """The base of the methods that train an ordinary classifier, and keep it as `model_`.

    Parameters
    ----------
    estimator : {"linear_svm", "rbf_svm", "logistic"} or classifier
        The ordinary classifier that the method wraps. An instance is copied, not changed.
    """

    estimator: Learner = "linear_svm"

    def _scores(self, X: Matrix) -> Scores:
        return ranking_scores(self.model_, X)

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return learner_probability(self.model_, scores)


def learner_probability(model: BaseEstimator, scores: np.ndarray) -> np.ndarray:
    """Undo `ranking_scores`: a learner's own probability, or the sigmoid of its margin."""
    return expit(scores) if hasattr(model, "decision_function") else scores + 0.5
