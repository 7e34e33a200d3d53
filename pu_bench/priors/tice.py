"""TIcE (Bekker and Davis 2018): no region's labelled share can exceed the label frequency c."""

import heapq
from itertools import count

import numpy as np
from scipy import sparse

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Scenario
from pu_bench.priors.scores import folds
from pu_bench.priors.shares import from_label_frequency

# The authors' constants.
FEWEST_ROWS = 10  # a node with fewer held-out rows gives no bound
MOST_SPLITS = 500
EXTRA_ROWS = 5  # k in max-bepp
PARTS = 4  # a split cuts a feature's range into this many equal parts


def lower_bounds(labelled: np.ndarray, rows: np.ndarray, c: float, delta: float) -> np.ndarray:
    """Each node's bound on c, by the one-sided Chebyshev inequality, given a guess at c."""
    return labelled / rows - np.sqrt(c * (1 - c) * (1 - delta) / (delta * rows))


def max_bepp(labelled: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Each split's score: the largest labelled share among its parts, shrunk for small ones."""
    return (labelled / (rows + EXTRA_ROWS)).max(axis=-1)


def parts_of_ranges(X: Matrix) -> sparse.csc_array:
    """The part of its feature's range that each value lies in.

    The parts are numbered from the one that holds 0, so that sparse features stay sparse.
    """
    parts = sparse.csc_array(X, dtype=float, copy=True)
    low, high = parts.min(axis=0).toarray().ravel(), parts.max(axis=0).toarray().ravel()
    column = np.arange(len(low)).repeat(np.diff(parts.indptr))
    low, span = low[column], np.where(high > low, high - low, 1)[column]
    of_value, of_zero = (
        (PARTS * (x - low) / span).clip(0, PARTS - 1) // 1 for x in (parts.data, 0)
    )
    parts.data = (of_value - of_zero) % PARTS
    parts.eliminate_zeros()
    return parts.astype(np.int8)


def _best_feature(parts: sparse.csr_array, s: Mask, used: list[int]) -> int | None:
    """The feature that splits these rows best, or None if no unused one parts off a label."""
    cells, size = PARTS * parts.indices + parts.data, PARTS * parts.shape[1]
    rows, labelled = (
        np.bincount(chosen, minlength=size).reshape(-1, PARTS)
        for chosen in (cells, cells[s.repeat(np.diff(parts.indptr))])
    )
    rows[:, 0], labelled[:, 0] = len(s) - rows.sum(axis=1), s.sum() - labelled.sum(axis=1)
    scores = max_bepp(labelled, rows)
    scores[used] = 0
    return int(scores.argmax()) if scores.any() else None


def held_out_counts(parts: sparse.csc_array, s: Mask, grows: Mask, delta: float) -> np.ndarray:
    """Grow a tree on the rows `grows`, and count the others in each node: labelled, then all.

    The node whose own rows give the highest bound is split first.
    """
    by_row, order = parts.tocsr(), count()
    counts = [(s[~grows].sum(), (~grows).sum())]
    queue: list[tuple[float, int, np.ndarray, list[int]]] = [(0, -1, np.arange(len(s)), [])]
    for _ in range(MOST_SPLITS):
        if not queue:
            break
        *_, node, used = heapq.heappop(queue)
        own = node[grows[node]]
        if (feature := _best_feature(by_row[own], s[own], used)) is None:
            continue
        part = parts[:, [feature]].toarray()[node, 0]
        if np.ptp(part[~grows[node]]) == 0:  # the split tells the held-out rows nothing
            continue
        for child in (node[part == number] for number in range(PARTS)):
            grown, held_out = s[child[grows[child]]], s[child[~grows[child]]]
            if len(held_out) < FEWEST_ROWS:
                continue
            counts.append((held_out.sum(), len(held_out)))
            if len(grown) > FEWEST_ROWS and grown.any():
                bound = float(lower_bounds(grown.sum(), np.array(len(grown)), 0.5, delta))
                heapq.heappush(queue, (-bound, next(order), child, [*used, feature]))
    return np.transpose(counts)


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
    parts, trees = parts_of_ranges(X), []
    for held_out, grown_on in folds(s, seed):
        delta = max(0.025, 1 / (1 + 0.004 * len(held_out)))
        grows = np.isin(np.arange(len(s)), grown_on)
        labelled, rows = held_out_counts(parts, s, grows, delta)
        trees.append((labelled, rows, delta))
    c = 0.5
    for _ in range(2):  # the bound's width depends on c, so the first estimate refines the second
        best = [lower_bounds(labelled, rows, c, delta).max() for labelled, rows, delta in trees]
        c = max(float(np.mean(best)), float(s.mean()))
    return from_label_frequency(c, s, scenario)
