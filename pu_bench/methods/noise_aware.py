"""Our quick method: estimate the noise, and predict the true class. `correction/` has the model."""

import numpy as np

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.checks import Rate, Share
from pu_bench.correction.estimate import counted_share
from pu_bench.correction.model import NoiseModel, fit_noise_model
from pu_bench.data.weights import as_evidence
from pu_bench.errors import InputError
from pu_bench.methods.base import PUClassifier, with_parameters
from pu_bench.methods.correcting import Correcting


@with_parameters
class NoiseAware(Correcting):
    """Learn the true class from labels of which an unknown share is wrong.

    It estimates the prior π and the noise rate η from X and s alone, and removes their bias. Errors
    that look like positives are not counted, unless `fit` is given checked rows.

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

    def _fit_model(
        self, X: Matrix, s: Mask, seed: int, weights: RowWeights | None
    ) -> tuple[NoiseModel, Scores]:
        return fit_noise_model(X, s, seed, weights=as_evidence(weights, s))

    def fit_summary(self) -> dict[str, float | str]:
        return super().fit_summary() | {"noise/mixture_share": self.model_.shares["mixture"]}


@with_parameters
class NoiseAwareKnown(NoiseAware):
    """`NoiseAware` with π and η given, so that it can learn even past η = 1 − π.

    Parameters
    ----------
    prior : float
        π, the share of positives in the population. It is required.
    noise_rate : float
        η, the share of labelled rows that are negative. It is required.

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

    def _fit_model(
        self, X: Matrix, s: Mask, seed: int, weights: RowWeights | None
    ) -> tuple[NoiseModel, Scores]:
        if self.prior is None or self.noise_rate is None:
            raise InputError("noise_aware_known needs prior= and noise_rate=; noise_aware does not")
        share = counted_share(self.prior, self.noise_rate, s, self.scenario, weights)
        return fit_noise_model(X, s, seed, (share, self.noise_rate), as_evidence(weights, s))

    def _warn_of_faults(self, X: Matrix, s: np.ndarray) -> None:
        # Past η = 1 − π a sound model ranks the unlabelled rows higher, as more of them are positive.
        past_the_limit = self.noise_rate_ > 1 - self.model_.prior
        PUClassifier._warn_of_faults(self, X, ~s if past_the_limit else s)

    def fit_summary(self) -> dict[str, float | str]:
        estimates = ("/estimated", "/low", "/high")
        return {k: v for k, v in super().fit_summary().items() if not k.endswith(estimates)}
