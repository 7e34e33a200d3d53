"""Images through torchvision."""

import numpy as np

from pu_bench.data.datasets import Dataset, Digits
from pu_bench.errors import InputError


def mnist_full(
    *,
    root: str,
    positive: Digits,
    negative: Digits | None = None,
    download: bool = True,
    usual_split: bool = False,
) -> Dataset:
    """All 70,000 of MNIST's digits, as rows of pixels.

    Parameters
    ----------
    root : str
        The folder that holds `MNIST/raw`.
    positive : list of int
        The classes, from 0 to 9, that count as positive.
    negative : list of int or None, default=None
        The classes that count as negative; those in neither list are left out. None takes all
        the others.
    download : bool, default=True
        Whether to fetch the files if they are not there.
    usual_split : bool, default=False
        Whether to test on the data set's own test images. If not, each seed draws its test rows.

    Examples
    --------
    >>> data = mnist_full(root="data", positive=[0, 1])  # doctest: +SKIP
    """
    return _load("MNIST", root, positive, negative, download, usual_split)


def fashion_mnist(
    *,
    root: str,
    positive: Digits,
    negative: Digits | None = None,
    download: bool = True,
    usual_split: bool = False,
) -> Dataset:
    """Fashion-MNIST's 70,000 images of clothes, as rows of pixels.

    Parameters
    ----------
    root : str
        The folder that holds `FashionMNIST/raw`.
    positive : list of int
        The classes, from 0 to 9, that count as positive.
    negative : list of int or None, default=None
        The classes that count as negative; those in neither list are left out. None takes all
        the others.
    download : bool, default=True
        Whether to fetch the files if they are not there.
    usual_split : bool, default=False
        Whether to test on the data set's own test images. If not, each seed draws its test rows.

    Examples
    --------
    >>> data = fashion_mnist(root="data", positive=[0, 1])  # doctest: +SKIP
    """
    return _load("FashionMNIST", root, positive, negative, download, usual_split)


def cifar10(
    *,
    root: str,
    positive: Digits,
    negative: Digits | None = None,
    download: bool = True,
    usual_split: bool = False,
) -> Dataset:
    """CIFAR-10's 60,000 photographs, with the colours first, as rows of pixels.

    Parameters
    ----------
    root : str
        The folder that holds `cifar-10-batches-py`.
    positive : list of int
        The classes, from 0 to 9, that count as positive.
    negative : list of int or None, default=None
        The classes that count as negative; those in neither list are left out. None takes all
        the others.
    download : bool, default=True
        Whether to fetch the files if they are not there.
    usual_split : bool, default=False
        Whether to test on the data set's own test images. If not, each seed draws its test rows.

    Examples
    --------
    >>> data = cifar10(root="data", positive=[0, 1])  # doctest: +SKIP
    """
    return _load("CIFAR10", root, positive, negative, download, usual_split)


def _load(
    name: str,
    root: str,
    positive: list[int],
    negative: list[int] | None,
    download: bool,
    usual_split: bool,
) -> Dataset:
    parts = [torchvision_split(name, root, train, download) for train in (True, False)]
    images, classes = map(np.concatenate, zip(*parts, strict=True))
    kept = np.isin(classes, [*positive, *(negative or range(10))])
    test = (np.arange(len(classes)) >= len(parts[0][1]))[kept] if usual_split else None
    return Dataset(images[kept], np.isin(classes[kept], positive), test=test)


def torchvision_split(
    name: str, root: str, train: bool, download: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The images and classes of a data set's training or test split."""
    from torchvision import datasets  # slow to import, and needed only here

    try:
        part = getattr(datasets, name)(root, train, download=download)
    except (RuntimeError, OSError) as error:
        raise InputError(f"dataset.root={root}: cannot load {name}: {error}") from error
    return np.asarray(part.data), np.asarray(part.targets)
