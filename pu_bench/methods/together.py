"""Fit many estimators on one X, so that none can affect another.

Networks train as a *stack*: side by side in one pass of the trainer (see `training/trainer.py`).
"""

import copy
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.utils.validation import check_array

from pu_bench.arrays import Matrix
from pu_bench.checks import is_built_in
from pu_bench.data.matrices import are_equal
from pu_bench.diagnostics import diagnosed_by_the_caller
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.seeds import seeded_globals
from pu_bench.training.networks import Network
from pu_bench.training.trainer import Job, Trained, train, train_one

Watcher = Callable[[NeuralClassifier, NeuralClassifier], None]
# An estimator and its labels; then, if its `fit` takes them, the checked rows.
FitInput = tuple[Any, np.ndarray] | tuple[Any, np.ndarray, np.ndarray]


def stacks(estimator: Any) -> bool:
    """Whether it can train in a stack. A subclass that fits in its own way must be left to."""
    kind = type(estimator)
    return (
        issubclass(kind, NeuralClassifier)
        and is_built_in(kind.fit)
        and kind._fit is NeuralClassifier._fit
    )


def fit_all(
    X: Matrix, fits: Sequence[FitInput], watcher: Watcher | None = None, seed: int = 0
) -> list[Exception | None]:
    """Fit each estimator on X, stacking the networks. Returns each one's error, if any.

    X and the labels are left as they were, whatever an estimator does to its input. After each epoch
    of a network, `watcher` gets the estimator, and a copy that is fitted up to that epoch. `seed` is
    for an estimator that draws from a global generator.
    """
    errors: dict[int, Exception] = {}
    jobs: dict[int, Job] = {}
    with diagnosed_by_the_caller():  # the runner reports faults by run
        for index, (estimator, labels, *checked) in enumerate(fits):
            with _noting(errors, index):
                if not stacks(estimator):
                    further = {"checked": checked[0].copy()} if checked else {}
                    with seeded_globals(seed):
                        estimator.fit(X.copy(), labels.copy(), **further)
                elif job := _plan_or_fit(X, estimator, labels.copy(), watcher):
                    jobs[index] = job
        results = train(_as_float32(X), list(jobs.values())) if jobs else []
        for index, result in zip(jobs, results, strict=True):
            with _noting(errors, index):
                if isinstance(result, Exception):
                    raise result
                fits[index][0].finish(result)
    return [errors.get(index) for index in range(len(fits))]


@contextmanager
def _noting(errors: dict[int, Exception], index: int) -> Iterator[None]:
    """Catch any error, and keep it under this index."""
    try:
        yield
    except Exception as error:
        errors[index] = error


def _plan_or_fit(
    X: Matrix, estimator: NeuralClassifier, labels: np.ndarray, watcher: Watcher | None
) -> Job | None:
    """Its job for the stack, or None if it changed its rows, and so was trained on them alone."""
    has_own_network = isinstance(estimator.model, Network) and not is_built_in(estimator.model)
    if is_built_in(estimator) and not has_own_network:
        return _watched(estimator.plan(X, labels), estimator, watcher)
    own = X.astype(np.float32)  # a copy
    job = _watched(estimator.plan(own, labels), estimator, watcher)
    own = _as_float32(own)
    if job.features is not None or are_equal(own, _as_float32(X)):
        return job
    estimator.finish(train_one(own, job))
    return None


def _watched(job: Job, estimator: NeuralClassifier, watcher: Watcher | None) -> Job:
    """The job, made to show any `watcher` the estimator after each epoch."""
    if watcher is None:
        return job

    def show(so_far: Trained) -> None:
        snapshot = copy.deepcopy(estimator)  # so that what it is asked cannot affect the training
        snapshot.finish(so_far)
        watcher(estimator, snapshot)

    return replace(job, watcher=show)


def _as_float32(X: Matrix) -> Matrix:
    return check_array(X, "csr", dtype=np.float32, ensure_all_finite=False)
