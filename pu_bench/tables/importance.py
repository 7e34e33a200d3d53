"""Which columns matter. `sources` gives each feature's column, by position."""

import numpy as np
from scipy import sparse
from sklearn.tree import DecisionTreeClassifier

from pu_bench.arrays import Mask, Matrix
from pu_bench.metrics import ranking_metrics
from pu_bench.scoring import ranking_scores
from pu_bench.tables.validation import Trial

GIVES_AWAY = 0.95  # the average precision with which one column alone finds the marks
MOST_SHUFFLED, MOST_ROWS = 25, 10_000


def alone(X: Matrix, s: Mask, folds: np.ndarray, sources: np.ndarray) -> np.ndarray:
    """Each column's held-out average precision for the marks, by a small tree on it alone."""
    X, train, found = sparse.csc_array(X) if sparse.issparse(X) else X, folds < 3, []
    for column in range(sources.max() + 1):
        block = X[:, np.flatnonzero(sources == column)]
        tree = DecisionTreeClassifier(max_leaf_nodes=8, random_state=0).fit(block[train], s[train])
        found.append(ranking_metrics(s[~train], tree.predict_proba(block[~train])[:, 1])["pr_auc"])
    return np.array(found)


def leaking(
    X: Matrix, s: Mask, folds: np.ndarray, sources: np.ndarray, strengths: np.ndarray
) -> np.ndarray:
    """The columns that find the marks alone, and do so again on other rows."""
    bar = max(GIVES_AWAY, (1 + s.mean()) / 2)
    suspects = strengths > bar
    return (
        suspects & (alone(X, s, folds.max() - folds, sources) > bar) if suspects.any() else suspects
    )


def when_shuffled(
    trial: Trial,
    X: Matrix,
    s: Mask,
    folds: np.ndarray,
    sources: np.ndarray,
    columns: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    """How far the held-out AUC falls when each of `columns` is shuffled between rows."""
    drops, seen = [], 0
    for fold, model in enumerate(trial.models):
        if seen < MOST_ROWS:
            x, marks = X[folds == fold], s[folds == fold]
            change = x[rng.permutation(len(marks))] - x
            masks = (sparse.diags_array((sources == c).astype(np.float32)) for c in columns)
            variants = [x, *(x + change @ mask for mask in masks)]
            stacked = sparse.vstack(variants, "csr") if sparse.issparse(x) else np.vstack(variants)
            scores = ranking_scores(model, stacked).reshape(len(variants), -1)
            aucs = np.array([ranking_metrics(marks, row)["roc_auc"] for row in scores])
            drops.append(aucs[0] - aucs[1:])
            seen += len(marks)
    return np.mean(drops, axis=0)
