"""Fit the trials of tuned cells, and choose one for each. `methods/tuning.py` has the rules."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.errors import DivergedError
from pu_bench.experiments.config.hashing import digest
from pu_bench.methods.base import PUClassifier
from pu_bench.methods.together import FitInput, fit_all, stacks
from pu_bench.methods.tuning import Criterion, best_trial
from pu_bench.scoring import ranking_scores
from pu_bench.seeds import seeded_globals

Predictions = tuple[Scores, Mask]


@dataclass(frozen=True)
class Search:
    """One cell's trials, as tasks for all of its training rows."""

    tasks: Sequence[FitInput]
    names: Sequence[str]  # equal for tasks that must give the same result
    held_out: Mask
    criterion: Criterion


class Trials:
    """Keeps each trial's predictions, since the labels and the oracle choose among the same ones."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._found: dict[str, Predictions | Exception] = {}

    def fit(self, X: Matrix, searches: Sequence[Search]) -> None:
        """Searches that hold out the same rows are fitted together."""
        for held_out in {
            search.held_out.tobytes(): search.held_out for search in searches
        }.values():
            new = {
                name: task
                for search in searches
                if np.array_equal(search.held_out, held_out)
                for name, task in zip(search.names, search.tasks, strict=True)
                if name not in self._found
            }
            tasks: list[Any] = [
                (estimator, *(labels[~held_out] for labels in given))
                for estimator, *given in new.values()
            ]
            errors, rows = fit_all(X[~held_out], tasks, seed=self._seed), X[held_out]
            for name, (estimator, *_), error in zip(new, tasks, errors, strict=True):
                with seeded_globals(self._seed):
                    self._found[name] = error or _attempt(predictions, estimator, rows)

    def choose(self, search: Search) -> tuple[int, list[float]]:
        """The best trial's number, and each one's criterion, which is NaN if it failed."""
        found = [self._found[name] for name in search.names]
        if isinstance(found[0], Exception) and all(isinstance(f, Exception) for f in found):
            raise found[0]
        values = [np.nan if isinstance(f, Exception) else search.criterion(*f) for f in found]
        return best_trial(values), values


def trial_name(settings: dict[str, Any], trial: dict[str, Any]) -> str:
    """All of a cell's settings but who chooses, and the trial's own."""
    return digest([settings | {"tuning": None}, trial])


def predictions(estimator: Any, X: Matrix) -> Predictions:
    # Our own networks are known to leave their input alone, and copying would slow them.
    is_ours = stacks(estimator) and type(estimator).__module__.startswith("pu_bench.")
    scores = ranking_scores(estimator, X if is_ours else X.copy())
    if not np.isfinite(scores).all():
        raise DivergedError("training diverged: some test scores are not finite")
    # Our estimators predict by the score's sign, which saves scoring the rows twice.
    by_sign = type(estimator).predict is PUClassifier.predict
    return scores, scores > 0 if by_sign else np.asarray(estimator.predict(X.copy())) == 1


def _attempt(call: Callable[..., Predictions], *arguments: Any) -> Predictions | Exception:
    try:
        return call(*arguments)
    except Exception as error:
        return error
