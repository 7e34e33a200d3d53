"""SAR-EM (Bekker et al. 2019): EM on P(s = 1 | x) = f(x)·e(x), with two logistic regressions."""

from typing import Annotated

import numpy as np
from scipy import sparse
from scipy.special import expit, log_expit
from sklearn.linear_model import LogisticRegression

from pu_bench.arrays import Mask, Matrix, Scores, is_sparse
from pu_bench.checks import Bounds, Count, Positive
from pu_bench.data.weights import or_ones
from pu_bench.errors import InputError
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import with_parameters

# EM ends once this many steps have moved the unlabelled rows' e by so little a step, on average.
WINDOW, TOLERANCE = 10, 1e-4

Columns = Annotated[list[Annotated[int, Bounds(ge=0)]], Bounds(min_length=1)]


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
    model_, propensity_model_ : LogisticRegression
        f and e.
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
        w, X_e = or_ones(self.training_weights, len(s)), self._for_propensity(X)
        f, e = (LogisticRegression(C=self.C, max_iter=1000, warm_start=True) for _ in range(2))
        # Each row counts twice for f: as a positive, and as a negative.
        twice = sparse.vstack([X, X], format="csr") if is_sparse(X) else np.vstack([X, X])
        classes, share = np.arange(2 * len(s)) < len(s), np.average(s, weights=w)

        f.fit(X, s, w * np.where(s, 1 - share, share))
        e.fit(X_e, s, w * np.where(s, 1, expit(f.decision_function(X))))
        recent: list[Scores] = []
        for step in range(1, self.max_iter + 1):
            e_logits = e.decision_function(X_e)
            positive = np.where(s, 1, expit(unlabelled_logits(f.decision_function(X), e_logits)))
            e.fit(X_e, s, w * positive)
            f.fit(twice, classes, np.r_[w * positive, w * (1 - positive)])
            self.n_iter_, recent = step, [*recent[-WINDOW:], expit(e_logits[~s])]
            if step > WINDOW and np.abs(recent[-1] - recent[0]).mean() < WINDOW * TOLERANCE:
                break
        self.model_, self.propensity_model_ = f, e

    def _for_propensity(self, X: Matrix) -> Matrix:
        return X[:, self.propensity_columns] if self.propensity_columns else X

    def _scores(self, X: Matrix) -> Scores:
        f_logits = self.model_.decision_function(X)
        if self.scenario == "single_set":
            return np.asarray(f_logits)
        e_logits = self.propensity_model_.decision_function(self._for_propensity(X))
        return unlabelled_logits(f_logits, e_logits)  # the unlabelled rows are the population
