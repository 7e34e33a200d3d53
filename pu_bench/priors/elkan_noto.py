"""Elkan and Noto's (2008) first estimator."""

from scipy.special import expit

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Positive, Scenario
from pu_bench.priors.scores import out_of_fold_scores, platt
from pu_bench.priors.shares import from_label_frequency


def elkan_noto(
    *, X: Matrix, s: Mask, scenario: Scenario, seed: int, C: Positive | None = None
) -> float:
    """The prior as P(s = 1)/c, where c is the labelled rows' mean held-out chance of a label.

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
    Elkan and Noto (2008), Learning classifiers from only positive and unlabeled data.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> 0.4 < elkan_noto(X=X, s=s, scenario="single_set", seed=0) < 0.7
    True
    """
    scores = out_of_fold_scores(X, s, C, seed)
    slope, intercept = platt(scores, s, ~s)
    return from_label_frequency(expit(slope * scores[s] + intercept).mean(), s, scenario)
