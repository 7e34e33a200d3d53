"""Signs that a fitted model has failed, found without any true label."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from pu_bench.arrays import Mask, Rows, Scores
from pu_bench.data.splitting import at_most_of_each
from pu_bench.errors import (
    FitWarning,
    OneClassWarning,
    RanksBackwardsWarning,
    TooFewPositivesWarning,
)
from pu_bench.metrics import auc_error_by_chance, ranking_metrics
from pu_bench.seeds import stream

PROBE_ROWS = 200  # of each kind, labelled and unlabelled
BEYOND_CHANCE = 3.0  # standard errors: about one in 700 models that rank at random goes so far
FAR_BELOW = 1 / 3  # of the prior. A model that calls fewer rows positive has a recall below this

UNBALANCED = "If positives are rare, set trainer.balance=auto (in Python, balance='auto')"

WARNINGS: dict[str, type[FitWarning]] = {
    "one_class": OneClassWarning,
    "ranks_backwards": RanksBackwardsWarning,
    "too_few_positives": TooFewPositivesWarning,
}
FIT_DIAGNOSES_ITSELF = ContextVar("fit_diagnoses_itself", default=True)


@contextmanager
def diagnosed_by_the_caller() -> Iterator[None]:
    """Inside it `fit` gives no FitWarning, and so need not score all its training rows."""
    token = FIT_DIAGNOSES_ITSELF.set(False)
    try:
        with warnings.catch_warnings(action="ignore", category=FitWarning):
            yield
    finally:
        FIT_DIAGNOSES_ITSELF.reset(token)


def probe_rows(s: Mask, seed: int) -> Rows:
    """The positions of a few hundred labelled and unlabelled rows, which are cheap to score."""
    return at_most_of_each(np.asarray(s, bool), PROBE_ROWS, stream(seed, "probe"))


def diagnose(
    s: Mask, scores: Scores, predicted_positive: float, prior: float | None, balance: object = None
) -> dict[str, str]:
    """What is wrong with a fitted model.

    Parameters
    ----------
    s : ndarray of shape (n,)
        True for the labelled ones among some training rows, such as `probe_rows` picks.
    scores : ndarray of shape (n,)
        The model's scores for those rows.
    predicted_positive : float
        The share of a fair sample of rows that the model calls positive.
    prior : float or None
        The share of positives that the model was given or estimated, if any.
    balance : "auto", bool or None, default=None
        The model's setting of that name, if it has one. It decides the advice.

    Returns
    -------
    dict
        A sentence for each fault, to follow the model's name. The keys are those of `WARNINGS`.

    Examples
    --------
    >>> s = np.arange(100) < 20
    >>> list(diagnose(s, np.arange(100.0), predicted_positive=0.01, prior=0.4))
    ['ranks_backwards', 'too_few_positives']
    """
    found, advice = {}, f". {UNBALANCED}" if balance is False else ""
    beside = "" if prior is None else f", against a prior of {prior:.1%}"
    called = f"{predicted_positive:.1%} of rows are called positive{beside}"
    if predicted_positive in (0, 1):
        found["one_class"] = f"predicts one class: {called}"
    s = np.asarray(s, bool)
    auc = ranking_metrics(s, scores)["roc_auc"] if s.any() and not s.all() else 0.5
    if auc < 0.5 and 0.5 - auc > BEYOND_CHANCE * auc_error_by_chance(s.sum(), (~s).sum()):
        found["ranks_backwards"] = (
            f"ranks backwards: its own labelled rows score below the rest (AUC {auc:.2f}). "
            f"Do not use its scores{advice}"
        )
    if prior is not None and 0 < predicted_positive < FAR_BELOW * prior:
        found["too_few_positives"] = (
            f"finds too few positives: {called}. Check the prior, or take the rows that "
            f"score highest{advice}"
        )
    return found
