"""Extremely randomised trees. Each training row is scored by the trees that did not draw it."""

import math
import warnings
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn.base import BaseEstimator
from sklearn.ensemble import ExtraTreesClassifier

from pu_bench.arrays import Mask, Matrix, RowWeights, Scores
from pu_bench.data.weights import effective_rows, or_ones

TREES, MOST_ROWS_A_TREE, FEATURES_A_SPLIT = 60, 20_000, 30
TREES_OF_CLASSES, MOST_CHECKED_ROWS_A_TREE = 100, 1000


@dataclass(frozen=True)
class Forest:
    trees: ExtraTreesClassifier
    labelled_share: float

    def scores(self, X: Matrix) -> Scores:
        return self.logits(self.trees.predict_proba(X)[:, 1])

    def logits(self, votes: Scores) -> Scores:
        """The votes' log-odds. They are drawn towards the average, so that a 0 stays finite."""
        return logit(0.9 * votes + 0.1 * self.labelled_share)


def fit_forest(X: Matrix, s: Mask, weights: RowWeights | None, seed: int) -> tuple[Forest, Scores]:
    """A forest of the labels."""
    rows = rows_a_tree(or_ones(weights, len(s)), MOST_ROWS_A_TREE)
    return _fit(X, s, weights, seed, TREES, leaf=5, rows=rows)


def fit_forest_to_classes(X: Matrix, y: Mask, seed: int) -> tuple[Forest, Scores]:
    """A forest of true classes, which are few and right, so that a leaf may hold one row."""
    rows = min(len(y), MOST_CHECKED_ROWS_A_TREE)
    return _fit(X, y, None, seed, TREES_OF_CLASSES, leaf=1, rows=rows)


def _fit(
    X: Matrix, target: Mask, weights: RowWeights | None, seed: int, trees: int, leaf: int, rows: int
) -> tuple[Forest, Scores]:
    columns = X.shape[1]
    model = ExtraTreesClassifier(
        trees,
        min_samples_leaf=leaf,
        max_features=max(1, min(round(0.4 * columns), max(FEATURES_A_SPLIT, math.isqrt(columns)))),
        bootstrap=True,
        max_samples=rows,
        random_state=seed,
    )
    votes = fit_out_of_bag(model, X, target, weights)
    forest = Forest(model, float(np.average(target, weights=weights)))
    return forest, forest.logits(votes)


def rows_a_tree(w: RowWeights, most: int) -> int:
    """How many rows each tree draws. With uneven weights it is fewer, or all draw the heavy ones."""
    return min(round(effective_rows(w)), most)


def fit_out_of_bag(trees: BaseEstimator, X: Matrix, s: Mask, weights: RowWeights | None) -> Scores:
    """Fit a forest. Returns each row's vote from the trees that did not draw it, or else the mean."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some inputs do not have OOB")
        votes = trees.set_params(oob_score=True).fit(X, s, weights).oob_decision_function_
    return np.where(votes.any(axis=1), votes[:, 1], np.average(s, weights=weights))
