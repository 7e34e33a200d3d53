"""Tree ensembles that tell labelled rows from unlabelled ones."""

from typing import Literal

import numpy as np
from scipy import sparse
from scipy.special import logit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from pu_bench.arrays import FEWEST_FOR_THREADS, Matrix
from pu_bench.checks import Count
from pu_bench.correction.forest import fit_out_of_bag, rows_a_tree
from pu_bench.data.matrices import column_means, squared
from pu_bench.data.weights import or_ones
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.base import with_parameters

MOST_ROWS_A_TREE = 30_000
MOST_SPARSE_FEATURES = 200  # boosting needs dense ones
# Without these, a leaf that holds one labelled row gets a huge value.
FOR_FEW_LABELS = {"l2_regularization": 10.0, "max_features": 0.3}


@with_parameters
class Trees(Balanced):
    """A random forest or gradient boosting, trained on labelled against unlabelled rows.

    If labels fall on positives at random, this ranks rows as the true class does. Its own score is
    above 0 where a label is likelier than on average, as a balanced classifier's is. Both kinds are
    regularised, or they would learn which positives happen to be labelled.

    Parameters
    ----------
    kind : {"forest", "boosting"}, default="forest"
        100 independent trees, or boosted ones.
    min_rows : int or None, default=None
        The fewest rows in a leaf. None is 5 for the forest, and up to 20 for boosting; or, unless
        `balance` is False, as many as hold one labelled row on average, if that is more.
    depth : int or None, default=None
        The most splits from root to leaf. None is no limit for the forest, and 3 for boosting.

    Attributes
    ----------
    model_ : RandomForestClassifier or HistGradientBoostingClassifier
        The fitted ensemble.
    share_ : float
        The labelled share of the training rows.
    kept_ : ndarray or None
        The features that boosting kept of sparse input, or None if all are used.

    References
    ----------
    Elkan and Noto (2008), "Learning classifiers from only positive and unlabeled data", Lemma 1.

    Examples
    --------
    >>> X = np.arange(100.0)[:, None]
    >>> s = (X[:, 0] >= 50) & (X[:, 0] % 2 == 0)  # half of the upper half is labelled
    >>> Trees(kind="boosting", random_state=0).fit(X, s).predict([[11], [75]]).tolist()
    [False, True]
    """

    kind: Literal["forest", "boosting"] = "forest"
    min_rows: Count | None = None
    depth: Count | None = None
    _dtype = np.float32

    def _learn(self, X: Matrix, s: np.ndarray, seed: int) -> None:
        weights, w = self.training_weights, or_ones(self.training_weights, len(s))
        self.share_, self.kept_ = float(np.average(s, weights=w)), None
        if self.kind == "forest":
            self.model_ = RandomForestClassifier(
                100,
                min_samples_leaf=self._leaf_rows(s, usual=5),
                max_depth=self.depth,
                max_samples=rows_a_tree(w, MOST_ROWS_A_TREE),
                n_jobs=-1 if X.size >= FEWEST_FOR_THREADS else None,
                random_state=seed,
            )
        else:
            self.model_ = HistGradientBoostingClassifier(
                learning_rate=0.05,
                max_iter=300 if len(s) > 10_000 else 100,  # the longer run stops by itself
                max_depth=self.depth or 3,
                min_samples_leaf=self._leaf_rows(s, usual=int(np.clip(len(s) // 20, 1, 20))),
                random_state=seed,
                **(FOR_FEW_LABELS if self.balance else {}),
            )
            if sparse.issparse(X):
                gap = np.abs(column_means(X, w * s) - column_means(X, w * ~s))
                self.kept_ = np.argsort(-gap / np.sqrt(column_means(squared(X)) + 1e-9))
                self.kept_ = self.kept_[:MOST_SPARSE_FEATURES]
        if self.kind == "forest" and self._calibrates:
            self._out_of_bag = fit_out_of_bag(self.model_, X, s.astype(int), weights)
        else:
            self.model_.fit(self._view(X), s.astype(int), weights)

    def _scores_like_new_rows(self, X: Matrix, s: np.ndarray, seed: int) -> np.ndarray:
        if self.kind == "forest":
            return self._logits(self.__dict__.pop("_out_of_bag"))
        return self._scores(X)

    def _leaf_rows(self, s: np.ndarray, usual: int) -> int:
        rows_a_label = min(len(s) // int(s.sum()), len(s) // 8) if self.balance else 0
        return self.min_rows or max(usual, rows_a_label)

    def _view(self, X: Matrix) -> Matrix:
        return X if self.kept_ is None else sparse.csr_array(X[:, self.kept_]).toarray()

    def _scores(self, X: Matrix) -> np.ndarray:
        return self._logits(self.model_.predict_proba(self._view(X))[:, 1])

    def _logits(self, votes: np.ndarray) -> np.ndarray:
        """The votes' log-odds over the average's, to which they are drawn so that a 0 stays finite."""
        p = 0.95 * votes + 0.05 * self.share_
        return logit(p.round(12)) - logit(self.share_)
