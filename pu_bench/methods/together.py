"""Fit many estimators on one X, so that none can affect another.

Networks train as a *stack*: side by side in one pass of the trainer (see `training/trainer.py`).
"""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress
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
Task = tuple[Any, np.ndarray] | tuple[Any, np.ndarray, np.ndarray]


def stacks(estimator: Any) -> bool:
    """Whether it can train in a stack. A subclass that fits in its own way must be left to."""
    kind = type(estimator)
    return (
        issubclass(kind, NeuralClassifier)
        and is_built_in(kind.fit)
        and kind._fit is NeuralClassifier._fit
    )


def fit_all(
    X: Matrix, tasks: Sequence[Task], watcher: Watcher | None = None, seed: int = 0
) -> list[Exception | None]:
    """Fit each task on X, stacking the networks. Returns each one's error, if any.

    X and the labels are left as they were, whatever an estimator does to its input. After each epoch
    of a network, `watcher` gets the estimator, and a copy that is fitted up to that epoch. `seed` is
    for an estimator that draws from a global generator.
    """
    stackable = [stacks(task[0]) for task in tasks]
    with diagnosed_by_the_caller():  # the runner reports faults by run
        together = iter(_fit_together(X, [t[:2] for t in compress(tasks, stackable)], watcher))
        return [
            next(together) if stacked else _fit_alone(X, seed, *task)
            for task, stacked in zip(tasks, stackable, strict=True)
        ]


def _fit_alone(
    X: Matrix, seed: int, estimator: Any, labels: np.ndarray, checked: np.ndarray | None = None
) -> Exception | None:
    further = {} if checked is None else {"checked": checked.copy()}
    try:
        with seeded_globals(seed):
            estimator.fit(X.copy(), labels.copy(), **further)
    except Exception as error:
        return error
    return None


def _fit_together(
    X: Matrix, tasks: Sequence[tuple[NeuralClassifier, np.ndarray]], watcher: Watcher | None
) -> list[Exception | None]:
    errors: list[Exception | None] = [None] * len(tasks)
    jobs = {}
    for index, (estimator, labels) in enumerate(tasks):
        try:
            if job := _plan_or_fit(X, estimator, labels.copy(), watcher):
                jobs[index] = job
        except Exception as error:
            errors[index] = error
    results = train(_as_float32(X), list(jobs.values())) if jobs else []
    for index, result in zip(jobs, results, strict=True):
        try:
            if isinstance(result, Exception):
                raise result
            tasks[index][0].finish(result)
        except Exception as error:
            errors[index] = error
    return errors


def _plan_or_fit(
    X: Matrix, estimator: NeuralClassifier, labels: np.ndarray, watcher: Watcher | None
) -> Job | None:
    """Its job for the stack, or None if it changed its rows, and so was trained on them alone."""
    if is_built_in(estimator) and (
        not isinstance(estimator.model, Network) or is_built_in(estimator.model)
    ):
        return _watched(estimator.plan(X, labels), estimator, watcher)
    own = X.astype(np.float32)  # a copy
    job = _watched(estimator.plan(own, labels), estimator, watcher)
    own = _as_float32(own)
    if job.features is not None or are_equal(own, _as_float32(X)):
        return job
    estimator.finish(train_one(own, job))
    return None


def _watched(job: Job, estimator: NeuralClassifier, watcher: Watcher | None) -> Job:
    if watcher is None:
        return job

    def show(so_far: Trained) -> None:
        snapshot = copy.deepcopy(estimator)  # so that what it is asked cannot affect the training
        snapshot.finish(so_far)
        watcher(estimator, snapshot)

    return replace(job, watcher=show)


def _as_float32(X: Matrix) -> Matrix:
    return check_array(X, "csr", dtype=np.float32, ensure_all_finite=False)
