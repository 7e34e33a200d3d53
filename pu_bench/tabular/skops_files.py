"""Fitted objects as bytes. Reading them builds only trusted classes, and runs no code of theirs."""

import zipfile
from collections.abc import Collection
from typing import Any

import skops.io

from pu_bench.components import locate
from pu_bench.data.tables.frames import listed
from pu_bench.errors import InputError
from pu_bench.tabular.saved_tensors import without_tensors

# Saved files name classes by module, so one that moves needs its old name kept.
OUR_MODULES = (
    "pu_bench.correction.",
    "pu_bench.data.features.",
    "pu_bench.data.preprocessing.",
    "pu_bench.data.pretrained.",
    "pu_bench.data.tables.",
    "pu_bench.methods.",
    "pu_bench.priors.noise.",
    "pu_bench.tabular.",
    "pu_bench.training.",
)
OTHER_TYPES = {
    "numpy.dtype",
    "sklearn._loss._loss.CyHalfBinomialLoss",  # under scikit-learn 1.8, skops knows another name
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
}


def dumps(value: object) -> bytes:
    return bytes(skops.io.dumps(without_tensors(value), compression=zipfile.ZIP_DEFLATED))


def loads(content: bytes, also_trusted: Collection[str] = ()) -> Any:
    untrusted = skops.io.get_untrusted_types(data=content)
    if foreign := [name for name in untrusted if not _is_known(name) and name not in also_trusted]:
        raise InputError(f"it holds {listed(foreign)}, which no model of ours does")
    return skops.io.loads(content, trusted=untrusted)


def foreign_types(content: bytes) -> list[str]:
    """The types in it that neither skops nor we know."""
    return [name for name in skops.io.get_untrusted_types(data=content) if not _is_known(name)]


def _is_known(name: str) -> bool:
    # A Blueprint calls whatever it names, so it lies outside these modules, and must be trusted.
    if not name.startswith(OUR_MODULES):
        return name in OTHER_TYPES
    found = locate(name)  # under an old name too, but never another library's class or a function
    return isinstance(found, type) and f"{found.__module__}.".startswith(OUR_MODULES)
