"""Scores that need no negatives. `s` is the boolean mask of labelled rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import assert_all_finite

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, RowWeights, Scores
from pu_bench.checks import Rate, Scenario, Share, check_arguments
from pu_bench.data.marks import population, read_marks
from pu_bench.data.weights import or_ones
from pu_bench.errors import InputError
from pu_bench.metrics import ranking_metrics

ScoreName = Literal["lee_liu", "pu_auc", "precision", "recall", "f1", "accuracy"]


def ranking_scores(estimator: BaseEstimator, X: FeaturesLike) -> Scores:
    """A fitted classifier's score for the positive class, above 0 where it predicts that class."""
    if hasattr(estimator, "decision_function"):
        return np.asarray(estimator.decision_function(X), float)
    return np.asarray(estimator.predict_proba(X)[:, -1], float) - 0.5


def lee_liu(
    s: Mask, predicted: Mask, scenario: Scenario = "single_set", weights: RowWeights | None = None
) -> float:
    """recall²/P(predict positive), which is precision × recall/π (Lee and Liu 2003)."""
    w, sample = or_ones(weights, len(s)), population(s, scenario)
    recall, called = (np.average(predicted[rows], weights=w[rows]) for rows in (s, sample))
    return float(recall**2 / max(called, 1 / sample.sum()))


def corrected_recall(on_p: float, on_u: float, prior: float, noise_rate: float) -> float:
    """The share of positives that a model finds (TPR), from the shares that it predicts positive.

    Those are `on_p` = (1 − η)·TPR + η·FPR among the labelled rows, and `on_u` = π·TPR + (1 − π)·FPR
    in the population. This solves the two for TPR, which by chance may fall outside [0, 1].
    """
    return ((1 - prior) * on_p - noise_rate * on_u) / (1 - prior - noise_rate)


def corrected_metrics(
    s: Mask,
    predicted: Mask,
    prior: float,
    noise_rate: float = 0.0,
    scenario: Scenario = "single_set",
) -> dict[str, float]:
    """Estimates of precision, recall, F1 and accuracy against the true class."""
    on_p, on_u = predicted[s].mean(), predicted[population(s, scenario)].mean()
    recall = corrected_recall(on_p, on_u, prior, noise_rate)
    # The share of true positives cannot lie outside these limits, though its estimate can.
    hits = np.clip(prior * recall, max(0, prior + on_u - 1), min(prior, on_u))
    return {
        "precision": float(hits / on_u) if on_u else 0.0,
        "recall": float(hits / prior),
        "f1": float(2 * hits / (prior + on_u)),
        "accuracy": float(1 - prior - on_u + 2 * hits),
    }


@dataclass(frozen=True)
class Scorer:
    """What `make_scorer` returns. It is a class so that it can be pickled."""

    name: ScoreName
    prior: float | None
    noise_rate: float
    scenario: Scenario

    def __call__(self, estimator: BaseEstimator, X: FeaturesLike, y: LabelsLike) -> float:
        s, codes = read_marks(y)
        if self.name == "pu_auc":
            scores = ranking_scores(estimator, X)
            assert_all_finite(scores)
            return ranking_metrics(s, scores)["roc_auc"]
        predicted = np.asarray(estimator.predict(X)) == codes[1]
        if self.name == "lee_liu":
            return lee_liu(s, predicted, self.scenario)
        assert self.prior is not None
        metrics = corrected_metrics(s, predicted, self.prior, self.noise_rate, self.scenario)
        return metrics[self.name]


def make_scorer(
    name: ScoreName,
    *,
    prior: Share | None = None,
    noise_rate: Rate = 0.0,
    scenario: Scenario = "single_set",
) -> Scorer:
    """A score that needs no negatives, for `scoring=` in scikit-learn's searches.

    Parameters
    ----------
    name : {"lee_liu", "pu_auc", "precision", "recall", "f1", "accuracy"}
        "lee_liu" is recall²/P(predict positive), and "pu_auc" the AUC of labelled against
        unlabelled rows. The others estimate that metric against the true class.
    prior : float or None, default=None
        The share of positives in the population, which the last four need.
    noise_rate : float, default=0.0
        The share of labelled rows that are negative, for which the last four are corrected.
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are a sample of the population, or the unlabelled ones alone.

    Returns
    -------
    callable
        `scorer(estimator, X, s)`, which is higher for a better model.

    References
    ----------
    Lee and Liu (2003), Learning with positive and unlabeled examples using weighted logistic
    regression.

    Examples
    --------
    >>> from pu_bench import make_estimator
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = make_estimator("weighted_logistic", random_state=0).fit(X, s)
    >>> make_scorer("f1", prior=0.5)(model, X, s) > 0.9
    True
    """
    check_arguments(make_scorer, locals())
    if name not in ("lee_liu", "pu_auc"):
        if prior is None:
            raise InputError(f"the score {name!r} needs prior=; estimate_prior(X, s) gives one")
        if noise_rate >= 1 - prior:
            raise InputError(f"noise_rate={noise_rate} should be below 1 − prior = {1 - prior:g}")
    return Scorer(name, prior, noise_rate, scenario)
