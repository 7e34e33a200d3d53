"""Which positives get a label. Each function gives every row's relative chance of one.

A labelling takes any of the prepared features `X`, the true classes `y` and a generator `rng`, by name.
`samples.py` then draws the labels one at a time, in proportion to those chances.
"""

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from pu_bench.arrays import Mask, Matrix, Scores, is_sparse
from pu_bench.checks import NonNegative
from pu_bench.data.matrices import total_variance
from pu_bench.errors import InputError


def random(y: Mask) -> np.ndarray:
    """The same for all. The field calls this *selected completely at random*, or SCAR.

    Examples
    --------
    >>> random(np.array([True, False])).tolist()
    [1.0, 1.0]
    """
    return np.ones(len(y))


def obvious(X: Matrix, y: Mask, *, bias: float) -> np.ndarray:
    """exp(`bias`·z), where z is the logit of a logistic regression, standardised among the positives.

    Examples
    --------
    >>> X = np.arange(6.0)[:, None]
    >>> obvious(X, X[:, 0] > 2, bias=1).argsort().tolist()
    [0, 1, 2, 3, 4, 5]
    """
    logits = true_logits(X, y)
    exponents = bias * (logits - logits[y].mean()) / (logits[y].std() or 1)
    return np.exp(np.clip(exponents - exponents[y].max(), -700, 700))


def hard(X: Matrix, y: Mask, *, power: NonNegative = 10.0) -> np.ndarray:
    """(2.5 − p) to the `power`, where p is a logistic regression's chance of the class.

    Examples
    --------
    >>> X = np.arange(6.0)[:, None]
    >>> hard(X, X[:, 0] > 2).argsort().tolist()
    [5, 4, 3, 2, 1, 0]
    """
    return (1 - expit(true_logits(X, y)) / 2.5) ** power


def feature(
    X: Matrix, y: Mask, *, column: int = 0, slope: float = 2.0, intercept: float = 0.0
) -> np.ndarray:
    """σ(`slope`·x + `intercept`), where x is one `column` of X, standardised among the positives.

    Examples
    --------
    >>> feature(np.array([[-1.0], [1.0]]), np.array([True, True])).round(2).tolist()
    [0.12, 0.88]
    """
    if not 0 <= column < X.shape[1]:
        raise InputError(f"labeling.column={column}: choose from 0 to {X.shape[1] - 1}")
    values = (X[:, [column]].toarray() if is_sparse(X) else X[:, column]).ravel().astype(float)
    if not np.ptp(values[y]):
        raise InputError(f"labeling.column={column} is the same for every positive; choose another")
    return np.asarray(expit(slope * (values - values[y].mean()) / values[y].std() + intercept))


def true_logits(X: Matrix, y: Mask) -> Scores:
    """How positive each row looks, to a logistic regression on the true classes."""
    boundary = LogisticRegression(C=10 / total_variance(X), max_iter=1000).fit(X, y)
    return np.asarray(boundary.decision_function(X), float)
