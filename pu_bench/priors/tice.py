"""TIcE (Bekker and Davis 2018): no region's labelled share can exceed the label frequency c."""

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Scenario
from pu_bench.priors.scores import folds
from pu_bench.priors.shares import from_label_frequency
from pu_bench.seeds import child_seed

FEWEST_ROWS = 10  # a node with fewer held-out rows gives no bound


def lower_bounds(labelled: np.ndarray, rows: np.ndarray, c: float, delta: float) -> np.ndarray:
    """Each node's bound on c, by the one-sided Chebyshev inequality, given a guess at c."""
    return labelled / rows - np.sqrt(c * (1 - c) * (1 - delta) / (delta * rows))


def tice(*, X: Matrix, s: Mask, scenario: Scenario, seed: int) -> float:
    """The prior, from the most labelled node of a tree, whose labelled share bounds c from below.

    A tree is grown on each fold, and the other folds' rows give the bounds.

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

    Returns
    -------
    float
        The prior, clipped to [0.01, 0.95].

    References
    ----------
    Bekker and Davis (2018), Estimating the class prior in positive and unlabeled data through
    decision tree induction.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> 0.4 < tice(X=X, s=s, scenario="single_set", seed=0) < 0.7
    True
    """
    counts = []
    for held_out, grown_on in folds(s, seed).split(X, s):
        tree = DecisionTreeClassifier(
            max_leaf_nodes=500, min_samples_leaf=3, random_state=child_seed(seed, "tice")
        )
        in_node = tree.fit(X[grown_on], s[grown_on]).decision_path(X[held_out]).T
        rows, labelled = in_node @ np.ones(len(held_out)), in_node @ s[held_out].astype(float)
        usable = rows >= min(FEWEST_ROWS, len(held_out))
        counts.append((labelled[usable], rows[usable], max(0.025, 1 / (1 + 0.004 * len(held_out)))))
    c = 0.5
    for _ in range(2):  # the bound's width depends on c, so the first estimate refines the second
        best = [lower_bounds(labelled, rows, c, delta).max() for labelled, rows, delta in counts]
        c = max(float(np.mean(best)), float(s.mean()))
    return from_label_frequency(c, s, scenario)
