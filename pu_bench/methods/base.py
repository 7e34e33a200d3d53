"""What every estimator shares."""

import warnings
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

import numpy as np
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from pu_bench.checks import RandomState, Scenario, Share, check_arguments
from pu_bench.data.marks import population, read_marks
from pu_bench.data.matrices import is_plain, usable_features
from pu_bench.diagnostics import WARNINGS, diagnose
from pu_bench.priors.bbe import bbe
from pu_bench.seeds import as_seed

# `usable_features` checks the values, since its error gives the counts.
FEATURES = {"accept_sparse": "csr", "ensure_all_finite": False}

Class = TypeVar("Class", bound=type)


@dataclass_transform(kw_only_default=True, eq_default=False)
def with_parameters(cls: Class) -> Class:
    """Make the constructor that scikit-learn wants from a class's annotated fields and its bases'."""
    dataclass(kw_only=True, eq=False, repr=False)(cls)
    return cls


@with_parameters
class PUClassifier(ClassifierMixin, BaseEstimator, ABC):
    """Learns the true class from `fit(X, y)`, where y is 1 for labelled rows and 0 for the rest."""

    # The runner passes the true labels as y to a class that sets this, and tables mark it.
    sees_true_labels: ClassVar[bool] = False
    # It passes the true π and η, as `prior` and `noise_rate`, to one that sets this.
    told_true_rates: ClassVar[bool] = False
    _dtype: ClassVar[Any] = np.float64

    random_state: RandomState = None

    @abstractmethod
    def _fit(self, X: Any, s: np.ndarray, seed: int) -> None:
        """Learn from checked features and the mask of labelled rows."""

    @abstractmethod
    def _scores(self, X: Any) -> np.ndarray:
        """One score a row of checked X, above 0 for the positive class."""

    def _probability(self, scores: np.ndarray) -> np.ndarray:
        return expit(scores)

    def check_settings(self) -> None:
        """Raise InputError for a parameter that cannot work. Sweeps call this before they train."""
        check_arguments(type(self), self.get_params(deep=False))

    def fit_summary(self) -> dict[str, float | str]:
        """What a run records of the fit: numbers as metrics, and text as tags."""
        return {}

    def _start_fit(self, X: Any, y: Any) -> tuple[Any, np.ndarray]:
        """Checked features, and the mask of labelled rows."""
        self.check_settings()
        plain = is_plain(X, 2, self._dtype) and is_plain(y, 1, int) and len(X) == len(y)
        X, y = validate_data(self, X, y, skip_check_array=plain, dtype=self._dtype, **FEATURES)
        s, self.classes_ = read_marks(y)
        return usable_features(X), s

    def fit(self, X: Any, y: Any) -> Self:
        """X is dense or sparse, of shape (n, d). y is 1 or True where labelled, else 0, -1 or False."""
        X, s = self._start_fit(X, y)
        self._fit(X, s, as_seed(self.random_state))
        self._warn_of_faults(X, s)
        return self

    def _warn_of_faults(self, X: Any, s: np.ndarray) -> None:
        scores = self._scores(X)
        faults = diagnose(s, scores, float(np.mean(scores > 0)), getattr(self, "prior_", None))
        for kind, sentence in faults.items():
            warnings.warn(f"the model {sentence}", WARNINGS[kind], stacklevel=3)

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores of shape (n,). They still rank the rows whose probability rounds to 1."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False, dtype=[np.float64, self._dtype], **FEATURES)
        return self._scores(usable_features(X))

    def predict_proba(self, X: Any) -> np.ndarray:
        """Shape (n, 2): the negative class, then the positive."""
        positive = self._probability(self.decision_function(X))
        return np.column_stack([1 - positive, positive])

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.sparse = True
        return tags


@with_parameters
class UsesPrior(PUClassifier):
    """`prior` is π; None estimates it by BBE. The value used is `prior_`."""

    prior: Share | None = None
    scenario: Scenario = "single_set"

    def _pu_data(self, X: Any, s: np.ndarray, seed: int) -> dict[str, Any]:
        """The masks of P and of the population sample, and π."""
        self.prior_ = self.prior or bbe(X=X, s=s, scenario=self.scenario, seed=seed)
        return {"labelled": s, "population": population(s, self.scenario), "prior": self.prior_}
