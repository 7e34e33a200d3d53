"""Our method: estimate the noise, and predict the true class. `correction/` has the model."""

import warnings

import numpy as np
from scipy.special import logit

from pu_bench.arrays import Matrix
from pu_bench.checks import Rate, Scenario, Share
from pu_bench.correction.estimate import NO_SIGNAL, population_prior, summarise
from pu_bench.correction.model import fit_noise_model
from pu_bench.correction.rates import chance_label_is_wrong
from pu_bench.errors import InputError, NoSignalWarning
from pu_bench.methods.base import PUClassifier, with_parameters


@with_parameters
class NoiseAware(PUClassifier):
    """Learn the true class from labels of which an unknown share is wrong.

    It estimates the prior π and the noise rate η from X and s alone, and removes their bias.

    Parameters
    ----------
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are a sample of the population, or only the unlabelled ones.
    random_state : int, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    prior_, noise_rate_ : float
        The best guesses of π and η, even where the labels show no signal.
    estimate_ : NoiseEstimate
        The same with their intervals, or NaN with no signal.
    chosen_ : str
        The model with the most weight: "mixture", "linear", "kernel", "graph" or "words".
    wrong_label_probability_ : ndarray of shape (n,)
        The chance that each labelled training row is negative. It is NaN for an unlabelled one.

    Notes
    -----
    The method is this project's own. docs/noise.md gives its model and its limits.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(1000) < 400
    >>> X = rng.normal(size=(1000, 2)) + 4 * y[:, None]
    >>> s = rng.random(1000) < np.where(y, 0.6, 0.1)  # a fifth of the labels are wrong
    >>> model = NoiseAware(random_state=0).fit(X, s)
    >>> round(model.noise_rate_, 1), model.score(X, y) > 0.95
    (0.2, True)
    """

    scenario: Scenario = "single_set"

    def _fit(self, X: Matrix, s: np.ndarray, seed: int) -> None:
        self._fit_model(X, s, seed, None)
        self.estimate_ = summarise(self.model_, s, self.scenario)
        if not self.estimate_.estimable:
            warnings.warn(NO_SIGNAL, NoSignalWarning, stacklevel=3)

    def _fit_model(
        self, X: Matrix, s: np.ndarray, seed: int, known: tuple[float, float] | None
    ) -> None:
        model, held_out = fit_noise_model(X, s, seed, known)
        self.model_, self.noise_rate_ = model, model.noise_rate
        self.prior_ = population_prior(model.prior, model.noise_rate, s, self.scenario)
        self.chosen_ = max(model.shares, key=model.shares.__getitem__)
        wrong = chance_label_is_wrong(held_out, s, model.prior, model.noise_rate)
        self.wrong_label_probability_ = np.where(s, wrong, np.nan)

    def _scores(self, X: Matrix) -> np.ndarray:
        # Under case_control the training rows hold more positives than the population does.
        share = np.clip(self.model_.prior, 1e-4, 1 - 1e-4)
        return self.model_.logits(X) + logit(self.prior_) - logit(share)

    def fit_summary(self) -> dict[str, float | str]:
        return {
            "chosen_model": self.chosen_,
            "prior/used": self.prior_,
            "noise/estimated": self.noise_rate_,
            "noise/mixture_share": self.model_.shares["mixture"],
            "noise/evidence": self.model_.gain,
        }


@with_parameters
class NoiseAwareKnown(NoiseAware):
    """`NoiseAware` with π and η given, so that it can learn even past η = 1 − π.

    Parameters
    ----------
    prior : float
        π, the share of positives in the population. It is required.
    noise_rate : float
        η, the share of labelled rows that are negative. It is required.
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are a sample of the population, or only the unlabelled ones.
    random_state : int, RandomState or None, default=None
        Fixes the result.

    Attributes
    ----------
    prior_, noise_rate_, chosen_, wrong_label_probability_
        As in `NoiseAware`. Nothing is estimated, so there is no `estimate_`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(1000) < 400
    >>> X = rng.normal(size=(1000, 2)) + 4 * y[:, None]
    >>> s = rng.random(1000) < np.where(y, 0.15, 0.4)  # four labels in five are wrong
    >>> model = NoiseAwareKnown(prior=0.4, noise_rate=0.8, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.95
    True
    """

    told_true_rates = True

    prior: Share | None = None
    noise_rate: Rate | None = None

    def _fit(self, X: Matrix, s: np.ndarray, seed: int) -> None:
        if self.prior is None or self.noise_rate is None:
            raise InputError("noise_aware_known needs prior= and noise_rate=; noise_aware does not")
        m = s.mean() * (self.scenario == "case_control")
        share = float(m * (1 - self.noise_rate) + (1 - m) * self.prior)
        self._fit_model(X, s, seed, (share, self.noise_rate))

    def _warn_of_faults(self, X: Matrix, s: np.ndarray) -> None:
        # Past η = 1 − π a sound model ranks the unlabelled rows higher, as more of them are positive.
        past_the_limit = self.noise_rate_ > 1 - self.model_.prior
        super()._warn_of_faults(X, ~s if past_the_limit else s)

    def fit_summary(self) -> dict[str, float | str]:
        return {k: v for k, v in super().fit_summary().items() if k != "noise/estimated"}
