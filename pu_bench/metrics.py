"""Scores of predictions against true labels.

A metric is a function of any of the true classes `y`, and a method's `score`, `probability` and
`prediction`. The built-in ones are named after their keys in `BUILT_IN`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pu_bench.arrays import Mask, Scores


@dataclass(frozen=True)
class Metric:
    """What tables and boards need to know of a metric.

    Attributes
    ----------
    name : str
        A run logs it as `test/<name>`.
    heading : str
        What a table calls it.
    higher_is_better : bool
    is_share : bool
        Whether it lies between 0 and 1, and is shown in percent.
    """

    name: str
    heading: str
    higher_is_better: bool = True
    is_share: bool = False

    @property
    def sign(self) -> int:
        """Multiplies its values so that higher is better."""
        return 1 if self.higher_is_better else -1


_SHARES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "roc_auc": "ROC-AUC",
    "pr_auc": "PR-AUC",
}
# Every run logs these.
ALWAYS = {name: Metric(name, heading, is_share=True) for name, heading in _SHARES.items()}
BUILT_IN = ALWAYS | {
    "precision_at_k": Metric("precision_at_k", "Precision at k", is_share=True),
    "brier": Metric("brier", "Brier", higher_is_better=False),
    "ece": Metric("ece", "ECE", higher_is_better=False),
}


def accuracy(y: Mask, prediction: Mask) -> float:
    return float(np.mean(y == prediction))


def balanced_accuracy(y: Mask, prediction: Mask) -> float:
    return (recall(y, prediction) + float(np.mean(~prediction[~y]))) / 2


def precision(y: Mask, prediction: Mask) -> float:
    """Eq. 11. It is 0 when nothing is predicted positive."""
    return float(np.sum(y & prediction) / max(prediction.sum(), 1))


def recall(y: Mask, prediction: Mask) -> float:
    """Eq. 12."""
    return float(np.sum(y & prediction) / y.sum())


def f1(y: Mask, prediction: Mask) -> float:
    return float(2 * np.sum(y & prediction) / (y.sum() + prediction.sum()))


def roc_auc(y: Mask, score: Scores) -> float:
    return ranking_metrics(y, score)["roc_auc"]


def pr_auc(y: Mask, score: Scores) -> float:
    """Average precision."""
    return ranking_metrics(y, score)["pr_auc"]


def precision_at_k(y: Mask, score: Scores, k: int | None = None) -> float:
    """The share of positives in the top k rows. By default k is the number of positives.

    Tied rows share their positives, so that the rows' order cannot flatter a method.

    Examples
    --------
    >>> precision_at_k(np.array([True, True, False, False]), np.array([3.0, 1, 1, 0]))
    0.75
    """
    size, ranks = min(k or int(y.sum()), len(y)), np.unique(-score, return_inverse=True)[1]
    rows, hits = (np.r_[0, np.bincount(ranks, weights).cumsum()] for weights in (None, y))
    return float(np.interp(size, rows, hits) / size)


def brier(y: Mask, probability: Scores) -> float:
    """The mean squared error of the probabilities."""
    return float(np.mean((probability - y) ** 2))


def ece(y: Mask, probability: Scores, bins: int = 10) -> float:
    """The expected calibration error: the gap from probability to share of positives, in even bins.

    Examples
    --------
    >>> round(ece(np.array([True, False, False, False]), np.array([0.85, 0.85, 0.05, 0.05])), 2)
    0.2
    """
    places = np.minimum((probability * bins).astype(int), bins - 1)
    return float(np.abs(np.bincount(places, probability - y)).sum() / len(y))


def classification_metrics(y: Mask, predicted: Mask, scores: Scores) -> dict[str, float]:
    """Those that every run logs, and the share of rows that are predicted positive."""
    by_class = (accuracy, balanced_accuracy, precision, recall, f1)
    found = {metric.__name__: metric(y, predicted) for metric in by_class}
    return found | ranking_metrics(y, scores) | {"predicted_positive": float(predicted.mean())}


def ranking_metrics(y: Mask, scores: np.ndarray) -> dict[str, float]:
    """ROC-AUC and average precision. scikit-learn's take longer than a stacked run's training."""
    ranks = np.unique(-scores.astype(float), return_inverse=True)[1]  # tied rows share one
    hits, misses = (np.bincount(ranks, members).cumsum() for members in (y, ~y))
    recall, false_rate = (np.r_[0, counts / counts[-1]] for counts in (hits, misses))
    return {
        "roc_auc": float(np.trapezoid(recall, false_rate)),
        "pr_auc": float(np.diff(recall) @ (hits / (hits + misses))),
    }


def auc_error_by_chance(positives: int, negatives: int) -> float:
    """The standard deviation of the ROC-AUC of random scores, as in Mann and Whitney's test."""
    return float(np.sqrt((positives + negatives + 1) / (12 * positives * negatives)))


def summed_rises(risks: Sequence[float]) -> float:
    """How unevenly a risk fell: the sum of its rises from epoch to epoch, over its first value."""
    return float(np.diff(risks).clip(0).sum() / max(abs(risks[0]), 1e-12))
