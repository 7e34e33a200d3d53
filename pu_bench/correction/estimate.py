"""π and η for the population, and how far the data fixes them."""

import warnings

import numpy as np
from numpy.typing import ArrayLike

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, RowWeights, Scores
from pu_bench.checks import RandomState, Scenario, check_arguments
from pu_bench.correction.blend import Blend
from pu_bench.correction.bound import hidden_share_at_most
from pu_bench.correction.checked import estimate_from_checked, fit_correction
from pu_bench.correction.folds import without_copies
from pu_bench.correction.model import NoiseModel, fit_noise_model
from pu_bench.correction.rates import ANY_SHARE, TINY, NoiseEstimate
from pu_bench.data.checked import read_checked
from pu_bench.data.features import read_sample
from pu_bench.data.weights import as_evidence
from pu_bench.errors import NoSignalWarning
from pu_bench.priors.shares import clipped
from pu_bench.seeds import as_seed

LEAST_GAIN = 1.5  # the log of the Bayes factor below which the labels could be random
NO_SIGNAL = "the labelled rows look like the population, so neither π nor η can be estimated"

Fitted = NoiseModel | Blend


def _labelled_shares(
    s: Mask, scenario: Scenario, weights: RowWeights | None
) -> tuple[float, float]:
    """The labelled share of the rows as the model counts them, and that of the population."""
    counted = float(np.average(s, weights=as_evidence(weights, s)))
    return counted, float(np.average(s, weights=weights)) if scenario == "single_set" else 0.0


def population_prior(
    share: float, noise_rate: float, s: Mask, scenario: Scenario, weights: RowWeights | None = None
) -> float:
    """π from the share of positives among the rows as the model counts them.

    The two differ under case-control, where the population has no labelled rows, and with weights.
    """
    counted, real = _labelled_shares(s, scenario, weights)
    among_unlabelled = (share - counted * (1 - noise_rate)) / (1 - counted)
    return float(np.clip(real * (1 - noise_rate) + (1 - real) * among_unlabelled, TINY, 1 - TINY))


def counted_share(
    prior: float, noise_rate: float, s: Mask, scenario: Scenario, weights: RowWeights | None
) -> float:
    """The inverse of `population_prior`."""
    counted, real = _labelled_shares(s, scenario, weights)
    among_unlabelled = (prior - real * (1 - noise_rate)) / (1 - real)
    return counted * (1 - noise_rate) + (1 - counted) * among_unlabelled


def summarise(
    model: Fitted, held_out: Scores, s: Mask, scenario: Scenario, weights: RowWeights | None = None
) -> NoiseEstimate:
    """What the labels alone say of the rates, for the population of this scenario.

    The ranges are the link's, which trusts no cluster, stretched to hold the guesses.
    """
    if model.gain < LEAST_GAIN:
        return NoiseEstimate(np.nan, ANY_SHARE, np.nan, ANY_SHARE, estimable=False)
    shares, rates = model.link.intervals_around(model.prior, model.noise_rate)
    low, high = (
        population_prior(*ends, s, scenario, weights) for ends in zip(shares, rates, strict=True)
    )
    labelled = _labelled_shares(s, scenario, weights)[1]
    hidden = hidden_share_at_most(held_out, s, as_evidence(weights, s))
    return NoiseEstimate(
        prior=population_prior(model.prior, model.noise_rate, s, scenario, weights),
        prior_interval=ANY_SHARE,
        noise_rate=model.noise_rate,
        noise_rate_interval=ANY_SHARE,
        estimable=True,
        prior_at_most=labelled + (1 - labelled) * hidden,
        prior_range_if_pure=(low, high),
        noise_rate_range_if_pure=rates,
    )


def estimate_noise(
    X: FeaturesLike,
    s: LabelsLike,
    *,
    checked: ArrayLike | None = None,
    scenario: Scenario = "single_set",
    prepare: bool = True,
    random_state: RandomState = 0,
) -> NoiseEstimate:
    """Estimate how many rows are positive (π), and how many labelled rows are not (η).

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n, d)
        The features, in any form that the estimators take.
    s : array of shape (n,)
        1 or True for a labelled row, and 0, -1 or False for the rest.
    checked : array of shape (n,) or None, default=None
        The true class of the rows that `rows_to_check` drew: 1 or 0, and NaN for the others. The
        intervals then hold whatever the noise looks like.
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are a sample of the population, or only the unlabelled ones.
    prepare : bool, default=True
        Whether to prepare X as the estimators do. If not, it must hold finite numbers.
    random_state : int, RandomState or None, default=0
        Fixes the result.

    Returns
    -------
    NoiseEstimate
        The best guesses `prior` and `noise_rate`, and the bound `prior_at_most`. Only checked rows
        give intervals.

    Warns
    -----
    NoSignalWarning
        If the labelled rows look like the rest, and none is checked. The estimates are then NaN.

    Notes
    -----
    Without checked rows, the guesses assume that η < 1 − π, that labels fall at random within each
    class, and that each class is pure somewhere. On real labels they can be many times off.
    The method is this project's own: see docs/noise.md.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(1000) < 400
    >>> X = rng.normal(size=(1000, 2)) + 4 * y[:, None]
    >>> s = rng.random(1000) < np.where(y, 0.6, 0.1)  # a fifth of the labels are wrong
    >>> found = estimate_noise(X, s)
    >>> round(found.prior, 1), round(found.noise_rate, 1)
    (0.4, 0.2)
    """
    check_arguments(estimate_noise, {"scenario": scenario, "random_state": random_state})
    features, labelled = read_sample(X, s, prepare)
    truths, seed = read_checked(checked, len(labelled)), as_seed(random_state)
    kept, places, _ = without_copies(features, labelled)
    model, held_out = fit_noise_model(features[kept], labelled[kept], seed)
    if truths is not None:
        correction = fit_correction(held_out[places], features, labelled, truths, scenario, seed)
        return estimate_from_checked(correction, labelled, truths, scenario)
    estimate = summarise(model, held_out, labelled[kept], scenario)
    if not estimate.estimable:
        warnings.warn(NO_SIGNAL, NoSignalWarning, stacklevel=2)
    return estimate


def best_guess(
    X: Matrix, s: Mask, scenario: Scenario, seed: int, weights: RowWeights | None = None
) -> tuple[float, float]:
    """Estimate π and η quickly. Where the labels show no signal it warns, and still gives numbers."""
    kept, _, weights = without_copies(X, s, weights)
    s = s[kept]
    model, _ = fit_noise_model(X[kept], s, seed, weights=as_evidence(weights, s), for_prior=True)
    if model.gain < LEAST_GAIN:
        warnings.warn(NO_SIGNAL, NoSignalWarning, stacklevel=2)
    prior = population_prior(model.prior, model.noise_rate, s, scenario, weights)
    return clipped(prior), model.noise_rate


def corrected(*, X: Matrix, s: Mask, scenario: Scenario, seed: int) -> float:
    """The prior, estimated together with the noise rate. It is the default.

    It fits a quicker form of `estimate_noise`'s model, and gives its best guess, with a
    `NoSignalWarning`, even where the labels show no signal.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
        Finite features.
    s : ndarray of shape (n,)
        True for the labelled rows.
    scenario : {"single_set", "case_control"}
        Whether all rows are a sample of the population, or the unlabelled ones alone.
    seed : int
        Fixes every use of chance.

    Returns
    -------
    float
        The prior, clipped to [0.01, 0.95].

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> 0.4 < corrected(X=X, s=s, scenario="single_set", seed=0) < 0.7
    True
    """
    return best_guess(X, s, scenario, seed)[0]
