"""LBE (Gong et al. 2022): EM on P(s = 1 | x) = f(x)·e(x), where e is the chance of a label."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import torch
from scipy.special import logit
from torch import Tensor

from pu_bench.arrays import Mask, Matrix
from pu_bench.data.weights import or_ones
from pu_bench.errors import PluginError
from pu_bench.methods.balanced_network import BalancedNetwork
from pu_bench.methods.base import with_parameters
from pu_bench.methods.neural import Model, as_network
from pu_bench.training import risks
from pu_bench.training.losses import cross_entropy, logistic
from pu_bench.training.networks import Network
from pu_bench.training.objectives import Batch, Objective, pu_risk_parts

WARM_UP = 0.5  # the share of training in which f learns by nnPU


def posterior(f_logits: Tensor, e_logits: Tensor, labelled: Tensor) -> Tensor:
    """The E step: 1 for a labelled row, and f(1 − e)/(1 − fe) for another."""
    return torch.maximum((f_logits - logistic(-e_logits)).sigmoid(), labelled)


@dataclass(frozen=True)
class LabellingBias(Objective):
    """One E step and one gradient step a batch. `pooling` shifts f to the training rows' log-odds."""

    balance: bool = False

    def batch_loss(self, batch: Batch) -> tuple[Tensor, Tensor]:
        s = batch.of("labelled")
        if batch.others[0].shape != batch.scores.shape:
            raise PluginError("lbe needs one logit a row as its model's second output")
        e = batch.others[0] + batch.data["usual_logit"][:, None]
        f = batch.scores + batch.data["pooling"][:, None]
        positive = posterior(f, e, s).detach()
        of_e = (positive * cross_entropy(e, s)).mean(-1)
        if self.balance:
            as_positive = (positive * logistic(batch.scores)).mean(-1)
            as_negative = ((1 - positive) * logistic(-batch.scores)).mean(-1)
            positives = batch.data["pooling"].sigmoid()
            of_f = risks.unbiased(*risks.balanced(as_positive, as_negative, positives))
        else:
            of_f = cross_entropy(f, positive).mean(-1)
        if batch.progress < WARM_UP:
            parts = pu_risk_parts(logistic, batch, self.balance)
            return risks.kiryo_step(*parts, beta=0, gamma=1) + of_e, of_f + of_e
        return of_f + of_e, of_f + of_e


@with_parameters
class LBE(BalancedNetwork):
    """Learns the class f(x) together with e(x), the chance that a positive gets a label.

    It models labels that are no random sample of the positives. The labels fix
    only the product f·e, so the prior decides where expectation–maximisation (EM) starts, and
    nothing holds f to it afterwards. Under `labeling.bias` it ranks rows as well as nnPU with
    the same prior, and classifies them worse.

    Parameters
    ----------
    label_model : {"linear", "mlp", "cnn"}, Network, torch.nn.Module or callable
        The network for e(x). It is not used if `model` has a second output, which is then e's logit.

    References
    ----------
    Gong et al. (2022), Instance-dependent positive and unlabeled learning with labeling bias
    estimation.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = LBE(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    _loss_goes_flat = False

    outputs: ClassVar[int] = 2

    label_model: Model = "linear"

    def _second_network(self) -> Network:
        return as_network(self.label_model)

    def _objective(self, X: Matrix, s: Mask, seed: int) -> tuple[Objective, dict[str, Any]]:
        data = self._pu_data(X, s, seed)
        w, draws = (or_ones(own, len(s)) for own in (self.training_weights, self._draws(s)))
        sample = data["population"]
        hidden_share = (self.prior_ * w[sample].sum() - w[s & sample].sum()) / w[~s].sum()
        # EM sees the rows as they are drawn, which may hold more positives than the population does.
        labelled = draws[s].sum()
        hidden = max(hidden_share, 0) * draws[~s].sum()
        data["usual_logit"] = np.log(labelled / max(hidden, 0.05 * labelled))
        trained_for = 0.5 if self._is_balanced else self.prior_
        data["pooling"] = logit((labelled + hidden) / draws.sum()) - logit(trained_for)
        return LabellingBias(self._is_balanced), data
