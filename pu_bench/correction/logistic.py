"""Bayesian logistic regression. scikit-learn's takes neither an offset nor soft targets."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit


class Logistic(NamedTuple):
    """A fitted logistic regression, by Laplace's approximation."""

    weights: np.ndarray
    covariance: np.ndarray  # of the weights
    evidence: float  # the log of the marginal likelihood


def fit_logistic(A: np.ndarray, y: np.ndarray, offset: np.ndarray, spreads: np.ndarray) -> Logistic:
    """The likeliest w in y ~ sigmoid(offset + Aw), where each w is normal with its own spread."""
    A, w = A * spreads, np.zeros(A.shape[1])

    def loss(w: np.ndarray) -> float:
        z = offset + A @ w
        return float(np.logaddexp(0, z).sum() - y @ z + w @ w / 2)

    for _ in range(50):  # Newton's method
        p = expit(offset + A @ w)
        slope = A.T @ (p - y) + w
        curvature = (A.T * (p * (1 - p))) @ A + np.eye(len(w))
        step, before = np.linalg.solve(curvature, slope), loss(w)
        if step @ slope < 1e-6:
            break
        while loss(w - step) > before:
            step /= 2
        w = w - step
    evidence = -loss(w) - float(np.linalg.slogdet(curvature)[1]) / 2
    return Logistic(w * spreads, np.linalg.inv(curvature) * np.outer(spreads, spreads), evidence)
