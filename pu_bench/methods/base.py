"""What every estimator shares."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from pu_bench.arrays import (
    FeaturesLike,
    LabelsLike,
    Mask,
    Matrix,
    RawFeatures,
    Rows,
    RowWeights,
    Scores,
)
from pu_bench.checks import RandomState, Scenario, Share, Switch, check_arguments, is_built_in
from pu_bench.correction.estimate import best_guess
from pu_bench.data.features import Preparation, read_features
from pu_bench.data.marks import population, read_marks, require_rows
from pu_bench.data.matrices import is_plain, usable_features
from pu_bench.data.weights import or_ones, read_weights
from pu_bench.diagnostics import FIT_DIAGNOSES_ITSELF, WARNINGS, diagnose, probe_rows
from pu_bench.errors import InputError
from pu_bench.methods.docstrings import complete_docstring
from pu_bench.seeds import as_seed, seeded_globals

# `usable_features` checks the values, since its error gives the counts.
FEATURES = {"accept_sparse": "csr", "ensure_all_finite": False}

Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters(cls: Class) -> Class:
    """Give an estimator class its constructor, and complete its docstring.

    The constructor takes the annotated fields of the class and of its bases, by keyword, as
    scikit-learn wants. `PUClassifier` has an example.
    """
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    cls.__doc__ = complete_docstring(cls)
    return cls


@with_parameters
class PUClassifier(ClassifierMixin, BaseEstimator, ABC):
    """The base of every method: it learns the true class from labelled and unlabelled rows.

    `fit(X, y)` takes y = 1 for the labelled rows and 0 for the rest. A subclass writes `_fit`
    and `_scores`, and inherits the input checks, the predictions and the warnings.

    Parameters
    ----------
    prepare : "auto" or bool
        Whether to scale the columns, fill empty cells, draw wild values in and encode categories.
        "auto" does so unless the rows are for code of your own: a module, a classifier given as
        `estimator`, or a subclass's `_fit`. Rows that are not prepared must be finite numbers.
    random_state : int, RandomState or None
        Fixes every use of chance, a base learner's included.

    Attributes
    ----------
    classes_ : ndarray of shape (2,)
        The codes that `fit` saw, for unlabelled and labelled. `predict` answers in them.
    n_features_in_ : int
        The number of features that `fit` saw.
    preparation_ : Preparation or None
        The fitted preparation step, if the rows were prepared.
    sample_weight_ : ndarray of shape (n,) or None
        The weights that `fit` was given, scaled to a mean of 1. None if they were all equal.

    Examples
    --------
    >>> @with_parameters
    ... class Centroid(PUClassifier):
    ...     margin: float = 0.0
    ...
    ...     def _fit(self, X, s, seed):
    ...         self.direction_ = X[s].mean(axis=0) - X.mean(axis=0)
    ...
    ...     def _scores(self, X):
    ...         return X @ self.direction_ - self.margin
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> model = Centroid(margin=0.1).fit(X, s)
    >>> model.score(X, y) > 0.9
    True
    """

    # The runner passes the true labels as y to a class that sets this, and tables say so.
    sees_true_labels: ClassVar[bool] = False
    # It passes the true prior and share of wrong labels, as `prior` and `noise_rate`, to one that
    # sets this.
    told_true_rates: ClassVar[bool] = False
    # A subclass with a `_fit` of its own sets this if it reads `training_weights`.
    takes_sample_weight: ClassVar[bool] = False
    _dtype: ClassVar[type] = np.float64

    prepare: Switch = "auto"
    random_state: RandomState = None

    @abstractmethod
    def _fit(self, X: Matrix, s: Mask, seed: int) -> None:
        """Learn from checked features and the mask of labelled rows."""

    @abstractmethod
    def _scores(self, X: Matrix) -> Scores:
        """One score a row of checked X, above 0 for the positive class."""

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores)

    def check_settings(self) -> None:
        """Raise InputError for a parameter that cannot work. Sweeps call this before they train."""
        kind = type(self)  # a sweep does this for every cell, so the defaults are left out
        changed = {k: v for k, v in vars(self).items() if v is not getattr(kind, k, ...)}
        check_arguments(kind, changed)

    def unused_settings(self) -> set[str]:
        """Parameters that cannot affect the result, given the others."""
        return set()

    def fit_summary(self) -> dict[str, float | str]:
        """What a run records of the fit: numbers as metrics, and text as tags."""
        return {}

    def _runs_own_code(self) -> bool:
        """Whether the rows go to a user's own code, which may expect them as they are."""
        has_own_learner = not isinstance(getattr(self, "estimator", None), str | None)
        return has_own_learner or self._fits_in_its_own_way()

    def _fits_in_its_own_way(self) -> bool:
        steps = (getattr(type(self), name, PUClassifier._fit) for name in ("_fit", "_learn"))
        return not all(map(is_built_in, steps))

    def _prepares(self) -> bool:
        return not self._runs_own_code() if self.prepare == "auto" else bool(self.prepare)

    def _start_fit(
        self, X: FeaturesLike, y: LabelsLike, sample_weight: ArrayLike | None = None
    ) -> tuple[Matrix, Mask]:
        """The features to learn from, and the mask of labelled rows. Rows of weight 0 are left out."""
        self.check_settings()
        rows = self._read_training_rows(X, y)
        s, self.classes_ = read_marks(y)
        if rows.shape[0] != len(s):
            raise InputError(f"X has {rows.shape[0]} rows, but there are {len(s)} labels")
        self.sample_weight_ = read_weights(sample_weight, len(s))
        if self.sample_weight_ is not None:
            if self._fits_in_its_own_way() and not self.takes_sample_weight:
                raise InputError(f"{type(self).__name__} takes no sample_weight")
            rows, s = self._weighed(rows), self._weighed(s)
            require_rows(s, 1, "fitting, without the rows whose sample_weight is 0,")
        self.preparation_ = self._fit_preparation(rows) if self._prepares() else None
        return self._checked_features(rows), s

    def _read_training_rows(self, X: FeaturesLike, y: LabelsLike) -> RawFeatures:
        if self._prepares():
            rows = read_features(X)
            validate_data(self, X, y, skip_check_array=True)
            return rows
        plain = is_plain(X, 2, self._dtype) and is_plain(y, 1, int)
        return validate_data(self, X, y, skip_check_array=plain, dtype=self._dtype, **FEATURES)[0]

    def _fit_preparation(self, rows: RawFeatures) -> Preparation:
        return Preparation.of(rows)

    def _checked_features(self, rows: RawFeatures) -> Matrix:
        if preparation := getattr(self, "preparation_", None):
            rows = preparation.transform(rows).astype(self._dtype, copy=False)
        return usable_features(rows)

    @property
    def training_weights(self) -> RowWeights | None:
        """The weight of each row that `_fit` gets, with a mean of 1. None if they weigh the same."""
        weights = getattr(self, "sample_weight_", None)
        if weights is None or np.ptp(counted := weights[weights > 0]) == 0:
            return None
        return counted

    def _weighed(self, values: Any) -> Any:
        """Of something with an entry for each of the user's rows, the entries that `_fit` gets."""
        weights = getattr(self, "sample_weight_", None)
        if weights is None or weights.all():
            return values
        return getattr(values, "iloc", values)[np.flatnonzero(weights)]

    def _row_numbers(self, chosen: Mask) -> Rows:
        """The positions in the user's X of some of the rows that `_fit` got."""
        weights = getattr(self, "sample_weight_", None)
        return np.flatnonzero(chosen) if weights is None else np.flatnonzero(weights)[chosen]

    def _for_every_row(self, values: np.ndarray) -> np.ndarray:
        """From a value for each row that `_fit` got to one for each of X's, with NaN for the rest."""
        if (weights := getattr(self, "sample_weight_", None)) is None:
            return values
        every = np.full(len(weights), np.nan)
        every[weights > 0] = values
        return every

    def fit(self, X: FeaturesLike, y: LabelsLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn from labelled and unlabelled rows, and warn if the result looks wrong.

        Parameters
        ----------
        X : array, DataFrame or sparse matrix of shape (n, d)
            The features, in any units. They may hold categories, and NaN for an empty cell.
        y : array of shape (n,)
            1 or True where a row is labelled, and 0, -1 or False elsewhere.
        sample_weight : array of shape (n,) or None, default=None
            How much of the population each row stands for, as in a survey. Only the ratios matter,
            and a row of weight 0 is left out.

        Returns
        -------
        self
            The fitted estimator.
        """
        rows, s = self._start_fit(X, y, sample_weight)
        seed = as_seed(self.random_state)
        with seeded_globals(seed, is_needed=not is_built_in(self) or self._runs_own_code()):
            self._fit(rows, s, seed)
        self._warn_of_faults(rows, s)
        return self

    def _warn_of_faults(self, X: Matrix, s: Mask) -> None:
        if not FIT_DIAGNOSES_ITSELF.get():
            return
        prior, balance = getattr(self, "prior_", None), getattr(self, "balance", None)
        w = or_ones(self.training_weights, len(s))

        def faults(rows: Rows) -> dict[str, str]:
            scores, own = self._decisions(getattr(X, "iloc", X)[rows]), s[rows]
            stands_for = np.where(own, s.sum() / own.sum(), (~s).sum() / (~own).sum())
            called = float(np.average(scores > 0, weights=stands_for * w[rows]))
            return diagnose(own, scores, called, prior, balance)

        # All the rows are scored only if a few of them show a fault.
        found = faults(probe_rows(s, seed=0)) and faults(np.arange(len(s)))
        for kind, sentence in found.items():
            warnings.warn(f"the model {sentence}", WARNINGS[kind], stacklevel=3)

    def _decisions(self, X: Matrix) -> Scores:
        """What `decision_function` gives for these features."""
        return self._scores(X)

    def _class_probability(self, decisions: Scores) -> np.ndarray:
        """The probabilities of the rows with these `_decisions`."""
        return self._probability(decisions)

    def decision_function(self, X: FeaturesLike) -> Scores:
        """Scores of shape (n,). They still rank the rows whose probability rounds to 1."""
        check_is_fitted(self)
        if preparation := getattr(self, "preparation_", None):
            rows = preparation.read(X)
            validate_data(self, X, reset=False, skip_check_array=True)
        else:
            rows = validate_data(self, X, reset=False, dtype=[np.float64, self._dtype], **FEATURES)
        return self._decisions(self._checked_features(rows))

    def predict_proba(self, X: FeaturesLike) -> np.ndarray:
        """Shape (n, 2): the negative class, then the positive."""
        positive = self._class_probability(self.decision_function(X))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: FeaturesLike) -> np.ndarray:
        """Each row's class, of shape (n,), in the codes that `fit` saw."""
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = self._prepares()
        return tags


def for_prepared_rows(estimator: Any) -> Any:
    """Turn off the preparation step of an estimator, and of ours inside it. Returns the estimator."""
    inner = estimator.get_params().values() if isinstance(estimator, BaseEstimator) else ()
    for part in (estimator, *inner):
        if isinstance(part, PUClassifier) and part.prepare == "auto":
            part.prepare = False
    return estimator


@with_parameters
class UsesPrior(PUClassifier):
    """The base of the methods that need the class prior. Their `_fit` calls `_pu_data`.

    Parameters
    ----------
    prior : float or None
        π, the share of positives in the population. None estimates it as `estimate_prior` does.
    scenario : {"single_set", "case_control"}
        Which rows are a fair sample of the population: all of them, or the unlabelled ones alone.

    Attributes
    ----------
    prior_ : float
        The prior that was used.
    """

    prior: Share | None = None
    scenario: Scenario = "single_set"

    def _pu_data(self, X: Matrix, s: Mask, seed: int) -> dict[str, Any]:
        """The masks of P and of the population sample, and π."""
        self.prior_ = self.prior or best_guess(X, s, self.scenario, seed, self.training_weights)[0]
        return {"labelled": s, "population": population(s, self.scenario), "prior": self.prior_}
