"""Scores of predictions against true labels."""

from collections.abc import Sequence

import numpy as np

from pu_bench.arrays import Mask


def classification_metrics(y: Mask, predicted: np.ndarray, scores: np.ndarray) -> dict[str, float]:
    """Metrics from 0 to 1, for boolean `y` and `predicted` and real `scores`.

    Precision (eq. 11) is 0 when nothing is predicted positive. PR-AUC is average precision.
    """
    hits = np.sum(y & predicted)
    recall = hits / y.sum()  # eq. 12
    specificity = np.mean(~predicted[~y])
    metrics = {
        "accuracy": np.mean(y == predicted),
        "balanced_accuracy": (recall + specificity) / 2,
        "precision": hits / max(predicted.sum(), 1),
        "recall": recall,
        "f1": 2 * hits / (y.sum() + predicted.sum()),
        **ranking_metrics(y, scores),
        "predicted_positive": predicted.mean(),
    }
    return {name: float(value) for name, value in metrics.items()}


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
