"""Names for the arrays that pass between modules. n is the number of rows, and d of features."""

from typing import TYPE_CHECKING, TypeAlias, TypeGuard

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

if TYPE_CHECKING:
    import pandas as pd

# What users pass in.
FeaturesLike: TypeAlias = "ArrayLike | pd.DataFrame | sparse.spmatrix | sparse.sparray"  # (n, d)
LabelsLike: TypeAlias = ArrayLike  # (n,): 1 or True where labelled, and 0, -1 or False elsewhere

# What the checks turn that into.
Matrix: TypeAlias = np.ndarray | sparse.csr_matrix | sparse.csr_array  # (n, d) finite numbers
RawFeatures: TypeAlias = "Matrix | pd.DataFrame"  # before preprocessing: also NaN, or n texts
Mask: TypeAlias = NDArray[np.bool_]  # (n,)
Scores: TypeAlias = NDArray[np.floating]  # (n,), higher for a row that looks positive
RowWeights: TypeAlias = NDArray[np.floating]  # (n,), above 0: how many rows each stands for
Rows: TypeAlias = NDArray[np.integer]  # positions of rows

# In a matrix with fewer values, further threads spend more time in waiting than they save.
FEWEST_FOR_THREADS = 500_000


def is_sparse(X: object) -> TypeGuard[sparse.csr_array]:
    """SciPy's test, in a form that type checkers follow."""
    return bool(sparse.issparse(X))


def dense(X: Matrix) -> np.ndarray:
    return np.asarray(X.toarray() if is_sparse(X) else X)
