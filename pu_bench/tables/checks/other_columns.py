"""A second opinion on the sampled rows, from a quick model that is denied the suspected columns."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier

from pu_bench.arrays import Mask, Matrix, Scores
from pu_bench.metrics import ranking_metrics
from pu_bench.seeds import child_seed
from pu_bench.tables.checks.evidence import Evidence

TREES, ROWS_PER_TREE, MOST_FEATURES = 25, 2000, 300
LEAST_AUC = 0.6


@dataclass(frozen=True)
class OtherColumns:
    X: Matrix
    half: Mask  # of the rows, in whole folds
    seed: int

    @classmethod
    def without(cls, evidence: Evidence, columns: list[int]) -> "OtherColumns":
        rows, features = evidence.sample, np.flatnonzero(~np.isin(evidence.sources, columns))
        seed = child_seed(evidence.seed, "other columns")
        return cls(evidence.X[rows][:, features], evidence.folds[rows] % 2 == 0, seed)

    def among(self, rows: Mask) -> "OtherColumns":
        return replace(self, X=self.X[rows], half=self.half[rows])

    def scores(self, target: Mask) -> Scores:
        """Each row's chance of `target`, by a few trees grown on the other half of the rows."""
        scores = np.zeros(len(target))
        if not (self.X.shape[1] and target[self.half].any() and target[~self.half].any()):
            return scores
        for train in (self.half, ~self.half):
            learnt = self.X[train]
            contrast = np.abs((target[train] - target[train].mean()) @ learnt)
            best = np.argsort(-contrast)[:MOST_FEATURES]
            trees = ExtraTreesClassifier(
                TREES,
                min_samples_leaf=5,
                max_features=0.3,
                bootstrap=True,
                max_samples=min(ROWS_PER_TREE, int(train.sum())),
                random_state=self.seed,
            ).fit(learnt[:, best], target[train])
            scores[~train] = trees.predict_proba(self.X[~train][:, best])[:, -1]
        return scores


def finds(target: Mask, scores: Scores) -> bool:
    """Whether the scores rank the target's rows well above chance, and by three standard errors."""
    inside, outside = int(target.sum()), int((~target).sum())
    if not (inside and outside):
        return False
    auc = ranking_metrics(target, scores)["roc_auc"]
    return bool(auc > max(LEAST_AUC, 0.5 + 3 * np.sqrt(len(target) / (12 * inside * outside))))
