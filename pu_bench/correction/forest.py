"""Extremely randomised trees on the labels. Each row is scored by the trees that did not draw it."""

import warnings
from dataclasses import dataclass

from scipy.special import logit
from sklearn.ensemble import ExtraTreesClassifier

from pu_bench.arrays import Mask, Matrix, Scores

TREES, LEAF, MOST_ROWS_A_TREE, MOST_FEATURES_A_SPLIT = 100, 5, 20_000, 30


@dataclass(frozen=True)
class Forest:
    trees: ExtraTreesClassifier
    labelled_share: float

    def scores(self, X: Matrix) -> Scores:
        return self.logits(self.trees.predict_proba(X)[:, 1])

    def logits(self, votes: Scores) -> Scores:
        """Drawn towards the average, so that no vote at all has a finite logit."""
        return logit(0.9 * votes + 0.1 * self.labelled_share)


def fit_forest(X: Matrix, s: Mask, seed: int) -> tuple[Forest, Scores]:
    trees = ExtraTreesClassifier(
        TREES,
        min_samples_leaf=LEAF,
        max_features=max(1, min(round(0.4 * X.shape[1]), MOST_FEATURES_A_SPLIT)),
        bootstrap=True,
        max_samples=min(len(s), MOST_ROWS_A_TREE),
        oob_score=True,
        random_state=seed,
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Some inputs do not have OOB")  # of a handful of rows
        forest = Forest(trees.fit(X, s), float(s.mean()))
    return forest, forest.logits(trees.oob_decision_function_[:, 1])
