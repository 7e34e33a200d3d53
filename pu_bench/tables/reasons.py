"""Why a row scores high: the columns, values and words that raised its score.

The chosen model may be of any kind, and slow. So a small one is fitted to its scores, and explains
them in its place: a weight for each word, and trees for the other columns, whose parts in a score
are their Shapley values (Lundberg et al. 2020).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.linear_model import Ridge

from pu_bench.arrays import Matrix, Scores, dense
from pu_bench.columns.cells import stripped
from pu_bench.columns.features import EmbeddedText, Featurizer, Numbers, TfIdf
from pu_bench.columns.frames import match_columns
from pu_bench.seeds import stream

MOST_ROWS, MOST_CELLS = 20_000, 4_000_000  # that are learnt from; and explained at a time
TREES = {"num_leaves": 8, "learning_rate": 0.15, "min_data_in_leaf": 5, "verbose": -1}
ROUNDS = 50
MOST_COLUMNS, MOST_WORDS, LONGEST_VALUE = 3, 4, 40
# A reason must raise the score by this many standard deviations, and this share of the row's first.
LEAST_EFFECT, LEAST_SHARE = 0.05, 0.2
NOTHING = "nothing stands out"


@dataclass(frozen=True)
class Reasons:
    """A model of the scores, in standard deviations. Its fields are those of the saved format."""

    trees: str | None  # in LightGBM's text, for the features that are not of a text
    weights: np.ndarray  # of every feature, but 0 for those
    usual: np.ndarray  # each column's mean part in the weighted sum

    @classmethod
    def of(cls, featurizer: Featurizer, X: Matrix, scores: Scores, seed: int) -> "Reasons":
        import lightgbm

        rows = np.sort(stream(seed, "reasons").permutation(len(scores))[:MOST_ROWS])
        X, target = X[rows], (scores[rows] - scores.mean()) / (scores.std() or 1)
        of_text, weights, trees = _of_text(featurizer), np.zeros(X.shape[1]), None
        if of_text.any():
            weights = Ridge(solver="lsqr").fit(X, target).coef_ * of_text
        if not of_text.all():
            data = lightgbm.Dataset(dense(X[:, ~of_text]), target - X @ weights)
            trees = lightgbm.train(TREES, data, ROUNDS).model_to_string()
        means = np.asarray(X.mean(axis=0)).ravel()
        return cls(trees, weights, np.bincount(featurizer.sources, weights * means))

    def explain(self, featurizer: Featurizer, X: Matrix, frame: pd.DataFrame) -> np.ndarray:
        """A sentence for each row of X. `frame` has the same rows, as the user wrote them."""
        size, sentences = max(MOST_CELLS // max((~_of_text(featurizer)).sum(), 50), 1), []
        names, columns = list(featurizer.steps), match_columns(frame, featurizer.steps)
        starts = np.searchsorted(featurizer.sources, np.arange(len(names) + 1))
        for rows in (slice(first, first + size) for first in range(0, X.shape[0], size)):
            effects = self._effects(featurizer, part := X[rows])
            strongest = np.argsort(-effects, axis=1)[:, :MOST_COLUMNS]
            strength = np.take_along_axis(effects, strongest, axis=1)
            strongest[strength < np.maximum(LEAST_EFFECT, LEAST_SHARE * strength[:, :1])] = -1
            phrases = np.full(strongest.shape, "", object)
            for column in np.unique(strongest[strongest >= 0]):
                name, own = names[column], slice(starts[column], starts[column + 1])
                at = np.nonzero(strongest == column)
                cells, features = frame[columns[name]].iloc[rows].iloc[at[0]], part[at[0]][:, own]
                described = _phrases(featurizer.steps[name], cells, features, self.weights[own])
                phrases[at] = [f"{name} {phrase}" for phrase in described]
            sentences += ["; ".join(filter(None, row)) or NOTHING for row in phrases.tolist()]
        return np.array(sentences, object)

    def _effects(self, featurizer: Featurizer, X: Matrix) -> np.ndarray:
        """How far each column moves each row's score from the mean."""
        import lightgbm

        of_text, sources = _of_text(featurizer), featurizer.sources
        to_columns = sparse.eye_array(len(self.usual), format="csr")[sources]
        effects = dense(X @ (sparse.diags_array(self.weights) @ to_columns)) - self.usual
        if self.trees:
            booster = lightgbm.Booster(model_str=self.trees)
            parts = np.asarray(booster.predict(dense(X[:, ~of_text]), pred_contrib=True))
            effects += parts[:, :-1] @ to_columns[~of_text]
        return np.asarray(effects)


def _of_text(featurizer: Featurizer) -> np.ndarray:
    is_text = [isinstance(step, TfIdf | EmbeddedText) for step in featurizer.steps.values()]
    return np.array(is_text)[featurizer.sources]


def _phrases(
    step: object, cells: pd.Series, features: Matrix, weights: np.ndarray
) -> Iterator[str]:
    """What follows the column's name, for each of these rows."""
    if isinstance(step, TfIdf):
        yield from _words(step, sparse.csr_array(features), weights)
        return
    sizes = dense(features[:, [0]]).ravel() if isinstance(step, Numbers) else np.zeros(len(cells))
    for cell, size in zip(stripped(cells).to_pylist(), sizes.tolist(), strict=True):
        if "." in cell and cells.dtype.kind == "f":
            cell = f"{float(cell):.6g}"
        cell = cell if len(cell) <= LONGEST_VALUE else f"{cell[:LONGEST_VALUE]}…"
        side = " (high)" if size > 0.5 else " (low)" if size < -0.5 else ""
        if side and isinstance(step, Numbers) and len(step.scaling.moments) > 1:  # a date
            side = " (late)" if size > 0 else " (early)"
        yield f"= {cell}{side}" if cell else "is empty"


def _words(step: TfIdf, rows: sparse.csr_array, weights: np.ndarray) -> Iterator[str]:
    for start, end in zip(rows.indptr[:-1], rows.indptr[1:], strict=True):
        terms = rows.indices[start:end]
        effects = rows.data[start:end] * weights[terms]
        is_sign = np.array([not step.terms[term].isalnum() for term in terms], bool)
        if step.by_words and (effects[~is_sign] > 0).any():  # a word tells a reader more
            effects = np.where(is_sign, 0, effects)
        strongest = np.argsort(-effects)[:MOST_WORDS]
        strongest = strongest[effects[strongest] > LEAST_SHARE * effects.max(initial=0)]
        words = ", ".join(f"“{step.terms[term]}”" for term in terms[strongest])
        yield f"has {words}" if words else "lacks the usual words" if len(terms) else "is empty"
