"""The learner "linear_svm": scikit-learn's model, with a faster solver for wide, dense rows.

liblinear keeps even dense rows as lists of (column, value) pairs, and walks them one at a time.
Here each pass over the rows is one matrix product, in float32.
"""

from typing import Self

import numpy as np
from scipy.optimize import minimize
from sklearn.svm import LinearSVC

from pu_bench.arrays import Matrix, is_sparse

FEWEST_FEATURES = 50  # below this, liblinear is about as fast
LARGEST_GAP = 0.01  # above the minimum, as a share of the objective


def minimise_squared_hinge(
    X: np.ndarray, sign: np.ndarray, costs: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """The w and b that minimise ½(‖w‖² + b²) + Σ cost·max(0, 1 − sign·(w·x + b))², as liblinear's do.

    None if the result cannot be shown to be near the minimum, as when the features' scales differ.
    """
    centre = X.mean(axis=0)
    rows = np.subtract(X, centre, out=np.empty(X.shape, np.float32))
    # L-BFGS moves in units in which the slopes are about as steep as the intercept.
    scale = 3 / (float(np.linalg.norm(rows)) / np.sqrt(len(rows)) or 1.0)

    def model(point: np.ndarray) -> tuple[np.ndarray, float]:
        w = scale * point[1:]
        return w, float(point[0] - centre @ w)

    def objective(point: np.ndarray) -> tuple[float, np.ndarray]:
        w, b = model(point)
        shortfall = np.maximum(0, 1 - sign * (rows @ w.astype(np.float32) + point[0]))
        errors = -2 * costs * sign * shortfall
        slopes = scale * (w - b * centre + errors.astype(np.float32) @ rows)
        value = (w @ w + b**2) / 2 + costs @ shortfall**2
        return value / costs.sum(), np.append(b + errors.sum(), slopes) / costs.sum()

    start, options = np.zeros(X.shape[1] + 1), {"gtol": 1e-6, "ftol": 1e-7, "maxiter": 300}
    found = minimize(objective, start, method="L-BFGS-B", jac=True, options=options)
    # The penalty makes the objective 1-strongly convex in (b, w), so the gap is at most ½‖∇‖².
    gradient = costs.sum() * np.append(found.jac[0], found.jac[1:] / scale + found.jac[0] * centre)
    is_near = gradient @ gradient / 2 <= LARGEST_GAP * found.fun * costs.sum()
    return model(found.x) if is_near else None


class LinearSVM(LinearSVC):
    """`LinearSVC` with its default loss, penalty and intercept, for the labels 0 and 1."""

    def fit(self, X: Matrix, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        if not is_sparse(X) and X.shape[1] >= FEWEST_FEATURES:
            costs = self.C * (np.ones(len(y)) if sample_weight is None else sample_weight)
            if found := minimise_squared_hinge(np.asarray(X), 2.0 * y - 1, costs):
                self.coef_, self.intercept_ = found[0][None], np.array([found[1]])
                self.classes_, self.n_features_in_ = np.array([0, 1]), X.shape[1]
                return self
        super().fit(X, y, sample_weight)
        return self
