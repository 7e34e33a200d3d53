"""Texts and images to vectors, by a network that someone else trained. No label is involved."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from pu_bench.data.pretrained import files, inputs
from pu_bench.data.pretrained.cache import Cache
from pu_bench.errors import InputError

RECIPE = 2  # raise it when resizing or pooling changes, so that older vectors are not used


@dataclass(frozen=True)
class Pretrained:
    """A frozen network that turns each text or image into a vector, computed once and cached.

    It holds only a name, so it is small to save. The network is loaded for rows not yet cached.

    Parameters
    ----------
    name : str
        A model's name on Hugging Face, or its folder.
    size : int or None, default=None
        The side, in pixels, to which images are resized. None is the model's own.
    device : {"auto", "cpu", "cuda"}, default="auto"
        With any but "cpu", a GPU is used if there is one.
    expected_hash : str or None, default=None
        If given, model files with another `content_hash()` are refused. `pinned()` sets it.

    Examples
    --------
    >>> minilm = Pretrained("sentence-transformers/all-MiniLM-L6-v2")
    >>> minilm.embed(["a first text", "and a second"]).shape  # doctest: +SKIP
    (2, 384)
    """

    name: str
    size: int | None = None
    device: str = "auto"
    expected_hash: str | None = None
    # The types of model and of row for which a saved model was fitted on other vectors than these.
    outdated: Sequence[str] = field(default=(), repr=False)

    def __post_init__(self) -> None:
        if self.size is not None and not (isinstance(self.size, Integral) and self.size > 0):
            raise InputError(f"encoder.size={self.size} should be a whole number of pixels")

    def content_hash(self) -> str:
        """A hash of the model's weights and settings, wherever they lie."""
        found = files.content_hash(files.folder_of(self.name))
        if self.expected_hash not in (None, found):
            raise InputError(
                f"the files of the encoder {self.name} have changed since this model was fitted; "
                "restore them, or fit again"
            )
        return found

    def revision(self) -> str | None:
        """The commit of its repository on Hugging Face. A model in a plain folder has none."""
        folder = files.folder_of(self.name)
        return folder.name if folder.parent.name == "snapshots" else None

    def pinned(self) -> "Pretrained":
        """The copy for a fitted model to keep: it works from any folder, and only with these files."""
        name = str(files.folder_of(self.name)) if files.is_folder(self.name) else self.name
        return replace(self, name=name, expected_hash=self.content_hash())

    def embed(
        self,
        X: Iterable,
        image_shape: Sequence[int] | None = None,
        *,
        white: float | None = None,
        progress: bool = True,
    ) -> np.ndarray:
        """One float32 vector for each row.

        Parameters
        ----------
        X : n texts, or array of shape (n, colours * height * width)
            Pixels lie in 0 to `white`.
        image_shape : (colours, height, width) or None, default=None
            None means that `X` holds texts.
        white : float or None, default=None
            The value of a white pixel. None is 1 if no pixel in `X` exceeds that, and otherwise
            255. For uint8 it is always 255.
        progress : bool, default=True
            Whether to show the count of rows, while any are being computed.

        Returns
        -------
        ndarray of shape (n, width)
            The width is the model's own.
        """
        rows = inputs.texts(X) if image_shape is None else inputs.images(X, image_shape, white)
        cache, folder = Cache(self.content_hash()), files.folder_of(self.name)
        kind = "texts" if image_shape is None else "images"
        if not files.takes(folder, kind):
            lacks = "tokenizer" if kind == "texts" else "preprocessor_config.json"
            raise InputError(f"these rows are {kind}, and the encoder {self.name} has no {lacks}")
        if f"{files.read_json(folder / 'config.json').get('model_type')} {kind}" in self.outdated:
            raise InputError(
                f"{self.name} gave other vectors when this model was fitted; fit again"
            )
        if not len(rows):
            raise InputError(f"there are no {kind} to embed")
        keys = self._keys(rows)
        vectors = cache.read(keys)
        if missing := {key: row for key, row in zip(keys, rows, strict=True) if key not in vectors}:
            from pu_bench.console import counting, quietly  # estimators do without rich

            what, cached = f"Embedding {kind} with {self.name}", len(vectors)
            with quietly(not progress), counting(what, len(missing)) as show:
                for batch in self._computed(folder, kind, missing):
                    cache.write(batch)
                    vectors |= batch
                    show(len(vectors) - cached)
        return np.stack([vectors[key] for key in keys])

    def _keys(self, rows: list[str] | np.ndarray) -> list[bytes]:
        """What each row's vector depends on, besides the model."""
        if isinstance(rows, list):
            return [hashlib.sha256(f"{RECIPE} text {text}".encode()).digest() for text in rows]
        how = f"{RECIPE} image {rows.shape[1:]} {self.size} ".encode()
        return [hashlib.sha256(how + image.tobytes()).digest() for image in rows]

    def _computed(
        self, folder: Path, kind: str, rows: dict[bytes, Any]
    ) -> Iterator[dict[bytes, np.ndarray]]:
        """The rows' vectors under their keys, a batch at a time."""
        import torch  # it takes seconds to import, and cached rows do without it

        from pu_bench.data.pretrained import networks

        device = "cuda" if self.device != "cpu" and torch.cuda.is_available() else "cpu"
        keys, values = list(rows), list(rows.values())
        try:
            batches = (
                networks.text_vectors(folder, values, device)
                if kind == "texts"
                else networks.image_vectors(folder, values, self.size, device)
            )
            for positions, vectors in batches:
                if not np.isfinite(vectors).all():
                    raise InputError("it gives numbers that are not finite")
                yield {keys[at]: vector for at, vector in zip(positions, vectors, strict=True)}
        except Exception as error:  # each library has errors of its own for a model it cannot run
            if isinstance(error, ModuleNotFoundError) and error.name in files.EXTRA:
                raise InputError(files.INSTALL) from error
            reason = files.first_sentence(error)
            raise InputError(f"cannot use the encoder {self.name}: {reason}") from error
