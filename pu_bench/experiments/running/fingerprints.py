"""The hash of the code behind a result. A run is reused only while it holds.

One rule says what counts: the code that turns a cell's data into its scores. That is `execution.py`,
the modules that the cell's settings name, and all that these import. What comes before it or after
it does not count, so neither loading the data nor storing and showing the scores retrains a cell. Of
a user's files, only the part that the settings can reach counts.
"""

import ast
import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from pu_bench.checks import is_built_in
from pu_bench.components import Given, leaves, locate
from pu_bench.data.pretrained import Pretrained
from pu_bench.experiments.config.cell import Condition
from pu_bench.experiments.config.hashing import ContentHasher, digest, is_installed
from pu_bench.experiments.config.metrics import AT_K, MetricFunction
from pu_bench.experiments.running.outside_reads import named_in
from pu_bench.experiments.running.reach import reached_from
from pu_bench.metrics import ALWAYS, BUILT_IN
from pu_bench.secrets import REFERENCE, revealed

TRAINS = "pu_bench.experiments.running.execution"
# Training may import these, but they only name, store or show a result, or word an error.
NOT_TRAINING = re.compile(
    r"pu_bench\.(api|cli|console|errors|report|saved|secrets|tables|columns\.messages"
    r"|experiments\.store|experiments\.config\.(hashing|paths|request))\b"
)


class CodeHasher:
    """Reads each file once, so it serves one sweep: the next may follow an edit."""

    def __init__(self) -> None:
        self._file = cache(_source_file)
        self._model_hash = cache(Pretrained.content_hash)
        self._read = cache(_read)
        self._module_hashes = cache(self._hash_with_imports)
        self._part_hashes = cache(self._hash_of_parts)

    def tags(self, condition: Condition) -> dict[str, str]:
        """The tags `modules`, which has the hash of each module that counts, and `code`.

        That covers those, and the user's own objects as they are loaded. They may come from a
        notebook, or from a file that was edited after it was imported.
        """
        settings = dict(condition.settings)
        if is_built_in(locate(settings["dataset"]["_target_"])):
            del settings["dataset"]  # the run's hash of the data covers all that our loaders do
        hashes, own = self._hashes(settings, TRAINS)
        if condition.pretrained:  # a model's files can change under its name, as code can
            name = "-".join(Path(condition.pretrained.name).name.split())
            hashes = hashes | {f"encoder.{name}": self._model_hash(condition.pretrained)}
        modules = " ".join(f"{hashes[name][:6]}:{name}" for name in sorted(hashes))
        tags = {"code": digest([hashes, own]), "modules": modules}
        metrics = self.metrics_tag(condition)
        return tags | ({"metrics": metrics} if metrics else {})

    def metrics_tag(self, condition: Condition) -> str:
        """Its further metrics, as "name:hash". A metric affects no other result, so has its own hash."""
        return " ".join(
            name if each.is_built_in and name in BUILT_IN else f"{name}:{self._metric_hash(each)}"
            for name, each in condition.metrics.items()
            if name not in ALWAYS
        )

    def own_modules(self, settings: Any, *modules: str) -> dict[str, Path]:
        """The user's Python files that some settings name, with `modules`, and all that they import."""
        theirs = [
            {key: value}
            for key, value in leaves(settings)
            if not (isinstance(value, str) and value.startswith("pu_bench."))
        ]
        named = (module for module in modules if module.split(".")[0] != "pu_bench")
        return self._own_files(self._whole_hashes(theirs, *named)[0])

    def _metric_hash(self, measure: MetricFunction) -> str:
        if measure.is_built_in:
            return "" if AT_K.fullmatch(measure.metric.name) else digest(measure.node)[:8]
        hashes, own = self._hashes(measure.node)
        theirs = {name: code for name, code in hashes.items() if not name.startswith("pu_bench")}
        return digest([theirs, own, measure.node])[:8]

    def _hashes(self, settings: Any, *modules: str) -> tuple[dict[str, str], str]:
        """The hashes of the source behind some settings, and one of their objects as they are loaded.

        A user's module gets a hash for each function or class that leads to it, as "module:name".
        """
        hashes, roots, own = self._whole_hashes(settings, *modules)
        texts = " ".join(value for _, value in leaves(settings) if isinstance(value, str))
        hashes = hashes | {
            f"${m[1]}": _slow_hash(revealed(m[0])) for m in REFERENCE.finditer(texts)
        }
        if any(isinstance(value, Given) for _, value in leaves(settings)):
            return hashes, own  # what a notebook's object can reach is not known
        parts = {key: code for root in roots for key, code in self._part_hashes(*root).items()}
        split = {key.partition(":")[0] for key in parts}
        kept = {name: code for name, code in hashes.items() if name not in split}
        return kept | {key: code for key, code in parts.items() if code}, own

    def _whole_hashes(
        self, settings: Any, *modules: str
    ) -> tuple[dict[str, str], set[tuple[str, str]], str]:
        """The same for whole modules, and between the two each module and name that is a setting."""
        loaded, objects, roots = ContentHasher(with_code=True), list[Any](), set()
        for key, value in leaves(settings):
            if isinstance(value, Given):
                objects.append(value.value)
            elif key == "_target_" or (key == "loss" and "." in str(value)):
                objects.append(locate(value))
                module = _module_named_by(value)
                roots.add((module, re.split("[.:]", value[len(module) + 1 :])[0]))
        own, named = loaded.hash(objects), frozenset([*modules, *(module for module, _ in roots)])
        return self._module_hashes(named, frozenset(loaded.modules)), roots, own

    def _hash_with_imports(self, named: frozenset[str], met: frozenset[str]) -> dict[str, str]:
        """The hash of each of these modules, and of each that their imports lead to."""
        # Of installed libraries, only those that the cell names are followed. Runs log the versions.
        packages = {name.split(".")[0] for name in named} - {"sklearn", "torch", "torchvision"}
        hashes, waiting, seen = {}, set(named | met), set()
        while waiting:
            name = waiting.pop()
            seen.add(name)
            path = None if NOT_TRAINING.match(name) else self._file(name)
            if path and (name.split(".")[0] in packages or not is_installed(path)):
                try:
                    hashes[name], imported = self._read(name, path)
                except SyntaxError:  # a file that cannot be imported affects no result
                    continue
                # Importing a module runs its packages' __init__ too. Ours only name their exports.
                parent = name.rpartition(".")[0]
                is_theirs = parent and not name.startswith("pu_bench.")
                waiting |= (imported | ({parent} if is_theirs else set())) - seen
        return hashes

    def _hash_of_parts(self, module: str, root: str) -> dict[str, str]:
        """For each of the user's modules, the hash of what `root` can reach in it, or "" for nothing."""
        if not self._own_files([module]):
            return {}
        files = self._own_files(self._module_hashes(frozenset([module]), frozenset()))
        trees = {name: _bare_tree(file.read_bytes()) for name, file in files.items()}
        return {
            f"{name}:{module}.{root}": source and digest([source, named_in(files[name], "")[0]])
            for name, source in reached_from(root, trees).items()
        }

    def _own_files(self, modules: Iterable[str]) -> dict[str, Path]:
        files = {n: self._file(n) for n in sorted(modules) if n.split(".")[0] != "pu_bench"}
        return {name: file for name, file in files.items() if file and not is_installed(file)}


@cache
def _slow_hash(secret: str) -> str:
    """A hash that shows a change, and against which guesses are costly to try."""
    return hashlib.pbkdf2_hmac("sha256", os.fsencode(secret), b"pu-bench", 200_000).hex()


def _module_named_by(path: str) -> str:
    """The module of a dotted path: `my` for `my.loss`, even if another module made that."""
    name = path.replace(":", ".")
    while name not in sys.modules:
        name = name.rpartition(".")[0]
    return name


def _source_file(name: str) -> Path | None:
    """A module's source, found without importing it. None for what is not a module."""
    top, *rest = name.split(".")
    if top in {*sys.stdlib_module_names, "__main__"}:
        return None
    if name in sys.modules:
        files = [Path(getattr(sys.modules[name], "__file__", None) or "")]
    else:
        spec = getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top)
        stems = [Path(folder, *rest) for folder in (spec and spec.submodule_search_locations) or ()]
        files = [file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))]
        files += [Path(spec.origin)] if spec and spec.origin and not rest else []
    return next((file for file in files if file.suffix == ".py" and file.is_file()), None)


def _read(name: str, path: Path) -> tuple[str, frozenset[str]]:
    """A module's hash and what it imports. A user's also has what it may read from outside itself."""
    package = name if path.name == "__init__.py" else name.rpartition(".")[0]
    code_hash, imported = _parsed(path.read_bytes(), package)
    if name.partition(".")[0] == "pu_bench" or is_installed(path):
        return code_hash, imported
    variables, neighbours = named_in(path, package)
    return digest([code_hash, variables]), imported | neighbours


@cache  # by content, so a notebook's later sweeps parse only what was edited
def _parsed(source: bytes, package: str) -> tuple[str, frozenset[str]]:
    """The hash of some source, blind to comments, docstrings and layout, and the names it imports."""
    tree, imports = ast.parse(source), set()
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            imports |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            module = resolve_name("." * node.level + (node.module or ""), package)
            imports |= {module, *(f"{module}.{alias.name}" for alias in node.names)}
    return digest(ast.unparse(tree)), frozenset(imports)


def _bare_tree(source: bytes) -> ast.Module:
    """Some source, without its docstrings."""
    tree = ast.parse(source)
    list(_statements(tree))
    return tree


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Every statement inside `node`. On the way it removes those that do nothing."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        statements = getattr(node, block, [])
        statements[:] = [statement for statement in statements if not _does_nothing(statement)]
        for statement in statements:
            yield statement
            yield from _statements(statement)


def _does_nothing(statement: ast.AST) -> bool:
    is_constant = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_constant or isinstance(statement, ast.Pass)
