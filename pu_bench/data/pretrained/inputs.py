"""Rows in the one form in which they are hashed and given to a network."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from pu_bench.errors import InputError


def texts(X: Iterable) -> list[str]:
    rows = [X] if isinstance(X, str) else list(X)
    if not all(isinstance(row, str) for row in rows):
        raise InputError("an encoder takes texts or images, and these rows are neither")
    return [row.encode(errors="replace").decode() for row in rows]  # tokenizers need valid UTF-8


def white_of(X: Iterable) -> int:
    """A whole data set's white: 255 for uint8, and else the least of 1, 16 and 255 that no pixel exceeds.

    Examples
    --------
    >>> white_of([[0, 0.5], [0, 0.1]]), white_of([[0, 12.0], [0, 200]])
    (1, 255)
    """
    pixels = np.asarray(X)
    if pixels.dtype == np.uint8:
        return 255
    return next((white for white in (1, 16) if pixels.max(initial=0) <= white), 255)


def images(X: Iterable, shape: Sequence[int], white: float | None) -> np.ndarray:
    """An array of uint8, of shape (n, colours, height, width)."""
    pixels, shape = np.asarray(X), tuple(shape)
    if len(shape) != 3 or shape[0] not in (1, 3):
        raise InputError(
            f"an encoder takes images of shape (1 or 3 colours, height, width), not {shape}"
        )
    if pixels.dtype.kind not in "buif" or pixels.shape[1:] not in (shape, (math.prod(shape),)):
        raise InputError(
            f"an array of {pixels.dtype} with shape {pixels.shape} holds no images of shape {shape}"
        )
    if pixels.dtype != np.uint8 and len(pixels):
        least, most = pixels.min(), pixels.max()
        white = white or (1 if most <= 1 else 255)  # a few dark images say nothing of their range
        if not 0 <= least <= most <= white:
            raise InputError(
                f"the encoder needs pixels from 0 to {white}, and these include "
                f"{most if least >= 0 else least:g}"
            )
        scale = np.float32(255 / white)
        pixels = np.stack([np.rint(image * scale).astype(np.uint8) for image in pixels])
    return pixels.reshape(-1, *shape)
