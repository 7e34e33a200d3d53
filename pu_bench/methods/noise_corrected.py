"""Our correction, around any scikit-learn classifier."""

from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import logit
from sklearn.base import BaseEstimator
from sklearn.model_selection import StratifiedGroupKFold, check_cv
from sklearn.utils.validation import check_is_fitted, validate_data

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask, Matrix, RawFeatures, Scores, is_sparse
from pu_bench.correction.blend import Fits, fit_blend
from pu_bench.correction.folds import out_of_fold, without_copies
from pu_bench.data.marks import require_rows
from pu_bench.data.weights import as_evidence
from pu_bench.errors import InputError
from pu_bench.methods.base import with_parameters
from pu_bench.methods.correcting import Correcting
from pu_bench.methods.learners import LEARNERS, make_learner
from pu_bench.methods.trees import Trees
from pu_bench.priors.scores import Folds, stratified_folds
from pu_bench.seeds import seeded_globals


@dataclass(frozen=True)
class FoldModels:
    """The mean of the folds' models, whose scores are on the scale of the held-out ones."""

    models: list[BaseEstimator]

    def scores(self, X: RawFeatures) -> Scores:
        return np.mean([_logits(model, X) for model in self.models], axis=0)


def _logits(model: BaseEstimator, X: RawFeatures) -> Scores:
    """A fitted classifier's margins, or else the log-odds of its probabilities."""
    if hasattr(model, "decision_function"):
        scores = np.asarray(model.decision_function(X), float).reshape(-1)
    else:  # drawn in, so that a forest's 0 has a finite logit
        scores = logit(0.01 + 0.98 * np.asarray(model.predict_proba(X), float)[:, -1])
    if not np.isfinite(scores).all():
        raise InputError(f"{type(model).__name__} gives scores that are not finite")
    return scores


@with_parameters
class NoiseCorrected(Correcting):
    """Make any classifier, or a blend of several, learn the true class from noisy PU labels.

    Each is trained on labelled against unlabelled rows, by cross-validation. Its held-out scores
    give the prior π and the noise rate η, and with them a probability of the true class. Errors that
    look like positives are not counted, unless `fit` is given checked rows.

    Parameters
    ----------
    estimator : classifier, pipeline, list of them, or None
        Each needs `decision_function` or `predict_proba`, and is copied. It gets X as you give it,
        so it may take texts, categories or NaN. None blends a logistic regression and boosted trees.
        Regularise it, or it learns which positives happen to be labelled.
    cv : int, splitter or list of splits
        It must hold each row out once. An int makes stratified folds, which keep groups together.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> rng = np.random.default_rng(0)
    >>> y = np.arange(1000) < 400
    >>> X = rng.normal(size=(1000, 2)) + 4 * y[:, None]
    >>> s = rng.random(1000) < np.where(y, 0.6, 0.1)  # a fifth of the labels are wrong
    >>> model = NoiseCorrected(GaussianNB(), random_state=0).fit(X, s)
    >>> round(model.noise_rate_, 1), model.score(X, y) > 0.95
    (0.2, True)
    """

    estimator: Any = field(default=None, kw_only=False)
    cv: Any = 5

    def check_settings(self) -> None:
        super().check_settings()
        if isinstance(self.cv, Integral) and int(self.cv) < 2:
            raise InputError(f"cv={self.cv} should be at least 2")
        given = self._given()
        if not given or any(isinstance(e, type) or not hasattr(e, "get_params") for e in given):
            raise InputError(
                f"estimator={self.estimator!r} should be a scikit-learn classifier object, or a list"
            )

    def _given(self) -> list[BaseEstimator]:
        """The classifiers to blend."""
        if self.estimator is None:
            return [LEARNERS["logistic"], Trees(kind="boosting", balance=False, prepare=False)]
        is_list = isinstance(self.estimator, list | tuple)
        return list(self.estimator) if is_list else [self.estimator]

    def fit(  # type: ignore[override]
        self,
        X: FeaturesLike,
        y: LabelsLike,
        checked: LabelsLike | None = None,
        groups: ArrayLike | None = None,
        *,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from labelled and unlabelled rows, of which some labels may be wrong.

        Parameters
        ----------
        X : array, DataFrame, sparse matrix or texts, of n rows
            Whatever the estimator takes.
        y : array of shape (n,)
            1 or True where a row is labelled, and 0, -1 or False elsewhere.
        checked : array of shape (n,) or None, default=None
            The true class, 1 or 0, of rows drawn by `pu_bench.rows_to_check`, and NaN elsewhere.
        groups : array of shape (n,) or None, default=None
            Rows with one value, such as a patient's, stay in one fold.
        sample_weight : array of shape (n,) or None, default=None
            How much of the population each row stands for. It cannot be given with `checked`.

        Returns
        -------
        self
            The fitted estimator.
        """
        return self._fit_and_correct(X, y, checked, sample_weight, groups=groups)

    def _fit(self, X: Matrix, s: Mask, seed: int, groups: ArrayLike | None = None) -> None:
        kept, places, weights = without_copies(X, s, self.training_weights)
        if groups is not None:
            groups = self._read_groups(groups, s)
        elif isinstance(self.cv, Integral) and len(kept) < len(s):
            groups = places
        # Where the user's cv or groups part two copies, neither may be learnt from to score the other.
        folds = [
            (np.asarray(train)[~np.isin(places[train], places[test])], test)
            for train, test in self._folds(X, s, groups, seed)
        ]
        for train, _ in folds:
            require_rows(s[train], 1, "each fold's training")
        with seeded_globals(seed, is_needed=self._runs_own_code()):
            fits = self._fit_learners(X, s, folds, seed)
        # The blend reads only the kept rows, since a copy is no further evidence.
        distinct = {name: (models, scores[kept]) for name, (models, scores) in fits.items()}
        blend = fit_blend(distinct, s[kept], as_evidence(weights, s[kept]))
        held_out = blend.of_scores([scores for _, scores in fits.values()])
        self._keep(blend, held_out, s, kept, weights)
        self.takes_numbers_ = _as_numbers(X) is not None

    def _fit_learners(self, X: Matrix, s: Mask, folds: Folds, seed: int) -> Fits:
        """Cross-fit each classifier."""
        fits: Fits = {}
        weights = as_evidence(self.training_weights, s)
        for given in self._given():
            learner, name = make_learner(given, X, seed), type(given).__name__
            scores, models = out_of_fold(learner, X, s, folds, _logits, weights)
            name = f"{name} {len(fits) + 1}" if name in fits else name
            fits[name] = FoldModels(models), scores
        return fits

    def _read_groups(self, groups: ArrayLike, s: Mask) -> np.ndarray:
        rows = len(self._for_every_row(s))
        if np.shape(groups) != (rows,):
            raise InputError(f"groups has shape {np.shape(groups)}, but X has {rows} rows")
        if np.any(pd.isna(groups)):
            raise InputError("groups has missing values; give each such row a group of its own")
        return self._weighed(np.asarray(groups))

    def _folds(self, X: RawFeatures, s: Mask, groups: ArrayLike | None, seed: int) -> Folds:
        require_rows(s, 2, "cross-validation")
        if isinstance(self.cv, Integral) and groups is None:
            return stratified_folds(s, seed, int(self.cv))
        try:
            splitter = (
                StratifiedGroupKFold(self.cv, shuffle=True, random_state=seed)
                if isinstance(self.cv, Integral)
                else check_cv(self.cv)
            )
            folds = list(splitter.split(X, s, groups))
        except ValueError as error:
            raise InputError(f"cv={self.cv}: {error}") from error
        if sorted(row for _, test in folds for row in test) != list(range(len(s))):
            raise InputError("cv should hold each row out exactly once, as KFold does")
        if any(np.isin(test, train).any() for train, test in folds):
            raise InputError("cv should not train on the rows that it holds out")
        return folds

    def _passes_rows_on(self) -> bool:
        """Whether X goes to the user's estimator as it is, with no check."""
        return self.estimator is not None and not self._prepares()

    def _read_training_rows(self, X: FeaturesLike, y: LabelsLike) -> RawFeatures:
        if not self._passes_rows_on():
            return super()._read_training_rows(X, y)
        return _indexable(validate_data(self, X, y, skip_check_array=True)[0])

    def _checked_features(self, rows: RawFeatures) -> Matrix:
        return rows if self._passes_rows_on() else super()._checked_features(rows)

    def decision_function(self, X: FeaturesLike) -> Scores:
        """The log-odds of the true class, of shape (n,)."""
        if not self._passes_rows_on():
            return super().decision_function(X)
        check_is_fitted(self)
        return self._scores(_indexable(X))  # the estimator checks it

    def _numbers(self, X: RawFeatures) -> Matrix | None:
        numbers = _as_numbers(X) if self.takes_numbers_ else None
        if self.takes_numbers_ and numbers is None:
            raise InputError("X has NaN or text, but the rows that were checked had numbers alone")
        if numbers is not None and self._passes_rows_on():  # read by position, not by name
            validate_data(self, X, reset=False, skip_check_array=True)
        return numbers


def _indexable(X: FeaturesLike) -> RawFeatures:
    """Put X in a form whose rows can be picked by position. No value is checked or converted."""
    if is_sparse(X):
        return X.tocsr()
    has_text = isinstance(X, list | tuple) and any(isinstance(row, str) for row in X)
    return X if hasattr(X, "iloc") else np.asarray(X, object if has_text else None)


def _as_numbers(X: RawFeatures) -> Matrix | None:
    """X as floats, or None unless it is a table of finite numbers."""
    values = X.data if is_sparse(X) else np.asarray(X)
    if X.ndim != 2 or values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        return None
    return X.astype(float) if is_sparse(X) else values.astype(float)
