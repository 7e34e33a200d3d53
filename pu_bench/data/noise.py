"""The paper's two kinds of noise, two that depend on the features X, and people's real errors.

Each takes by name what it needs of `samples.NOISE_INPUTS`, such as the clean labels `s` and the truth
`y`, and returns the noisy labels.
The draws do not depend on `rate`, so the rows changed at one rate are changed at every higher one.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.preprocessing import scale

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import NonNegative, Rate, Share
from pu_bench.data.labelings import true_logits
from pu_bench.errors import InputError


def hide(s: Mask, y: Mask, rng: np.random.Generator, *, rate: Rate) -> np.ndarray:
    """§5.1: round(η·n) of the n labelled positives lose their label.

    Parameters
    ----------
    s : ndarray of shape (n,)
        True for the rows that are labelled before the noise.
    y : ndarray of shape (n,)
        True for the positive rows.
    rng : Generator
        The source of chance.
    rate : float
        η, the share of the labels that are changed.

    Examples
    --------
    >>> y = np.arange(20) < 10
    >>> s = hide(y, y, np.random.default_rng(0), rate=0.2)
    >>> int(s.sum()), int((s & ~y).sum())
    (8, 0)
    """
    noisy = s.copy()
    noisy[rng.permutation(np.flatnonzero(s))[: round(rate * s.sum())]] = False
    return noisy


def contaminate(s: Mask, y: Mask, rng: np.random.Generator, *, rate: Rate) -> np.ndarray:
    """Eq. 4: the labelled set keeps its n rows, and round(η·n) of them are negatives.

    Parameters
    ----------
    s : ndarray of shape (n,)
        True for the rows that are labelled before the noise.
    y : ndarray of shape (n,)
        True for the positive rows.
    rng : Generator
        The source of chance.
    rate : float
        η, the share of the labels that are changed.

    Examples
    --------
    >>> y = np.arange(20) < 10
    >>> s = contaminate(y, y, np.random.default_rng(0), rate=0.2)
    >>> int(s.sum()), int((s & ~y).sum())
    (10, 2)
    """
    return _replace(s, y, rng, rate, rng.permutation)


def instance(
    s: Mask,
    y: Mask,
    rng: np.random.Generator,
    *,
    X: Matrix,
    rate: Rate,
    focus: NonNegative = 2.0,
) -> np.ndarray:
    """As `contaminate`, but negatives near the boundary are mislabelled most.

    X is the features. A negative is drawn with weight exp(`focus`·z), where z is its
    standardised score.
    """
    order = partial(_most_positive_first, X, y, focus, rng)
    return _replace(s, y, rng, rate, order)


def subgroup(
    s: Mask,
    y: Mask,
    rng: np.random.Generator,
    *,
    X: Matrix,
    rate: Rate,
    share: Share = 0.25,
) -> np.ndarray:
    """As `contaminate`, but the mislabelled negatives are alike.

    They come from the `share` of negatives that lie nearest a random one in X, and then from
    the next nearest.
    """

    def order(negatives: np.ndarray) -> np.ndarray:
        distances = euclidean_distances(X[negatives], X[[rng.choice(negatives)]])[:, 0]
        inside, outside = np.split(
            negatives[np.argsort(distances)], [round(share * len(distances))]
        )
        return np.concatenate([rng.permutation(inside), outside])

    return _replace(s, y, rng, rate, order)


def observed(
    own_labels: Mask | None, draw_labels: Callable[[Mask], Mask], *, rate: Rate = 0.0
) -> np.ndarray:
    """People's real errors: the labels are drawn from the rows that `own_labels` call positive.

    Those are the data set's own, fallible labels. The data decides η, so `rate` must be 0.

    Examples
    --------
    >>> observed(np.array([True, False, True]), draw_labels=np.copy).tolist()
    [True, False, True]
    """
    if own_labels is None:
        raise InputError(
            "this noise needs a data set with noisy labels of its own, such as diabetes or "
            "cifar10n, or a file with dataset.observed=..."
        )
    if rate:
        raise InputError(
            f"noise.rate={rate}: with a data set's own noisy labels, the data decides it"
        )
    return draw_labels(own_labels)


def matched(
    y: Mask,
    rng: np.random.Generator,
    own_labels: Mask | None,
    draw_labels: Callable[[Mask], Mask],
    *,
    rate: Rate = 0.0,
) -> np.ndarray:
    """Uniform noise that matches `observed`: as many labels in each class, on rows drawn at random.

    Examples
    --------
    >>> y, theirs = np.arange(20) < 10, np.arange(20) >= 7
    >>> s = matched(y, np.random.default_rng(0), theirs, draw_labels=np.copy)
    >>> int((s & y).sum()), int((s & ~y).sum())
    (3, 10)
    """
    noisy = observed(own_labels, draw_labels, rate=rate)
    for members in (y, ~y):
        noisy[members] = rng.permutation(noisy[members])
    return noisy


def _most_positive_first(
    X: Matrix, y: Mask, focus: float, rng: np.random.Generator, rows: np.ndarray
) -> np.ndarray:
    """`rows`, drawn with weight exp(focus·z), where z is their standardised logistic score."""
    z = scale(true_logits(X, y)[rows])
    # Sorting with Gumbel noise draws by weight, without replacement.
    return rows[np.argsort(-focus * z - rng.gumbel(size=len(z)))]


def _replace(
    s: Mask,
    y: Mask,
    rng: np.random.Generator,
    rate: float,
    order: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """Move a share `rate` of the labels to the first negatives in `order`."""
    noisy = hide(s, y, rng, rate=rate)
    wrong, negatives = s.sum() - noisy.sum(), np.flatnonzero(~y & ~s)
    if wrong > len(negatives):
        raise InputError(
            f"noise.rate={rate} needs {wrong} negatives to mislabel, but there are {len(negatives)}"
        )
    noisy[order(negatives)[:wrong]] = True
    return noisy
