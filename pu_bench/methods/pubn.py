"""PUbN (Hsieh et al. 2019): learn with biased negatives, or with none."""

import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from torch import Tensor

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, RowWeights
from pu_bench.checks import Rate
from pu_bench.correction.estimate import best_guess
from pu_bench.data.marks import population
from pu_bench.data.weights import or_ones, quantile, weights_of
from pu_bench.errors import InputError
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.training.losses import Loss, logistic
from pu_bench.training.objectives import Batch, Objective, PURisk
from pu_bench.training.trainer import Job, Trained


def negative_weights(
    sigma: np.ndarray,
    known: np.ndarray,
    sample: np.ndarray,
    share: float,
    weights: RowWeights | None = None,
) -> np.ndarray:
    """Each row's weight in the risk of the negatives that are never observed.

    σ is the chance that a row is of a kind that is observed. The `share` of the population `sample`
    where it is lowest weighs 1 − σ. Elsewhere the `known` rows' weights stand in, times (1 − σ)/σ.
    """
    low = sigma <= quantile(sigma[sample], share, weights_of(weights, sample), "linear")
    of_sample = sample * or_ones(weights, len(sample))
    return (1 - sigma) * np.where(low, of_sample / of_sample.sum(), known / sigma.clip(1e-3))


@dataclass(frozen=True)
class Weighted(Objective):
    """Each row has a weight `as_positive` and a weight `as_negative`."""

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        positive = batch.of("as_positive") * logistic(batch.scores)
        risk = (positive + batch.of("as_negative") * logistic(-batch.scores)).mean(-1)
        return risk, risk


@with_parameters
class PUbN(BalancedNetwork):
    """Learns from positives, unlabelled rows and, if there are any, negatives of one kind only.

    A first network learns, by nnPU, the chance σ that a row is of a kind that is observed. A
    second learns the class from rows weighted by σ.

    Parameters
    ----------
    rho : float
        The population's share of the kind of negative that is observed. Above 0, `fit` needs
        `negatives`.
    coverage : float
        The share of the other negatives that is taken from the population sample: its paper's
        τ.

    Attributes
    ----------
    negatives_ : ndarray of shape (n,) or None
        The mask that `fit` was given.

    References
    ----------
    Hsieh, Niu and Sugiyama (2019), Classification from positive, unlabeled and biased negative
    data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = PUbN(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _loss_goes_flat = False

    rho: Rate = 0.0
    coverage: Rate = 0.7

    def fit(  # type: ignore[override]
        self,
        X: FeaturesLike,
        y: LabelsLike,
        negatives: LabelsLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled and unlabelled rows, and from any known negatives.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n, d)
            The features, in any units. They may hold categories, and NaN for an empty cell.
        y : array of shape (n,)
            1 or True where a row is labelled, and 0, -1 or False elsewhere.
        negatives : array of shape (n,) or None, default=None
            True where an unlabelled row is known to be negative. It needs `rho` above 0.
        sample_weight : array of shape (n,) or None, default=None
            How much of the population each row stands for.

        Returns
        -------
        self
            The fitted estimator.
        """
        self.negatives_ = None if negatives is None else np.asarray(negatives, bool)
        return super().fit(X, y, sample_weight)

    def plan(self, X: FeaturesLike, y: LabelsLike) -> Job:
        """Describe the two trainings without doing them. Only `fit` takes negatives."""
        self.negatives_ = None
        return super().plan(X, y)

    def _job(self, X: Matrix, s: Mask, seed: int) -> Job:
        first = super()._job(X, s, seed)
        # A copy holds the first network, so that it is never taken for the fitted model.
        return replace(first, then=partial(copy.copy(self)._second_job, X, s, first))

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        """Train the first network by nnPU, with every observed kind of row as the positive class."""
        given, every_row = self.negatives_, self._for_every_row(s)
        if given is not None and (given.shape != every_row.shape or (every_row[given] == 1).any()):
            raise InputError("negatives should be a mask of the rows, and hold no labelled one")
        negatives = self._negatives(s)
        if negatives.any() != (self.rho > 0):
            raise InputError("give both rho= and fit's negatives=, or neither")
        rows = ~negatives | (self.scenario == "single_set")
        weights = weights_of(self.training_weights, rows)
        self.prior_ = self.prior or best_guess(X[rows], s[rows], self.scenario, seed, weights)[0]
        if self.prior_ + self.rho >= 1:
            raise InputError(
                f"rho={self.rho} and the prior {self.prior_:.2f} should sum to below 1"
            )
        known = self._per_draw(np.add(*self._observed_weights(s)), s)
        return PURisk(Loss(logistic), "kiryo"), {
            "labelled": known / known[known > 0].min(),
            "population": population(s | negatives, self.scenario),
            "prior": self.prior_ + self.rho,
        }

    def _second_job(self, X: Matrix, s: Mask, first: Job, trained: Trained) -> Job:
        """Weigh the rows by the first network's σ, for the second network to learn from."""
        self.finish(trained)
        sigma, sample = expit(self._scores(X)), population(s | self._negatives(s), self.scenario)
        positive, negative = self._observed_weights(s)
        share = self.coverage * (1 - (self.prior_ + self.rho))
        negative += negative_weights(
            sigma, positive + negative, sample, share, self.training_weights
        )
        if self._is_balanced:  # σ stays unbalanced, since the weights need it as a probability
            positive, negative = positive / (2 * self.prior_), negative / (2 * (1 - self.prior_))
        weights = {"as_positive": positive, "as_negative": negative}
        return Job(first.recipe, Weighted(), {k: self._per_draw(w, s) for k, w in weights.items()})

    def _negatives(self, s: Mask) -> Mask:
        return np.zeros_like(s) if self.negatives_ is None else self._weighed(self.negatives_)

    def _observed_weights(self, s: Mask) -> tuple[np.ndarray, np.ndarray]:
        """π shared among the labelled rows, and ρ among the known negatives."""
        return self.prior_ * self._shares_of(s), self.rho * self._shares_of(self._negatives(s))
