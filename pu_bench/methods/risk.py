"""The paper's methods: a loss and a PU risk, chosen separately."""

from typing import Any

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Count, NonNegative, Rate
from pu_bench.data.marks import require_rows
from pu_bench.methods.balanced_network import BalancedNetwork, held_out_rows
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import LossMinimizer
from pu_bench.training.objectives import Objective, PURisk, holding_out
from pu_bench.training.risks import RiskName
from pu_bench.training.semi_supervised import SemiSupervisedRisk


@with_parameters
class RiskMinimizer(LossMinimizer, BalancedNetwork):
    """A network that minimises an estimate of the true risk, made without negatives.

    The risk has a part R⁺ on the positives, and a part R⁻ on the negatives, which is the
    population's less the positives' share of it. `upu`, `nnpu`, `ramp` and the paper's other
    methods are this class with different choices of `loss` and `risk`.

    Parameters
    ----------
    risk : {"unbiased", "non_negative", "kiryo"}
        R⁺ + R⁻ (eq. 2); R⁺ + max(0, R⁻) (Algorithm 1); or Kiryo et al.'s update, which logs the
        latter, and ascends R⁻ when it falls too low.
    beta : float
        Under "kiryo", R⁻ is too low below −beta.
    gamma : float
        Under "kiryo", the share of the learning rate at which R⁻ is ascended.
    patience : int or None
        If set, a fifth of the rows is held out, and training stops this many epochs after their
        risk was lowest.
    pseudo_labels : float
        The weight of a term that trains confident unlabelled rows on their own prediction.
    consistency : float
        The weight of a term that asks a blend of two rows to get the blend of their
        predictions.

    References
    ----------
    du Plessis, Niu and Sugiyama (2015), Convex formulation for learning from positive and
    unlabeled data. Kiryo, Niu, du Plessis and Sugiyama (2017), Positive-unlabeled learning with
    non-negative risk estimator. Equation numbers are those of Awasthi and Danso (2025).

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = RiskMinimizer(loss="ramp", risk="non_negative", prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    risk: RiskName = "kiryo"
    beta: NonNegative = 0.0
    gamma: Rate = 1.0
    patience: Count | None = None
    pseudo_labels: NonNegative = 0.0
    consistency: NonNegative = 0.0

    def unused_settings(self) -> set[str]:
        return super().unused_settings() | (set() if self.risk == "kiryo" else {"beta", "gamma"})

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        data = self._pu_data(X, s, seed)
        if self.patience:
            require_rows(s, 5, "early stopping")
            data = holding_out(data, held_out_rows(s, seed), self.training_weights)
        risk = (self._loss(), self.risk, self.beta, self.gamma)
        extra_terms = self.pseudo_labels, self.consistency
        if any(extra_terms):
            return SemiSupervisedRisk(*risk, *extra_terms, balance=self._is_balanced), data
        return PURisk(*risk, balance=self._is_balanced), data
