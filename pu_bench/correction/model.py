"""Weigh the mixture and the smoothers by how well each predicts the labels."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import expit, logsumexp, softmax

from pu_bench.arrays import Mask, Matrix, Rows, RowWeights, Scores
from pu_bench.correction.feature_maps import COARSE, FINE, FeatureMaps, feature_maps
from pu_bench.correction.link import FOR_PRIOR, STEEP, Link, fit_link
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
        """The log-odds, from the projected rows and the smoothers' blended scores."""
        share = self.shares["mixture"]
        return share * self.mixture.logits(Z) + (1 - share) * self.link.calibration.logits(scores)


def fit_noise_model(
    X: Matrix,
    s: Mask,
    seed: int,
    known: tuple[float, float] | None = None,
    weights: RowWeights | None = None,
    for_prior: bool = False,
) -> tuple[NoiseModel, Scores]:
    """The model, and each row's held-out logit. `known` is (π, η), if they are given.

    `for_prior` makes the coarser and quicker model that serves for π and η alone.
    """
    require_rows(s, 2, "estimating the noise")
    rows = np.sort(at_most_of_each(s, MOST_ROWS, stream(seed, "smoothers")))
    maps = feature_maps(X, rows, seed, COARSE if for_prior else FINE, weights)
    smoothers, scores = _fit_smoothers(X, maps, s, rows, seed, weights_of(weights, rows))
    shares, coefficients = _weigh_smoothers(scores, s, known, weights)
    held_out = coefficients @ scores
    link = fit_link(held_out, s, known, FOR_PRIOR if for_prior else STEEP, weights)

    guess, w = expit(link.calibration.logits(held_out)), or_ones(weights, len(s))
    if for_prior:
        mixture = mixture_from(guess, maps.Z, s, w, None)
    else:
        mixture = _best_mixture(guess, maps.Z, s, w, known)
    mixture_gain = mixture.gain - (0 if known else FITTED_RATES)
    share = float(expit(mixture_gain + MIXTURE_START - link.gain))
    rates = [[fit.prior, fit.noise_rate] for fit in (mixture, link)]
    prior, noise_rate = known or np.average(rates, 0, [share, 1 - share]).tolist()
    smoother_shares = dict(zip(smoothers, ((1 - share) * shares).tolist(), strict=True))
    model = NoiseModel(
        maps.projection,
        mixture,
        smoothers,
        dict(zip(smoothers, coefficients.tolist(), strict=True)),
        link,
        {"mixture": share} | smoother_shares,
        prior,
        noise_rate,
        float(logsumexp([mixture_gain, link.gain], b=0.5)),
    )
    return model, model.combine(maps.Z, held_out)


def _fit_smoothers(
    X: Matrix, maps: FeatureMaps, s: Mask, rows: Rows, seed: int, weights: RowWeights | None
) -> tuple[dict[str, Smoother], np.ndarray]:
    """The smoothers, learnt from `rows`, and their held-out scores of shape (smoothers, n)."""
    fits = {name: fit_smoother(basis, s[rows]) for name, basis in maps.bases.items()}
    if sparse.issparse(X) and maps.Z.shape[1] < X.shape[1]:  # the components lose the rare words
        C, held_out = best_strength(X[rows], s[rows], seed, weights)
        fitted = label_classifier(C).fit(X[rows], s[rows], weights)
        fits["words"] = Smoother(Identity(), fitted.coef_[0], fitted.intercept_[0]), held_out
    scores, others = np.zeros((len(fits), len(s))), np.setdiff1d(np.arange(len(s)), rows)
    for index, (name, (smoother, held_out)) in enumerate(fits.items()):
        scores[index, rows] = held_out
        if len(others):
            scores[index, others] = smoother.scores((X if name == "words" else maps.Z)[others])
    return {name: smoother for name, (smoother, _) in fits.items()}, scores


def _weigh_smoothers(
    scores: np.ndarray, s: Mask, known: tuple[float, float] | None, weights: RowWeights | None
) -> tuple[np.ndarray, np.ndarray]:
    """Each smoother's share of the blend, by how well its link fits the labels; and its coefficient."""
    # Past η = 1 − π it is the negatives that are labelled more often.
    sign = -1 if known and known[1] > 1 - known[0] else 1
    gains = np.array([fit_link(sign * g, s, known, weights=weights).gain for g in scores])
    shares = softmax(gains / (1 + BLEND * max(gains.max(), 0)))
    return shares, sign * shares / scores.std(axis=1).clip(1e-12)


def _best_mixture(
    guess: Scores, Z: np.ndarray, s: Mask, w: RowWeights, known: tuple[float, float] | None
) -> Mixture:
    """The mixture from the data's main axis, unless one from the link's `guess` finds a rare class."""
    from_axis = fit_mixture(Z, s, w, known)
    if known:
        return from_axis
    from_link = mixture_from(guess, Z, s, w, None)
    is_rare = from_link.prior < RARE * from_axis.prior
    return from_link if is_rare and from_link.gain > from_axis.gain else from_axis
