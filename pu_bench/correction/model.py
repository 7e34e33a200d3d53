"""Weigh the mixture and the smoothers by how well each predicts the labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from pu_bench.arrays import Mask, Matrix, Rows, RowWeights, Scores
from pu_bench.correction.groundwork import COARSE, FINE, Detail, Groundwork, groundwork
from pu_bench.correction.link import FOR_PRIOR, Link, fit_link
from pu_bench.correction.mixture import Mixture, fit_mixture, mixture_from
from pu_bench.correction.projection import Projection
from pu_bench.correction.smoothers import Identity, Smoother, fit_smoother
from pu_bench.data.marks import require_rows
from pu_bench.data.splitting import at_most_of_each
from pu_bench.data.weights import or_ones, weights_of
from pu_bench.priors.scores import best_strength, label_classifier
from pu_bench.seeds import stream

MOST_ROWS = 15_000  # of each kind, labelled and unlabelled, that the smoothers learn from
# The smoothers' errors differ, so a blend beats the best one even when that is clearly likelier.
BLEND = 0.1
# Log-odds for the mixture before any label is seen: labels too few to choose cannot train the rest.
MIXTURE_START = 3.5
FITTED_RATES = 1.0  # what the mixture's gain owes to fitting its label rates to the same labels
RARE = 1 / 3  # of the size of the cluster that the data's main axis shows


@dataclass(frozen=True)
class NoiseModel:
    """The true class from features: a Gaussian mixture, blended with the linked smoothers."""

    projection: Projection
    mixture: Mixture
    smoothers: dict[str, Smoother]
    blend: dict[str, float]  # each smoother's coefficient in the score that the link reads
    link: Link
    shares: dict[str, float]  # how much of the result is each model's, summing to 1
    prior: float
    noise_rate: float
    gain: float  # the labels' log marginal likelihood, over a constant's

    def logits(self, X: Matrix) -> np.ndarray:
        """The log-odds of the true class."""
        Z = self.projection.transform(X)
        scores = sum(
            self.blend[name] * smoother.scores(X if name == "words" else Z)
            for name, smoother in self.smoothers.items()
        )
        return self.combine(Z, np.asarray(scores))

    def combine(self, Z: np.ndarray, scores: np.ndarray) -> np.ndarray:
        share = self.shares["mixture"]
        return share * self.mixture.logits(Z) + (1 - share) * self.link.calibration.logits(scores)


@dataclass(frozen=True)
class _Smoothed:
    """The smoothers and their blend, before the last link."""

    ground: Groundwork
    smoothers: dict[str, Smoother]
    shares: np.ndarray  # of each in the blend, summing to 1
    coefficients: np.ndarray
    held_out: Scores  # the blend's score for each row


def fit_noise_model(
    X: Matrix,
    s: Mask,
    seed: int,
    known: tuple[float, float] | None = None,
    weights: RowWeights | None = None,
) -> tuple[NoiseModel, np.ndarray]:
    """The model, and each row's held-out logit. `known` is (π, η), if they are given."""
    smoothed = _blend_smoothers(X, s, seed, known, weights, FINE)
    Z, names = smoothed.ground.Z, list(smoothed.smoothers)
    link = fit_link(smoothed.held_out, s, known, weights=weights)
    mixture = fit_mixture(Z, s, or_ones(weights, len(s)), known)
    if not known:
        from_link = _mixture_from_link(smoothed, link, s, weights)
        has_found_a_rare_class = from_link.prior < RARE * mixture.prior
        mixture = from_link if has_found_a_rare_class and from_link.gain > mixture.gain else mixture
    mixture_gain = mixture.gain - (0 if known else FITTED_RATES)
    share = _mixture_share(mixture_gain, link)
    prior, noise_rate = known or _mean_rates(mixture, link, share)
    model = NoiseModel(
        smoothed.ground.projection,
        mixture,
        smoothed.smoothers,
        dict(zip(names, smoothed.coefficients.tolist(), strict=True)),
        link,
        {"mixture": share}
        | dict(zip(names, ((1 - share) * smoothed.shares).tolist(), strict=True)),
        prior,
        noise_rate,
        float(logsumexp([mixture_gain, link.gain], b=0.5)),
    )
    return model, model.combine(Z, smoothed.held_out)


def fit_rates(
    X: Matrix, s: Mask, seed: int, weights: RowWeights | None
) -> tuple[float, float, float]:
    """π, η and the gain alone, from a coarser model."""
    smoothed = _blend_smoothers(X, s, seed, None, weights, COARSE)
    link = fit_link(smoothed.held_out, s, None, FOR_PRIOR, weights)
    mixture = _mixture_from_link(smoothed, link, s, weights)
    mixture_gain = mixture.gain - FITTED_RATES
    prior, noise_rate = _mean_rates(mixture, link, _mixture_share(mixture_gain, link))
    return prior, noise_rate, float(logsumexp([mixture_gain, link.gain], b=0.5))


def _mixture_from_link(
    smoothed: _Smoothed, link: Link, s: Mask, weights: RowWeights | None
) -> Mixture:
    """Started from the link's answer, it finds a rare class, which the data's main axis misses."""
    positive = expit(link.calibration.logits(smoothed.held_out))
    return mixture_from(positive, smoothed.ground.Z, s, or_ones(weights, len(s)), None)


def _mixture_share(mixture_gain: float, link: Link) -> float:
    return float(expit(mixture_gain + MIXTURE_START - link.gain))


def _mean_rates(mixture: Mixture, link: Link, mixture_share: float) -> tuple[float, float]:
    rates = [[fit.prior, fit.noise_rate] for fit in (mixture, link)]
    prior, noise_rate = np.average(rates, 0, [mixture_share, 1 - mixture_share]).tolist()
    return prior, noise_rate


def _blend_smoothers(
    X: Matrix,
    s: Mask,
    seed: int,
    known: tuple[float, float] | None,
    weights: RowWeights | None,
    detail: Detail,
) -> _Smoothed:
    """Fit the smoothers, and weigh each by how well its own link explains the labels."""
    require_rows(s, 2, "estimating the noise")
    rows = np.sort(at_most_of_each(s, MOST_ROWS, stream(seed, "smoothers")))
    ground = groundwork(X, rows, seed, detail, weights)
    smoothers, scores = _fit_smoothers(X, ground, s, rows, seed, weights_of(weights, rows))
    # Past η = 1 − π it is the negatives that are labelled more often.
    sign = -1 if known and known[1] > 1 - known[0] else 1
    gains = np.array([fit_link(sign * g, s, known, weights=weights).gain for g in scores])
    shares = softmax(gains / (1 + BLEND * max(gains.max(), 0)))
    coefficients = sign * shares / scores.std(axis=1).clip(1e-12)
    return _Smoothed(ground, smoothers, shares, coefficients, coefficients @ scores)


def _fit_smoothers(
    X: Matrix, ground: Groundwork, s: Mask, rows: Rows, seed: int, weights: RowWeights | None
) -> tuple[dict[str, Smoother], np.ndarray]:
    """The smoothers, learnt from `rows`, and their held-out scores of shape (smoothers, n)."""
    Z = ground.Z
    fits = {name: fit_smoother(basis, s[rows]) for name, basis in ground.bases.items()}
    if sparse.issparse(X) and Z.shape[1] < X.shape[1]:  # the components lose the rare words
        C, held_out = best_strength(X[rows], s[rows], seed, weights)
        fitted = label_classifier(C).fit(X[rows], s[rows], weights)
        fits["words"] = Smoother(Identity(), fitted.coef_[0], fitted.intercept_[0]), held_out
    scores, others = np.zeros((len(fits), len(s))), np.setdiff1d(np.arange(len(s)), rows)
    for index, (name, (smoother, held_out)) in enumerate(fits.items()):
        scores[index, rows] = held_out
        if len(others):
            scores[index, others] = smoother.scores((X if name == "words" else Z)[others])
    return {name: smoother for name, (smoother, _) in fits.items()}, scores
