"""`dataset=arrays`: a user's NumPy file in the benchmark."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from pu_bench.columns.messages import joined
from pu_bench.data.datasets import Classes, Dataset, class_names
from pu_bench.data.fixed_split import require_apart, with_test_rows
from pu_bench.errors import InputError


def arrays(
    *,
    file: str,
    positive: Classes | None = None,
    observed: str | None = None,
    test_file: str | None = None,
) -> Dataset:
    """Load an .npz file with the features in `X` and every row's true class in `y`.

    Parameters
    ----------
    file : str
        As `numpy.savez` writes it. X is numbers of shape (n, d), n texts in a unicode array, or n
        images as `Dataset` takes them. Pickled arrays are refused.
    positive : int, str, a list of them or None, default=None
        The classes that count as positive. None needs y to hold 1 and 0, 1 and -1, or booleans.
    observed : str or None, default=None
        The name of an array of noisy labels, which are coded as y is.
    test_file : str or None, default=None
        A second file with X and y, whose rows are the test set.

    Returns
    -------
    Dataset
        The rows of `file`, and then those of any `test_file`.

    Examples
    --------
    >>> np.savez("rows.npz", X=np.zeros((3, 8, 8)), y=["cat", "dog", "fox"])
    >>> data = arrays(file="rows.npz", positive=["dog", "fox"])
    >>> data.image_shape, data.y.tolist()
    ((1, 8, 8), [False, True, True])
    """
    wanted = None if positive is None else class_names(positive)
    train = _load(file, wanted, observed, is_test=False)
    if test_file is None:
        return train
    require_apart(file, test_file)
    return with_test_rows(train, _load(test_file, wanted, None, is_test=True))


def _load(file: str, positive: list[str] | None, observed: str | None, is_test: bool) -> Dataset:
    try:
        found = _read(Path(file).expanduser(), ["X", "y", *filter(None, [observed])])
        y = _classes(found["y"], "y", positive)
        if not is_test and (absent := [name for name in positive or () if name not in y]):
            raise InputError(f"dataset.positive has {absent[0]!r}, but y holds {_distinct(y)}")
        wanted = positive or ["1"]
        noisy = np.isin(_classes(found[observed], observed, positive), wanted) if observed else None
        X = found["X"].astype(object) if found["X"].dtype.kind == "U" else found["X"]
        data = Dataset(X, np.isin(y, wanted), observed=noisy)
        if data.y.all() or not data.y.any():
            raise InputError(
                f"{'all' if data.y.any() else 'none'} of the rows are positive; y holds {_distinct(y)}"
            )
    except InputError as error:
        raise InputError(f"{file}: {str(error).removeprefix('Dataset: ')}") from error
    return data


def _read(path: Path, names: list[str]) -> dict[str, np.ndarray]:
    if not path.is_file():
        raise InputError("there is no such file")
    try:
        with path.open("rb") as file, NpzFile(file, allow_pickle=False) as archive:
            if {"format", "shape", "data"} <= set(archive) and "X" not in archive:
                raise InputError(
                    "it is one of SciPy's sparse matrices; write it and its labels with "
                    "sklearn.datasets.dump_svmlight_file, and use dataset=svmlight"
                )
            return {name: _array(archive, name) for name in names}
    except (OSError, EOFError, BadZipFile, zlib.error) as error:
        raise InputError(
            f"it cannot be read as an .npz file ({error}); save it with numpy.savez(file, X=X, y=y)"
        ) from error


def _array(archive: NpzFile, name: str) -> np.ndarray:
    if name not in archive:
        raise InputError(f"it has no array {name!r}, only {list(archive)[:10]}")
    try:
        array = np.asarray(archive[name])
        return np.strings.decode(array, "utf-8") if array.dtype.kind == "S" else array
    except ValueError as error:
        if "pickle" not in str(error):
            raise InputError(f"{name} cannot be read: {error}") from error
        raise InputError(
            f"{name} holds Python objects, and loading those could run code; save it as a dense "
            f"array, with {name}.astype(float) or {name}.astype(str)"
        ) from error


def _classes(labels: np.ndarray, name: str, positive: list[str] | None) -> np.ndarray:
    """Each row's class as text, so that 1, 1.0, True and "1" are the same one."""
    if labels.ndim == 0 or labels.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} has shape {labels.shape}, but should hold one class for each row")
    if labels.dtype.kind == "f" and np.isnan(labels).any():
        raise InputError(f"{name} is missing in {np.isnan(labels).sum()} rows; fill or drop them")
    classes = np.array(class_names(labels.ravel().tolist()), str)
    if positive is None and not (set(classes) <= {"0", "1"} or set(classes) <= {"-1", "1"}):
        raise InputError(
            f"{name} holds {_distinct(classes)}; say which are positive with dataset.positive=[...]"
        )
    return classes


def _distinct(classes: np.ndarray) -> str:
    return joined(map(repr, np.unique(classes).tolist()), 10)
