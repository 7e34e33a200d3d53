"""Best-bin estimation both ways, which gives the noise rate η as well as the prior π.

With wrong labels, P and U are both mixtures of the two classes: P is 1 − η positive, and U is π
positive. Scott, Blanchard and Handy (2013) call this mutual contamination.
"""

from pu_bench.arrays import Mask, Matrix, RowWeights
from pu_bench.checks import Positive, Scenario
from pu_bench.data.marks import population
from pu_bench.data.weights import weights_of
from pu_bench.priors.bbe import best_bin
from pu_bench.priors.scores import out_of_fold_scores
from pu_bench.priors.shares import HIGHEST, clipped


def mutual_shares(
    X: Matrix,
    s: Mask,
    scenario: Scenario,
    seed: int,
    C: float | None,
    weights: RowWeights | None = None,
) -> tuple[float, float]:
    """a = π/(1 − η), the share of P that fits inside U; and b = η/(1 − π), that of U inside P.

    Both are kept below 1, since at ab = 1 the two sets are alike and `unmix` has no answer.
    """
    scores, sample = out_of_fold_scores(X, s, C, seed, weights), population(s, scenario)
    on_p, on_u = scores[s], scores[sample]
    of_p, of_u = weights_of(weights, s), weights_of(weights, sample)
    a, b = best_bin(on_p, on_u, of_p, of_u), best_bin(-on_u, -on_p, of_u, of_p)
    return clipped(a), min(b, HIGHEST)


def unmix(a: float, b: float) -> tuple[float, float]:
    """π = a(1 − b)/(1 − ab) and η = b(1 − a)/(1 − ab)."""
    return clipped(a * (1 - b) / (1 - a * b)), b * (1 - a) / (1 - a * b)


def bbe_two_way(
    *, X: Matrix, s: Mask, scenario: Scenario, seed: int, C: Positive | None = None
) -> float:
    """The prior, from the top and the bottom bin of held-out scores, allowing for wrong labels.

    It needs η < 1 − π, and each class to be pure somewhere. Overlap is read as noise.

    Parameters
    ----------
    X : array or sparse matrix of shape (n, d)
        Finite features.
    s : ndarray of shape (n,)
        True for the labelled rows.
    scenario : {"single_set", "case_control"}
        Whether all rows are a sample of the population, or the unlabelled ones alone.
    seed : int
        Fixes every use of chance.
    C : float or None, default=None
        The inverse penalty of the logistic regression that scores the rows. None chooses it.

    Returns
    -------
    float
        The prior, clipped to [0.01, 0.95].

    References
    ----------
    Scott, Blanchard and Handy (2013), Classification with asymmetric label noise: consistency and
    maximal denoising. Garg, Wu, Smola, Balakrishnan and Lipton (2021), Mixture proportion
    estimation and PU learning: a modern approach.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> 0.4 < bbe_two_way(X=X, s=s, scenario="single_set", seed=0) < 0.7
    True
    """
    prior, _ = unmix(*mutual_shares(X, s, scenario, seed, C))
    return prior
