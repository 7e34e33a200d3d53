"""Logistic regression with an offset and soft targets, which scikit-learn's does not take."""

import numpy as np
from scipy.special import expit


def fit_logistic(
    A: np.ndarray, y: np.ndarray, offset: np.ndarray, spreads: np.ndarray
) -> tuple[np.ndarray, float]:
    """The likeliest w in y ~ sigmoid(offset + Aw), where each w is normal with its own spread.

    Also the log of the evidence for those spreads, by Laplace's approximation.
    """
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
    return w * spreads, -loss(w) - float(np.linalg.slogdet(curvature)[1]) / 2
