"""The saved model: a zip of one JSON text and the bytes of its arrays. Reading it runs no code."""

import io
import json
import zipfile
from typing import Any

import numpy as np

from pu_bench.errors import InputError
from pu_bench.saved import migrate, names
from pu_bench.saved.objects import TAG, Stored, build, describe, stored_in
from pu_bench.saved.trees import own_form

FORMAT = 3
FILE = "model.zip"
OBJECTS, ARRAYS = "objects.json", "arrays.bin"


def dumps(value: object) -> bytes:
    return write(describe(value, own_form))


def write(model: Any) -> bytes:
    """The file of a model that is plain data, as `read` gives it."""
    arrays, starts = io.BytesIO(), dict[int, int]()

    def as_json(part: Stored | np.ndarray) -> dict[str, Any]:
        if isinstance(part, Stored):
            return {TAG: part.name, "args": part.args, "state": part.state, "tie": part.tie}
        if id(part) not in starts:  # an array that several objects share is written once
            starts[id(part)] = arrays.tell()
            np.save(arrays, part, allow_pickle=False)
        return {TAG: "array", "start": starts[id(part)]}

    text = json.dumps({"format": FORMAT, "model": model}, default=as_json)
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(OBJECTS, text)
        archive.writestr(ARRAYS, arrays.getvalue())
    return content.getvalue()


def read(content: bytes) -> Any:
    """A file's model as plain data, in today's form. Nothing in it is built."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if OBJECTS not in archive.namelist():
            return migrate.model(archive)
        text, arrays = archive.read(OBJECTS), io.BytesIO(archive.read(ARRAYS))

    def from_json(part: dict[str, Any]) -> Any:
        if part.get(TAG) == "array":
            arrays.seek(part["start"])
            return np.load(arrays, allow_pickle=False)
        return Stored(part.pop(TAG), **part) if TAG in part else part

    saved = json.loads(text, object_hook=from_json)
    if saved["format"] > FORMAT:
        raise InputError(f"it has format {saved['format']}, and this pu-bench reads up to {FORMAT}")
    return saved["model"]


def loads(content: bytes) -> Any:
    """Build a file's model, if it holds only what is known to be safe."""
    model = read(content)
    if others := foreign_names(model):
        raise InputError(f"it holds {', '.join(others)}, which no model of ours does")
    return build(model)


def foreign_names(model: Any) -> list[str]:
    """The classes and functions in what `read` gave that are not known to be safe."""
    held = {
        stored.args[0] if stored.name == "reference" else stored.name for stored in stored_in(model)
    }
    return sorted(name for name in held if not names.is_safe(name))
