"""Fit the trials of tuned cells, and choose one for each. `methods/tuning.py` has the rules."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import is_built_in
from pu_bench.errors import DivergedError
from pu_bench.methods.base import PUClassifier
from pu_bench.methods.together import FitInput, fit_all, stacks
from pu_bench.methods.tuning import Criterion, MetricCriterion, Predictions, best_trial
from pu_bench.scoring import ranking_scores
from pu_bench.seeds import seeded_globals


@dataclass(frozen=True)
class Search:
    """One cell's trials, as tasks for all of its training rows."""

    tasks: dict[str, FitInput]  # by a name that is equal for tasks that must give the same result
    held_out: Mask
    criterion: Criterion | MetricCriterion


class Trials:
    """Keeps each trial's predictions, since the labels and the oracle choose among the same ones."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._found: dict[str, Predictions | Exception] = {}

    def fit(self, X: Matrix, searches: Sequence[Search]) -> None:
        """Fit the trials that are new. Those that hold out the same rows are fitted together."""
        together = defaultdict[bytes, dict[str, FitInput]](dict)
        for search in searches:
            together[search.held_out.tobytes()] |= search.tasks
        wants_probability = any(isinstance(s.criterion, MetricCriterion) for s in searches)
        for mask, tasks in together.items():
            held_out = np.frombuffer(mask, bool)
            new: dict[str, Any] = {
                name: (estimator, *(labels[~held_out] for labels in given))
                for name, (estimator, *given) in tasks.items()
                if name not in self._found
            }
            errors, rows = fit_all(X[~held_out], list(new.values()), seed=self._seed), X[held_out]
            for name, error in zip(new, errors, strict=True):
                try:
                    with seeded_globals(self._seed):
                        self._found[name] = error or predictions(
                            new[name][0], rows, wants_probability
                        )
                except Exception as failure:
                    self._found[name] = failure

    def choose(self, search: Search) -> tuple[int, list[float]]:
        """The best trial's number, and each one's criterion, which is NaN if it failed."""
        found = [self._found[name] for name in search.tasks]
        if isinstance(found[0], Exception) and all(isinstance(f, Exception) for f in found):
            raise found[0]
        values = [np.nan if isinstance(f, Exception) else search.criterion(*f) for f in found]
        return best_trial(values), values


def predictions(estimator: Any, X: Matrix, with_probability: bool = False) -> Predictions:
    """Each row's score, and whether it is called positive. X is left as it was."""
    # Our own networks are known to leave their input alone, and copying would slow them.
    is_ours = stacks(estimator) and is_built_in(type(estimator))
    scores = ranking_scores(estimator, X if is_ours else X.copy())
    if not np.isfinite(scores).all():
        raise DivergedError("training diverged: some test scores are not finite")
    # Our estimators predict by the score's sign, which saves scoring the rows twice.
    by_sign = type(estimator).predict is PUClassifier.predict
    predicted = scores > 0 if by_sign else np.asarray(estimator.predict(X.copy())) == 1
    if not (with_probability and hasattr(estimator, "predict_proba")):
        return Predictions(scores, predicted)
    return Predictions(
        scores, predicted, np.asarray(estimator.predict_proba(X.copy()), float)[:, -1]
    )
