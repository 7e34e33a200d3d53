"""Read the labels `s` that a user passes to an estimator.

A row's *mark* is its value of s: whether it is labelled, as opposed to y, its true class.
"""

import warnings

import numpy as np
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import column_or_1d

from pu_bench.arrays import LabelsLike, Mask
from pu_bench.checks import Scenario
from pu_bench.columns.messages import joined
from pu_bench.data.matrices import is_plain
from pu_bench.errors import InputError

CODING = "code labelled rows as 1 or True, and unlabelled rows as 0, -1 or False"


def read_marks(labels: LabelsLike) -> tuple[Mask, np.ndarray]:
    """A boolean mask of the labelled rows, and the two codes as [unlabelled, labelled]."""
    if is_plain(labels, 1, int) and labels.min() == 0 and labels.max() == 1:
        return labels == 1, np.array([0, 1])
    if is_plain(labels, 1, bool) and labels.any() and not labels.all():
        return labels.copy(), np.array([False, True])
    values = column_or_1d(labels, warn=True)
    kind = type_of_target(values, input_name="y", raise_unknown=True)
    codes = np.unique(values)
    found = joined(map(repr, codes.tolist()), 10)
    if kind != "binary":
        raise InputError(
            f"Only binary classification is supported, but the labels are {kind} ({found}): {CODING}"
        )
    if codes.dtype.kind not in "biuf":
        raise InputError(f"cannot tell which of the labels {found} is the positive one: {CODING}")
    s = values == (codes[1] if len(codes) == 2 else 1)
    require_rows(s, 1)
    if codes.tolist() not in ([0, 1], [-1, 1]):
        # scikit-learn's tools pass any two numbers, and take the greater as positive.
        warnings.warn(f"of the labels {found}, {codes[1]} is taken as labelled", stacklevel=2)
    return s, codes


def require_rows(s: Mask, least: int, purpose: str = "fitting") -> None:
    """Refuse an `s` with fewer than `least` labelled rows, or fewer unlabelled ones."""
    labelled, unlabelled = int(s.sum()), int((~s).sum())
    if min(labelled, unlabelled) < least:
        cause = "too few labels" if labelled and unlabelled else "one class only"
        raise InputError(
            f"{cause}: {purpose} needs at least {least} labelled and {least} unlabelled, "
            f"but there are {labelled} labelled and {unlabelled} unlabelled rows"
        )


def population(s: Mask, scenario: Scenario) -> np.ndarray:
    """The mask of the rows that are a sample of p(x)."""
    return np.ones_like(s) if scenario == "single_set" else ~s
