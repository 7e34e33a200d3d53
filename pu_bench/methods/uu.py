"""Learning from two unlabelled sets (Lu et al. 2019, 2020), of which a noisy P is one.

The papers' shares of positives are here θ = 1 − η for P, and θ′ = π for U.
"""

from dataclasses import dataclass
from typing import Annotated, Any

import torch
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Bounds
from pu_bench.correction.estimate import best_guess
from pu_bench.data.marks import population
from pu_bench.data.matrices import total_variance
from pu_bench.errors import InputError
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import LossChoice, LossMinimizer
from pu_bench.priors.bbe_two_way import mutual_shares, unmix
from pu_bench.priors.shares import HIGHEST, clipped
from pu_bench.training import risks
from pu_bench.training.losses import Loss
from pu_bench.training.objectives import Batch, Objective


def uu_risk_parts(loss: Loss, batch: Batch) -> Tensor:
    """R⁺ and R⁻, of shape (2, k). Their sum is the unbiased risk (eq. 10 of the 2019 paper).

    R⁺ = π·[(1 − π)·E_P ℓ(f) − η·E_U ℓ(f)]/(1 − η − π), and
    R⁻ = (1 − π)·[(1 − η)·E_U ℓ(−f) − π·E_P ℓ(−f)]/(1 − η − π).
    """
    prior, noise = batch.data["prior"], batch.data["noise_rate"]
    losses = loss(torch.stack([batch.scores, -batch.scores]))
    p_as_positive, p_as_negative = batch.mean(losses, "labelled")
    u_as_positive, u_as_negative = batch.mean(losses, "population")
    positive = prior * ((1 - prior) * p_as_positive - noise * u_as_positive)
    negative = (1 - prior) * ((1 - noise) * u_as_negative - prior * p_as_negative)
    return torch.stack([positive, negative]) / (1 - noise - prior)


@dataclass(frozen=True)
class CorrectedUURisk(Objective):
    """The 2020 paper's risk: R⁺ + R⁻, with each part multiplied by `slope` where it is negative."""

    loss: Loss
    slope: float
    balance: bool = False
    may_differ = ("slope",)

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        parts = uu_risk_parts(self.loss, batch)
        if self.balance:
            parts = torch.stack(risks.balanced(parts[0], parts[1], batch.data["prior"]))
        risk = torch.where(parts < 0, self.slope * parts, parts).sum(0)
        return risk, risk


@with_parameters
class UU(LossMinimizer, BalancedNetwork):
    """A network that minimises an estimate of the true risk, which allows for wrong labels.

    The labelled rows and the population are two mixtures of the same two classes. Given their
    shares of positives, each class's risk is a weighted difference of the losses on the two.

    Parameters
    ----------
    prior : float or None
        π, the share of positives in the population. None estimates it as `corrected` does, or
        as `bbe_two_way` does if `balance` is not "auto".
    noise_rate : float or None
        η, the share of labelled rows that are negative, below 1 − π. None estimates it likewise.
    slope : float
        What multiplies a class's risk when it falls below 0, which is a sign of overfitting. 0
        clips the risk, −1 takes its absolute value, and 1 leaves it unbiased.

    Attributes
    ----------
    noise_rate_ : float
        The noise rate that was used.

    References
    ----------
    Lu, Niu, Menon and Sugiyama (2019), On the minimal supervision for training any binary
    classifier from only unlabeled data. Lu, Zhang, Niu and Sugiyama (2020), Mitigating overfitting
    in supervised classification from two unlabeled datasets: a consistent risk correction approach.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = UU(random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    loss: LossChoice = "sigmoid"
    noise_rate: Annotated[float, Bounds(ge=0, lt=1)] | None = None
    slope: Annotated[float, Bounds(le=1)] = 0.0

    def check_settings(self) -> None:
        super().check_settings()
        if self.prior and self.noise_rate and self.prior + self.noise_rate >= 1:
            raise InputError(
                f"noise_rate={self.noise_rate}: should be below 1 − prior = {1 - self.prior:g}"
            )

    def _rates(self, X: Matrix, s: Mask, seed: int) -> tuple[float, float]:
        """π and η. If one is given, the other is estimated to agree with it."""
        if self.prior is not None and self.noise_rate is not None:
            return self.prior, self.noise_rate
        if self.balance == "auto":
            prior, noise = best_guess(X, s, self.scenario, seed, self.training_weights)
            a, b = clipped(prior / (1 - noise)), min(noise / (1 - prior), HIGHEST)
        else:
            # One penalty that suits the features' scale, since choosing it takes five times as long.
            C = 1 / total_variance(X)
            a, b = mutual_shares(X, s, self.scenario, seed, C, self.training_weights)
        if self.prior is not None:
            return self.prior, b * (1 - self.prior)
        if self.noise_rate is not None:
            return a * (1 - self.noise_rate), self.noise_rate
        return unmix(a, b)

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        self.prior_, self.noise_rate_ = self._rates(X, s, seed)
        return CorrectedUURisk(self._loss(), self.slope, self._is_balanced), {
            "labelled": s,
            "population": population(s, self.scenario),
            "prior": self.prior_,
            "noise_rate": self.noise_rate_,
        }

    def fit_summary(self) -> dict[str, float | str]:
        return {"uu/prior": self.prior_, "uu/noise_rate": self.noise_rate_}
