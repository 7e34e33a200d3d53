"""Hashes of the data and the code behind a result. A run is reused only while both hold."""

import ast
import hashlib
import sys
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from pu_bench.components import locate
from pu_bench.data.datasets import Dataset
from pu_bench.experiments.config.cell import Cell, digest, flatten

# Everything that computes a result is imported from here, or is named in the config.
ROOT = "pu_bench.experiments.running.execution"
LIBRARY_FOLDERS = {"site-packages", "dist-packages"}


def data_hash(dataset: Dataset) -> str:
    X = dataset.X
    if isinstance(X, pd.DataFrame):
        X = pd.util.hash_pandas_object(X, index=False).to_numpy()
    hasher = hashlib.sha256(str((X.shape, X.dtype)).encode())
    if sparse.issparse(X):
        arrays = [X.tocsr().data, X.tocsr().indices, X.tocsr().indptr]
    else:
        arrays = [np.array(digest(X.tolist()).encode()) if X.dtype == object else X]
    for array in (*arrays, dataset.y, *([] if dataset.s is None else [dataset.s])):
        hasher.update(np.ascontiguousarray(array).data)
    return hasher.hexdigest()[:16]


def code_hashes(cell: Cell) -> dict[str, str]:
    """The tags `code`, one hash, and `modules`, the hash of each module that it covers.

    Those are the modules that the cell names and all they import, a user's own included.
    """
    paths = [
        value
        for key, value in flatten(cell.settings).items()
        if key.endswith("._target_") or (key == "method.loss" and "." in str(value))
    ]
    return _hash_with_imports(frozenset({ROOT, *(locate(path).__module__ for path in paths)}))


@cache
def _hash_with_imports(roots: frozenset[str]) -> dict[str, str]:
    # Of installed libraries, only those that the cell names are followed. Runs log the versions.
    packages = {root.split(".")[0] for root in roots} - {"sklearn", "torch"}
    hashes, waiting, seen = {}, set(roots), set()
    while waiting:
        name = waiting.pop()
        seen.add(name)
        path = _source_file(name)
        if path is None:
            continue
        installed = LIBRARY_FOLDERS.intersection(path.parts)
        if name.split(".")[0] in packages or not installed:
            hashes[name], imported = _read(name, path)
            waiting |= imported - seen
    modules = " ".join(f"{hashes[name][:6]}:{name}" for name in sorted(hashes))
    return {"code": digest(hashes), "modules": modules}


@cache
def _source_file(name: str) -> Path | None:
    """A module's source, found without importing it. None for what is not a module."""
    top, *rest = name.split(".")
    spec = None if top in {*sys.stdlib_module_names, "__main__"} else find_spec(top)
    if spec is None:
        return None
    stems = [Path(folder, *rest) for folder in spec.submodule_search_locations or ()]
    files = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
    if spec.origin and not rest:
        files.append(Path(spec.origin))
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)


@cache
def _read(name: str, path: Path) -> tuple[str, frozenset[str]]:
    """A module's hash, blind to comments and layout, and the names that it imports."""
    tree = ast.parse(path.read_bytes())
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    return digest(ast.unparse(tree)), frozenset(_imports(tree, package))


def _imports(tree: ast.Module, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
