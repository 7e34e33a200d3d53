"""`noise_stack`'s learners. The first three estimate the rates, with which the last two are trained."""

from dataclasses import dataclass

import numpy as np

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.correction.blend import Blend, Fits, FittedLearner, fit_blend
from pu_bench.correction.boosting import fit_boosted
from pu_bench.correction.forest import fit_forest
from pu_bench.correction.model import NoiseModel, fit_noise_model
from pu_bench.correction.projection import Projected
from pu_bench.correction.rates import TINY, label_rates
from pu_bench.correction.veto import FEWEST_LABELS, MOST_LABELS, fit_veto
from pu_bench.data.splitting import at_most_of_each
from pu_bench.data.weights import or_ones, weights_of
from pu_bench.priors.scores import stratified_folds
from pu_bench.seeds import child_seed, stream

MOST_ROWS = 20_000  # of each kind, labelled and unlabelled, that the learners are trained on
MOST_FEATURES = 300  # of wider input, trees and networks get the principal components


@dataclass(frozen=True)
class Smoothed:
    """`noise_aware`'s model as a learner."""

    model: NoiseModel

    def scores(self, X: Matrix) -> Scores:
        return self.model.logits(X)


@dataclass(frozen=True)
class VetoedBlend(Blend):
    """A veto should change the rows' order, and not how sure the model is.

    So each quantile of the vetoed log-odds is moved back to where it was before the veto.
    """

    veto: FittedLearner  # its scores are added to the log-odds
    quantiles: np.ndarray
    moves: np.ndarray

    def logits(self, X: Matrix) -> Scores:
        return self.moved_back(super().logits(X) + self.veto.scores(X))

    def moved_back(self, vetoed: Scores) -> Scores:
        return vetoed + np.interp(vetoed, self.quantiles, self.moves)


def fit_stack(X: Matrix, s: Mask, seed: int, weights: RowWeights | None) -> tuple[Blend, Scores]:
    """The blend, and each row's held-out logit."""
    rows = np.sort(at_most_of_each(s, MOST_ROWS, stream(seed, "stack")))
    fits = _fit_learners(X[rows], s[rows], seed, weights_of(weights, rows))
    if len(rows) < len(s):  # the other rows are held out too
        for name, (learner, held_out) in fits.items():
            scores = learner.scores(X)
            scores[rows] = held_out
            fits[name] = learner, scores
    fitted_veto = fits.pop("veto", None)
    blend = fit_blend(fits, s, weights)
    held_out = blend.of_scores([scores for _, scores in fits.values()])
    if fitted_veto is None:
        return blend, held_out
    veto, losses = fitted_veto
    before, after = np.quantile([held_out, held_out + losses], np.linspace(0, 1, 41), axis=1).T
    vetoed = VetoedBlend(**vars(blend), veto=veto, quantiles=after, moves=before - after)
    return vetoed, vetoed.moved_back(held_out + losses)


def _fit_learners(X: Matrix, s: Mask, seed: int, weights: RowWeights | None) -> Fits:
    from pu_bench.correction.network import fit_networks  # a saved model scores without torch

    model, smoothed = fit_noise_model(X, s, seed, weights=weights)
    w = or_ones(weights, len(s))
    is_wide, seed = X.shape[1] > MOST_FEATURES, child_seed(seed, "learners")
    Z, folds = model.projection.transform(X) if is_wide else X, stratified_folds(s, seed)
    fits: Fits = {
        "smoothers": (Smoothed(model), smoothed),
        "forest": fit_forest(Z, s, weights, seed),
        # With these rates f is P(s = 1 | x) itself, so no guess at π can confirm itself.
        "plain boosting": fit_boosted(Z, s, w, folds, (TINY, 1 - TINY), seed, random_splits=True),
    }
    first, m = fit_blend(fits, s, weights), float(np.average(s, weights=w))
    e0, e1 = map(float, label_rates(first.prior, first.noise_rate, m))
    fits["boosting"] = fit_boosted(Z, s, w, folds, (e0, e1), seed)
    fits["network"] = fit_networks(Z, s, w, folds, (e0, e1), seed)
    # The range of a principal component means little.
    if FEWEST_LABELS < s.sum() <= MOST_LABELS and not is_wide:
        fits["veto"] = fit_veto(X, s, w, seed)
    for name in list(fits)[1:] if is_wide else ():
        fits[name] = Projected(model.projection, fits[name][0]), fits[name][1]
    return fits
