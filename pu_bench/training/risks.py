"""PU risk estimators. The last axis of every tensor runs over a batch's rows.

With their default settings, `upu`, `nnpu`, `ramp` and `trunc_logistic` take their gradients from
`by_hand.py`, which restates these risks. So an edit to `risk_parts`, `unbiased`, `non_negative` or
`kiryo_step` has no effect on their training, until `by_hand.py` says the same. To try another risk,
write an `Objective` of your own, which autograd differentiates.
"""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

RiskName = Literal["unbiased", "non_negative", "kiryo"]


def averaging_weights(mask: Tensor) -> Tensor:
    """Weights that turn a sum into the mean over `mask`, or into 0 if it is empty."""
    return mask / mask.sum(-1, keepdim=True).clamp(min=1)


def part_weights(labelled: Tensor, population: Tensor, prior: Tensor) -> Tensor:
    """Each row's weight in R⁺ and in R⁻, of shape (..., 2, n). `risk_parts` has the arguments."""
    on_p = prior.unsqueeze(-1) * averaging_weights(labelled)
    return torch.stack([on_p, averaging_weights(population) - on_p], -2)


def risk_parts(
    loss: Callable[[Tensor], Tensor],
    scores: Tensor,
    labelled: Tensor,
    population: Tensor,
    prior: Tensor,
    balance: bool = False,
) -> tuple[Tensor, Tensor]:
    """Algorithm 1, lines 6 and 7: R⁺ = π·E_P ℓ(+1), and R⁻ = E_U ℓ(−1) − π·E_P ℓ(−1).

    Parameters
    ----------
    loss : callable
        ℓ, an elementwise function of the margin.
    scores : Tensor of shape (..., n)
        f(x) for each row.
    labelled : Tensor of shape (..., n)
        1 for the rows of P, the labelled set, and otherwise 0.
    population : Tensor of shape (..., n)
        The same for U, the sample of the population.
    prior : Tensor of shape (...)
        π.
    balance : bool, default=False
        Whether to rescale the parts by `balanced`.

    Returns
    -------
    positive, negative : Tensor of shape (...)
        R⁺ and R⁻, the estimated risks on the two classes.

    References
    ----------
    Kiryo, Niu, du Plessis and Sugiyama (2017), Positive-unlabeled learning with non-negative
    risk estimator.

    Examples
    --------
    >>> from pu_bench.training.losses import ramp
    >>> scores, labelled = torch.tensor([0.0, -1.0]), torch.tensor([1.0, 0.0])
    >>> risk_parts(ramp, scores, labelled, torch.ones(2), prior=torch.tensor(0.25))
    (tensor(0.1250), tensor(0.1250))
    """
    weights = part_weights(labelled, population, prior)
    margins = torch.stack([scores, -scores], -2)  # side by side, for one call of the loss
    positive, negative = (weights * loss(margins)).sum(-1).unbind(-1)
    return balanced(positive, negative, prior) if balance else (positive, negative)


def balanced(positive: Tensor, negative: Tensor, prior: Tensor) -> tuple[Tensor, Tensor]:
    """R⁺/2π and R⁻/2(1 − π): the two classes' risks as if each class were half of the rows."""
    return positive / (2 * prior), negative / (2 * (1 - prior))


def unbiased(positive: Tensor, negative: Tensor) -> Tensor:
    """Eq. 2: R⁺ + R⁻, of the parts that `risk_parts` gives.

    Examples
    --------
    >>> unbiased(torch.tensor(0.3), torch.tensor(-0.1))
    tensor(0.2000)
    """
    return positive + negative


def non_negative(positive: Tensor, negative: Tensor) -> Tensor:
    """Algorithm 1, line 8: R⁺ + max(0, R⁻). Eqs. 3 and 8 close the max too early.

    Examples
    --------
    >>> non_negative(torch.tensor(0.3), torch.tensor(-0.1))
    tensor(0.3000)
    """
    return positive + negative.clamp(min=0)


def kiryo_step(positive: Tensor, negative: Tensor, beta: float, gamma: float) -> Tensor:
    """What Kiryo et al. (2017) descend: R⁺ + R⁻, or −γR⁻ once R⁻ falls below −β.

    Examples
    --------
    >>> kiryo_step(torch.tensor(0.3), torch.tensor(-0.1), beta=0.0, gamma=0.5)
    tensor(0.0500)
    """
    return torch.where(negative < -beta, -gamma * negative, positive + negative)
