"""Choose a method's settings without negatives.

A *trial* is one choice of settings. Each trial is fitted on most of the training rows, and scored
by a *criterion* on the rest, which are *held out*.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, NamedTuple, Self

import numpy as np

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.checks import Scenario
from pu_bench.correction.estimate import best_guess
from pu_bench.data.marks import population, require_rows
from pu_bench.data.splitting import stratified_mask
from pu_bench.metrics import Metric, ranking_metrics
from pu_bench.scoring import corrected_recall
from pu_bench.seeds import stream

HELD_OUT = 0.25
# The criterion divides by 1 − π − η, so η is kept to this share of 1 − π.
MOST_NOISE = 0.9
# A model that calls a class less often than this, as a share of the class's size, has not learnt it.
SELDOM = 0.2
ONE_CLASS = 0.01  # multiplies its criterion. Above 0, so that the best of several such can be told

# The metrics that labels suffice to estimate. `MetricCriterion` has their formulas.
ESTIMABLE = (
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "f1",
    "roc_auc",
    "pr_auc",
    "brier",
)

Settings = dict[str, Any]


class Predictions(NamedTuple):
    """What a fitted method says of some rows, by the names that a metric uses."""

    score: Scores
    prediction: Mask
    probability: Scores | None = None


def list_trials(space: Mapping[str, Sequence[Any]], authors: Settings, most: int) -> list[Settings]:
    """The method as it is, then as its authors set it, then points of the search space.

    The points are the same for every data set and seed, and a longer list starts with a shorter
    one. Each setting takes all its values before it repeats one, as in a Latin hypercube.

    Examples
    --------
    >>> list_trials({"C": [0.1, 10]}, {"C": 1}, most=8)
    [{}, {'C': 1}, {'C': 10}, {'C': 0.1}]
    """
    trials = [{}, authors] if authors else [{}]
    size, seen = math.prod(map(len, space.values())), set[tuple[int, ...]]()
    for places in zip(*(_shuffled_for_ever(len(space[key]), key) for key in space), strict=True):
        if len(trials) >= most or len(seen) == size:
            break
        seen.add(places)
        point = {key: space[key][place] for key, place in zip(space, places, strict=True)}
        if point not in trials:
            trials.append(point)
    return trials[:most]


def _shuffled_for_ever(size: int, key: str) -> Iterator[int]:
    """Shuffle range(size) again and again, by the key alone, so all networks try the same rates."""
    return (
        place for turn in count() for place in _shuffles(size, key, 2 ** turn.bit_length())[turn]
    )


@cache  # a board asks for the same few thousands of times
def _shuffles(size: int, key: str, turns: int) -> list[list[int]]:
    rng = stream(1, key)
    return [rng.permutation(size).tolist() for _ in range(turns)]


def rows_to_hold_out(s: Mask, seed: int) -> Mask:
    """A random quarter, drawn without a look at `s`, so that all noise rates' trials share a stack.

    If that gives either part under half its due of labelled or unlabelled rows, it is stratified.
    """
    require_rows(s, 4, "tuning")
    rng = stream(seed, "trials")
    out = rng.permutation(len(s)) < HELD_OUT * len(s)
    is_fair = all(HELD_OUT / 2 <= out[kind].mean() <= (1 + HELD_OUT) / 2 for kind in (s, ~s))
    return out if is_fair else stratified_mask(s, HELD_OUT, rng)


def estimated_rates(X: Matrix, s: Mask, scenario: Scenario, seed: int) -> tuple[float, float]:
    """The π and η by which all trials on these labels are scored, whatever their method."""
    prior, noise_rate = best_guess(X, s, scenario, seed)
    return prior, min(noise_rate, MOST_NOISE * (1 - prior))


@dataclass(frozen=True)
class Criterion:
    """The mean of the accuracy and the AUC, both estimated against the true class.

    The AUC alone ignores the threshold, and the accuracy alone is noisier. P holds a share 1 − η of
    positives and U a share π, so any gap between P and U is 1 − η − π times that between the classes.

    Where positives are rare, to call none is accurate. So the criterion shrinks to nearly 0 as a
    model's predictions near one class.

    Examples
    --------
    >>> s, scores = np.array([True, False, False, False]), np.array([2.0, 1, -1, -2])
    >>> Criterion(s, np.ones(4, bool), prior=0.5, noise_rate=0).accuracy(scores > 0)
    1.0
    """

    labelled: Mask  # P, among the held-out rows
    population: Mask  # U
    prior: float
    noise_rate: float

    @classmethod
    def by_labels(cls, s: Mask, scenario: Scenario, rates: tuple[float, float]) -> Self:
        return cls(s, population(s, scenario), *rates)

    @classmethod
    def by_truth(cls, y: Mask, sample: Mask) -> Self:
        """With every positive of the `sample` labelled, and rightly, the estimates are exact."""
        return cls(y & sample, sample, float(y[sample].mean()), 0.0)

    def __call__(self, scores: Scores, predicted: Mask, probability: Scores | None = None) -> float:
        if not (self.labelled.any() and self.prior < 1):  # true classes, and all of one kind
            return float(np.mean(predicted[self.population] == self.labelled[self.population]))
        return self.two_sidedness(predicted) * (self.accuracy(predicted) + self.auc(scores)) / 2

    def two_sidedness(self, predicted: Mask) -> float:
        """1 for a model that calls each class often enough, and nearly 0 for one that calls only one."""
        called = predicted[self.population].mean()
        of_its_size = min(called / self.prior, (1 - called) / (1 - self.prior))
        return float(np.clip(of_its_size / SELDOM, ONE_CLASS, 1))

    def accuracy(self, predicted: Mask) -> float:
        """The estimated accuracy. It is not clipped to what is possible, or trials would tie."""
        on_p, on_u = predicted[self.labelled].mean(), predicted[self.population].mean()
        recall = corrected_recall(on_p, on_u, self.prior, self.noise_rate)
        return float(1 - self.prior - on_u + 2 * self.prior * recall)

    def auc(self, scores: Scores) -> float:
        both = np.concatenate([scores[self.labelled], scores[self.population]])
        of_p_against_u = ranking_metrics(np.arange(len(both)) < self.labelled.sum(), both)
        return 0.5 + (of_p_against_u["roc_auc"] - 0.5) / (1 - self.noise_rate - self.prior)


@dataclass(frozen=True)
class MetricCriterion:
    """One metric in place of the usual criterion, signed so that higher is better.

    With a `measure` it is computed on true classes. Otherwise it is estimated from the labels: for
    any quantity, the means over P and U give its mean over the positives.
    """

    rows: Criterion
    metric: Metric
    measure: Callable[..., float] | None = None

    def __call__(self, scores: Scores, predicted: Mask, probability: Scores | None = None) -> float:
        rows, name, found = self.rows, self.metric.name, Predictions(scores, predicted, probability)
        if not (rows.labelled.any() and rows.prior < 1):
            return rows(scores, predicted)
        if self.measure:
            own = {k: v if v is None else v[rows.population] for k, v in found._asdict().items()}
            value = self.measure(y=rows.labelled[rows.population], **own)
        else:
            value = self._estimated(found)
        # A model that predicts one class can have a high accuracy, precision or recall.
        is_gamed = name in ("accuracy", "precision", "recall", "f1")
        return self.metric.sign * value - is_gamed * (1 - rows.two_sidedness(found.prediction))

    def _among_positives(self, values: np.ndarray) -> float:
        rows = self.rows
        on_p, on_u = values[rows.labelled].mean(), values[rows.population].mean()
        return corrected_recall(on_p, on_u, rows.prior, rows.noise_rate)

    def _estimated(self, found: Predictions) -> float:
        rows, prior = self.rows, self.rows.prior
        called, recall = (
            found.prediction[rows.population].mean(),
            self._among_positives(found.prediction),
        )
        match self.metric.name:
            case "accuracy":
                return rows.accuracy(found.prediction)
            case "balanced_accuracy":
                return float(recall + 1 - (called - prior * recall) / (1 - prior)) / 2
            case "precision":
                return float(prior * recall / called) if called else 0.0
            case "recall":
                return recall
            case "f1":
                return float(2 * prior * recall / (prior + called))
            case "roc_auc":
                return rows.auc(found.score)
            case "pr_auc":
                return self._average_precision(found.score)
        assert found.probability is not None
        squares = np.mean(found.probability[rows.population] ** 2)
        return float(squares - 2 * prior * self._among_positives(found.probability) + prior)

    def _average_precision(self, scores: Scores) -> float:
        rows, ranks = self.rows, np.unique(-scores, return_inverse=True)[1]
        on_p, on_u = (
            np.bincount(ranks, k).cumsum() / k.sum() for k in (rows.labelled, rows.population)
        )
        recall = ((1 - rows.prior) * on_p - rows.noise_rate * on_u) / (
            1 - rows.prior - rows.noise_rate
        )
        precision = (rows.prior * recall / on_u.clip(1e-12)).clip(0, 1)
        return float(np.diff(recall, prepend=0) @ precision)


def best_trial(values: Sequence[float]) -> int:
    """The first with the highest criterion. One that failed has NaN."""
    return int(np.nanargmax(np.round(values, 12)))
