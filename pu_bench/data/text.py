"""Text data sets. Their features stay sparse from the file to the model."""

from pathlib import Path
from typing import Annotated

import numpy as np
from scipy import sparse
from sklearn.datasets import fetch_20newsgroups, load_svmlight_files

from pu_bench.checks import Bounds
from pu_bench.data.datasets import Dataset
from pu_bench.data.fixed_split import require_apart
from pu_bench.errors import InputError

Names = Annotated[list[str], Bounds(min_length=1)]


def newsgroups(*, root: str, positive: Names, download: bool = True) -> Dataset:
    """The posts of 20 Newsgroups as text, without headers, footers and quotes.

    Parameters
    ----------
    root : str
        The folder of scikit-learn's copy.
    positive : list of str
        A post is positive if its group's name starts with one of these.
    download : bool, default=True
        Whether to fetch the files if they are not there.

    Returns
    -------
    Dataset
        A text for each post.

    Examples
    --------
    >>> data = newsgroups(root="data", positive=["sci."])  # doctest: +SKIP
    """
    try:
        posts = fetch_20newsgroups(
            data_home=root,
            subset="all",
            remove=("headers", "footers", "quotes"),  # these name the group outright
            download_if_missing=download,
        )
    except OSError as error:
        raise InputError(f"dataset.root={root}: cannot load 20 Newsgroups: {error}") from error
    for prefix in positive:
        if not any(name.startswith(prefix) for name in posts.target_names):
            raise InputError(
                f"dataset.positive: {prefix!r} starts none of {', '.join(posts.target_names)}"
            )
    chosen = np.array([name.startswith(tuple(positive)) for name in posts.target_names])
    return Dataset(np.array(posts.data, dtype=object), chosen[posts.target])


def svmlight(
    *,
    files: Names | str,
    labelled: str | None = None,
    positive: float = 1.0,
    test_file: str | None = None,
) -> Dataset:
    """The rows of local svmlight files, as one sparse matrix.

    Parameters
    ----------
    files : str or list of str
        The files.
    labelled : str or None, default=None
        A further file, whose rows are the labelled set in place of a random draw.
    positive : float, default=1.0
        The label of the positive class.
    test_file : str or None, default=None
        A further file, whose rows are the test set.

    Returns
    -------
    Dataset
        The rows of `files`, then of `labelled`, then of `test_file`.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> with TemporaryDirectory() as folder:
    ...     _ = Path(folder, "rows.txt").write_text("1 1:0.5 3:2\\n-1 2:1\\n")
    ...     svmlight(files=f"{folder}/rows.txt").y.tolist()
    [True, False]
    """
    names = [files] if isinstance(files, str) else files
    training = [*names, *filter(None, [labelled])]
    if len({Path(name).expanduser().resolve() for name in training}) < len(training):
        raise InputError("dataset.files and dataset.labelled name the same file twice")
    read = [*training, *filter(None, [test_file])]
    keys = f"dataset.files={names}"
    if test_file:
        keys += f" or dataset.test_file={test_file}"
        for name in training:
            require_apart(name, test_file)
    try:  # all at once, so that they get one width and one first index
        loaded = load_svmlight_files([Path(name).expanduser() for name in read])
    except (OSError, ValueError) as error:
        raise InputError(f"{keys}: cannot be read as svmlight: {error}") from error
    X, labels = sparse.vstack(loaded[::2], "csr"), np.concatenate(loaded[1::2])
    if not np.isfinite(X.data).all():
        raise InputError(f"{keys} hold {np.sum(~np.isfinite(X.data))} NaN or infinite values")
    source = np.repeat(np.arange(len(read)), [len(part) for part in loaded[1::2]])
    s, test = (source == len(names)) & bool(labelled), source == len(training)
    for key, given, rows in (("labelled", labelled, s), ("test_file", test_file, test)):
        if given and not rows.any():
            raise InputError(f"dataset.{key}={given} has no rows")
    _require_label(positive, labels[~test], "files'")
    if test_file:
        _require_label(positive, labels[test], "test file's")
    return Dataset(X, labels == positive, s if labelled else None, test=test if test_file else None)


def _require_label(positive: float, labels: np.ndarray, whose: str) -> None:
    if positive not in labels:
        found = ", ".join(f"{label:g}" for label in np.unique(labels)[:10])
        raise InputError(f"dataset.positive={positive:g} is none of the {whose} labels: {found}")
