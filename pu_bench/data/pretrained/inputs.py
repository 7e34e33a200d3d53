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


def images(X: Iterable, shape: Sequence[int]) -> np.ndarray:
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
        flat = pixels.reshape(len(pixels), -1)
        pixels = np.vstack([_as_bytes(flat[at : at + 256]) for at in range(0, len(flat), 256)])
    return pixels.reshape(-1, *shape)


def _as_bytes(rows: np.ndarray) -> np.ndarray:
    """Each image shows its own range, so that its vector does not depend on the other rows."""
    brightest = rows.max(axis=1, keepdims=True)
    if not (rows.min() >= 0 and brightest.max() <= 255):
        raise InputError(
            "an encoder needs pixels from 0 to 255 or from 0 to 1, and these include "
            f"{rows.max() if rows.min() >= 0 else rows.min():g}"
        )
    white = np.select([brightest <= 1, brightest <= 16], [1, 16], 255)
    return np.rint(rows * (255 / white).astype(np.float32)).astype(np.uint8)
