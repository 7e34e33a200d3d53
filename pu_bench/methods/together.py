"""Fit many estimators on one X, stacking those that are networks."""

import warnings
from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

from pu_bench.errors import FitWarning
from pu_bench.methods.base import PUClassifier
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.training.trainer import train


def stacks(estimator: Any) -> bool:
    """Whether it can train in a stack. A subclass that fits in its own way must be left to."""
    kind = type(estimator)
    return (
        issubclass(kind, NeuralClassifier)
        and kind.fit is PUClassifier.fit
        and kind._fit is NeuralClassifier._fit
    )


def fit_all(X: Any, tasks: Sequence[tuple[Any, np.ndarray]]) -> list[Exception | None]:
    """Fit each (estimator, labels) on X, stacking the networks. Returns each one's error, if any."""
    stackable = [stacks(estimator) for estimator, _ in tasks]
    together = iter(_fit_together(X, list(compress(tasks, stackable))))
    return [
        next(together) if stacked else _fit_alone(X, *task)
        for task, stacked in zip(tasks, stackable, strict=True)
    ]


def _fit_alone(X: Any, estimator: Any, labels: np.ndarray) -> Exception | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", FitWarning)  # the runner reports these by run
            estimator.fit(X.copy(), labels.copy())  # a foreign estimator may write to its input
    except Exception as error:
        return error
    return None


def _fit_together(X: Any, tasks: Sequence[tuple[NeuralClassifier, Any]]) -> list[Exception | None]:
    errors: list[Exception | None] = [None] * len(tasks)
    jobs = {}
    for index, (estimator, labels) in enumerate(tasks):
        try:
            jobs[index] = estimator.plan(X, labels)
        except Exception as error:
            errors[index] = error
    if jobs:
        results = train(check_array(X, "csr", dtype=np.float32), list(jobs.values()))
        for index, result in zip(jobs, results, strict=True):
            if isinstance(result, Exception):
                errors[index] = result
            else:
                tasks[index][0].finish(result)
    return errors
