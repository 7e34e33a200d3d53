"""PU Extra Trees (Wilton et al. 2022). A level of all the trees is grown at once."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from pu_bench.arrays import Mask, Matrix, Scores, is_sparse
from pu_bench.checks import Count
from pu_bench.data.weights import or_ones
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import with_parameters
from pu_bench.seeds import stream

MOST_ENTRIES = 1_000_000  # rows times trees in memory together
REDRAWS = 10  # rounds of draws for a node in which every feature drawn so far is constant


def node_risk(positive: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """4Wv(1 − v), or 0 past v = 1. W is a node's share of U, and Wv is π times its share of P."""
    return 4 * positive * (1 - positive / weight.clip(1e-300)).clip(0)


@dataclass(frozen=True)
class Level:
    """The nodes at one depth. The i-th node that splits has the children 2i and 2i + 1."""

    value: np.ndarray  # v, at most 1
    splits: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray

    def descend(
        self, X: Matrix, rows: np.ndarray, nodes: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The entries that go on, and their nodes in the next level."""
        rows, nodes = rows[self.splits[nodes]], nodes[self.splits[nodes]]
        right = _values(X, rows, self.feature[nodes]) > self.threshold[nodes]
        return rows, 2 * (self.splits.cumsum() - 1)[nodes] + right


@with_parameters
class PUExtraTrees(Balanced):
    """A forest in which each node takes, of √d random splits, the one with the lowest PU risk.

    Parameters
    ----------
    n_estimators : int
        The number of trees.
    min_rows : int
        A node with fewer rows is not split.

    Attributes
    ----------
    forests_ : list of lists of Level
        The trees, in the groups that were grown together.

    References
    ----------
    Wilton, Koay, Ko, Xu and Ye (2022), Positive-unlabeled learning using random forests via
    recursive greedy risk minimization.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = PUExtraTrees(prior=0.5, random_state=0).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    n_estimators: Count = 50
    min_rows: Count = 20
    _dtype = np.float32
    _trains_with_prior = True

    def _learn(self, X: Matrix, s: Mask, seed: int) -> None:
        sample, rng = self._pu_data(X, s, seed)["population"], stream(seed, "trees")
        on_p, on_u = (rows * or_ones(self.training_weights, len(s)) for rows in (s, sample))
        weights = np.stack([self.prior_ * on_p / on_p.sum(), on_u / on_u.sum()])
        size = max(1, MOST_ENTRIES // len(s))
        counts = np.diff([*range(0, self.n_estimators, size), self.n_estimators])
        self.forests_ = [self._grow(X, weights, count, rng) for count in counts]

    def _scores_like_new_rows(self, X: Matrix, s: Mask, seed: int) -> Scores:
        # The three folds share the trees between them, for speed.
        return self._held_out_scores(X, s, seed, n_estimators=1 + self.n_estimators // 3)

    def _grow(
        self, X: Matrix, weights: np.ndarray, trees: int, rng: np.random.Generator
    ) -> list[Level]:
        spans = X.max(axis=0) - X.min(axis=0)
        levels, varying = [], np.flatnonzero(spans.toarray() if is_sparse(spans) else spans)
        rows, nodes = _roots(X.shape[0], trees)
        while len(rows):
            levels.append(
                _best_splits(X, rows, nodes, weights[:, rows], varying, self.min_rows, rng)
            )
            rows, nodes = levels[-1].descend(X, rows, nodes)
            order = np.argsort(nodes, kind="stable")
            rows, nodes = rows[order], nodes[order]
        return levels

    def _scores(self, X: Matrix) -> Scores:
        total, size = np.zeros(X.shape[0]), max(1, MOST_ENTRIES // self.n_estimators)
        for first, levels in product(range(0, len(total), size), self.forests_):
            rows, nodes = _roots(min(size, len(total) - first), len(levels[0].value))
            rows = rows + first
            for level in levels:
                np.add.at(total, rows, (level.value * ~level.splits)[nodes])
                rows, nodes = level.descend(X, rows, nodes)
        return total / self.n_estimators - 0.5

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return np.clip(scores + 0.5, 0, 1)


def _roots(rows: int, trees: int) -> tuple[np.ndarray, np.ndarray]:
    return np.tile(np.arange(rows), trees), np.arange(trees).repeat(rows)


def _values(X: Matrix, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return np.asarray(X[rows, columns]).ravel() if len(rows) else np.zeros(0)


def _best_splits(
    X: Matrix,
    rows: np.ndarray,
    nodes: np.ndarray,
    weights: np.ndarray,
    varying: np.ndarray,
    min_rows: int,
    rng: np.random.Generator,
) -> Level:
    """Choose each node's split, of those drawn at random. The entries are sorted by node."""
    sizes = np.bincount(nodes)
    whole = np.add.reduceat(weights, sizes.cumsum() - sizes, axis=1)
    value = (whole[0] / whole[1].clip(1e-300)).clip(max=1)
    impure = (value > 0) & (value < 1) & (sizes >= min_rows)
    lowest, threshold = np.full(len(sizes), np.inf), np.zeros(len(sizes))
    feature, waiting = np.zeros_like(sizes), np.flatnonzero(impure)
    for _ in range(REDRAWS):
        if not len(waiting):
            break
        members = np.isin(nodes, waiting)
        entries = rows[members], weights[:, members], whole[:, waiting], sizes[waiting]
        for _ in range(int(np.ceil(np.sqrt(len(varying))))):
            tried, cut, risk = _random_splits(X, *entries, varying, rng)
            better = risk < lowest[waiting]
            at = waiting[better]
            lowest[at], feature[at], threshold[at] = risk[better], tried[better], cut[better]
        waiting = waiting[np.isinf(lowest[waiting])]
    return Level(value, np.isfinite(lowest), feature, threshold)


def _random_splits(
    X: Matrix,
    rows: np.ndarray,
    weights: np.ndarray,
    whole: np.ndarray,
    sizes: np.ndarray,
    varying: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A feature and a cut for each node, and their risk: infinite if the feature is constant there."""
    starts = sizes.cumsum() - sizes
    if is_sparse(X):  # most words are absent, so take one that a member has
        member = rows[starts + rng.integers(sizes)]
        place = X.indptr[member] + rng.integers(np.diff(X.indptr)[member].clip(1))
        tried = X.indices[place.clip(max=X.nnz - 1)]
    else:
        tried = rng.choice(varying, len(sizes))
    values = _values(X, rows, tried.repeat(sizes))
    low, high = (f.reduceat(values, starts).astype(float) for f in (np.minimum, np.maximum))
    cut = rng.uniform(low, high)
    right = np.add.reduceat(weights * (values > cut.repeat(sizes)), starts, axis=1)
    return tried, cut, np.where(cut < high, node_risk(*right) + node_risk(*(whole - right)), np.inf)
