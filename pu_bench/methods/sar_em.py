"""SAR-EM (Bekker et al. 2019): EM on P(s = 1 | x) = f(x)·e(x), with two logistic regressions."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.checks import Bounds, Count, Positive
from pu_bench.data.weights import or_ones
from pu_bench.errors import InputError
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import with_parameters

# EM ends once this many steps have moved the unlabelled rows' e by so little a step, on average.
WINDOW, TOLERANCE = 10, 1e-4
FIRST_STEPS, LATER_STEPS = 200, 3  # of L-BFGS. An M step need only raise the likelihood

Columns = Annotated[list[Annotated[int, Bounds(ge=0)]], Bounds(min_length=1)]


@dataclass(frozen=True)
class SoftLogistic:
    """A logistic regression. scikit-learn's takes no soft targets, and costs too much for each M step."""

    weights: np.ndarray  # the last is the intercept

    @classmethod
    def zero(cls, X: Matrix) -> "SoftLogistic":
        return cls(np.zeros(X.shape[1] + 1))

    def logits(self, X: Matrix) -> Scores:
        return np.asarray(X @ self.weights[:-1] + self.weights[-1])

    def refitted(
        self, X: Matrix, y: np.ndarray, w: RowWeights, C: float, steps: int
    ) -> "SoftLogistic":
        """Moved some steps down the weighted cross-entropy, with scikit-learn's penalty."""

        def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
            z, slopes = SoftLogistic(weights).logits(X), weights[:-1]
            errors = w * (expit(z) - y)
            loss = w @ (np.logaddexp(0, z) - y * z) + slopes @ slopes / (2 * C)
            return loss, np.append(X.T @ errors + slopes / C, errors.sum())

        options = {"maxiter": steps}
        return SoftLogistic(
            minimize(
                loss_and_gradient, self.weights, jac=True, method="L-BFGS-B", options=options
            ).x
        )


def unlabelled_logits(f_logits: Scores, e_logits: Scores) -> Scores:
    """The log-odds of f(1 − e)/(1 − fe), which is the chance that an unlabelled row is positive."""
    return np.asarray(f_logits + log_expit(-e_logits))


@with_parameters
class SarEM(Balanced):
    """Learns the class f(x) together with e(x), the chance that a positive gets a label.

    The labels fix only the product f·e. It tells the two apart best when e is given fewer columns.

    Parameters
    ----------
    propensity_columns : list of int or None
        The columns of the prepared rows on which e may depend. None is all.
    C : float
        The inverse penalty of both regressions.
    max_iter : int
        The most steps of expectation–maximisation (EM).

    Attributes
    ----------
    model_, propensity_model_ : SoftLogistic
        The log-odds of f and of e.
    n_iter_ : int
        The steps that EM took.

    References
    ----------
    Bekker, Robberechts and Davis (2019), Beyond the selected completely at random assumption for
    learning from positive and unlabeled data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = SarEM(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    propensity_columns: Columns | None = None
    C: Positive = 1.0
    max_iter: Count = 500

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        if max(self.propensity_columns or [0]) >= X.shape[1]:
            raise InputError(
                f"propensity_columns={self.propensity_columns}: choose from 0 to {X.shape[1] - 1}"
            )
        w, X = or_ones(self.training_weights, len(s)), X.astype(float)
        share, X_e = np.average(s, weights=w), self._for_propensity(X)
        f = SoftLogistic.zero(X).refitted(
            X, s, w * np.where(s, 1 - share, share), self.C, FIRST_STEPS
        )
        w_e = w * np.where(s, 1, expit(f.logits(X)))
        e = SoftLogistic.zero(X_e).refitted(X_e, s, w_e, self.C, FIRST_STEPS)
        recent: list[Scores] = []
        for step in range(1, self.max_iter + 1):
            e_logits = e.logits(X_e)
            positive = np.where(s, 1, expit(unlabelled_logits(f.logits(X), e_logits)))
            e = e.refitted(X_e, s, w * positive, self.C, LATER_STEPS)
            f = f.refitted(X, positive, w, self.C, LATER_STEPS)
            self.n_iter_, recent = step, [*recent[-WINDOW:], expit(e_logits[~s])]
            if step > WINDOW and np.abs(recent[-1] - recent[0]).mean() < WINDOW * TOLERANCE:
                break
        self.model_, self.propensity_model_ = f, e

    def _for_propensity(self, X: Matrix) -> Matrix:
        return X[:, self.propensity_columns] if self.propensity_columns else X

    def _scores(self, X: Matrix) -> Scores:
        f_logits = self.model_.logits(X)
        if self.scenario == "single_set":
            return f_logits
        e_logits = self.propensity_model_.logits(self._for_propensity(X))
        return unlabelled_logits(f_logits, e_logits)  # the unlabelled rows are the population
