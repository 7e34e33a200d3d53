"""The methods that `fit` compares."""

from collections.abc import Collection
from numbers import Integral, Real

import pandas as pd
from sklearn.base import BaseEstimator, clone

from pu_bench.arrays import Matrix, is_sparse
from pu_bench.columns.messages import setting
from pu_bench.errors import InputError
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import for_prepared_rows
from pu_bench.methods.registry import list_methods, make_estimator

SLOW = "noise_stack"
SHORT_LIST = ("noise_aware", "weighted_logistic", "forest", "boosting", SLOW)
# That one takes most of a fit's time, and so sits out on a table that passes any of these.
MOST_ROWS, MOST_COLUMNS, MOST_TEXTS = 10_000, 1000, 5


def make_candidates(
    method: str | BaseEstimator | None, prior: float | None, seed: int
) -> dict[str, BaseEstimator]:
    """Unfitted estimators by name: the one asked for, or else the short list."""
    if prior is not None and not (isinstance(prior, Real) and 0 < prior < 1):
        raise InputError(f"{setting('prior', prior)} should lie between 0 and 1, as in 0.15")
    if not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"{setting('seed', seed)} should be a whole number, at least 0")
    if method is None or isinstance(method, str):
        if method and method not in (names := list_methods()):
            raise InputError(f"{setting('method', method)}: choose from {', '.join(names)}")
        return {name: _by_name(name, prior, seed) for name in ([method] if method else SHORT_LIST)}
    scores = hasattr(method, "decision_function") or hasattr(method, "predict_proba")
    if isinstance(method, type) or not (scores and hasattr(method, "get_params")):
        raise InputError(
            f"{setting('method')} takes a name, or a scikit-learn classifier object with "
            f"decision_function or predict_proba, not {method!r}"
        )
    estimator = clone(method)
    # What the user left unset is filled in, inside a pipeline too.
    offered = {"random_state": seed, "prior": prior}
    unset = [key for key, value in estimator.get_params().items() if value is None]
    estimator.set_params(**{key: offered.get(key.rpartition("__")[2]) for key in unset})
    return {type(estimator).__name__: for_prepared_rows(estimator)}


def within_reach(
    estimators: dict[str, BaseEstimator], values: pd.DataFrame
) -> dict[str, BaseEstimator]:
    """Those to compare on a table of this size. One that was asked for by itself is always kept."""
    (rows, columns), texts = values.shape, (values.dtypes == "str").sum()
    is_large = rows > MOST_ROWS or columns > MOST_COLUMNS or texts > MOST_TEXTS
    is_slow = is_large and len(estimators) > 1
    return {name: e for name, e in estimators.items() if not (is_slow and name == SLOW)}


def stand_in_for(best: str, names: Collection[str], X: Matrix) -> str:
    """The method that weighs the columns. That takes as many fits again, so it is not the slow one."""
    quick = "weighted_logistic" if is_sparse(X) else "boosting"
    return quick if best == SLOW and quick in names else best


def _by_name(name: str, prior: float | None, seed: int) -> BaseEstimator:
    estimator = make_estimator(name, prepare=False, random_state=seed)
    # `fit` sets its own threshold, on held-out scores. Only a network needs `balance` to rank.
    if isinstance(estimator, Balanced) and not hasattr(estimator, "plan"):
        estimator.set_params(balance=False)
    return estimator.set_params(prior=prior) if "prior" in estimator.get_params() else estimator
