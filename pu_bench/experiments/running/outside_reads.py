"""What a user's module may read as it runs, beyond what its import statements name.

It is found in the module's text, without running it. Where that leaves doubt, too much is counted,
since a needless training costs less than a stale result.
"""

import ast
import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pu_bench.experiments.config.hashing import environment_named

IMPORTS_BY_NAME = {"import_module", "__import__", "spec_from_file_location", "run_path", "exec"}
READS_A_FILE = re.compile(r"open|read(_\w+)?|(safe_)?load(txt|_\w+)?|genfromtxt")
WRITING_MODE = re.compile(r"[wax][bt+]*")


@dataclass(frozen=True)
class OutsideReads:
    contents: dict[str, str]  # the value of each environment variable, and the hash of each file
    modules: set[str]  # those that it may import by a name that it computes

    @classmethod
    def of(cls, name: str, path: Path) -> "OutsideReads":
        tree = ast.parse(path.read_bytes())
        words = set(map(_word, ast.walk(tree)))
        contents = environment_named(words)
        for text in sorted(_given_to_readers(tree)):
            for file in (Path(text), path.parent / text):
                if os.path.isfile(file):  # noqa: PTH113 (which, unlike pathlib's, takes any text)
                    with file.open("rb") as opened:
                        contents[file.name] = hashlib.file_digest(opened, "sha256").hexdigest()
        return cls(
            contents, set() if words.isdisjoint(IMPORTS_BY_NAME) else _neighbours(name, path)
        )


def _word(node: ast.AST) -> str:
    """The name or the string that a node is, if it is one."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    return getattr(node, "id", None) or getattr(node, "attr", "")


def _given_to_readers(tree: ast.AST) -> set[str]:
    """The strings in calls such as `open` and `read_csv`, and in the variables that those use."""
    assigned = {
        _word(target): node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
        for target in node.targets
    }
    found = set()
    for call in ast.walk(tree):
        is_reader = isinstance(call, ast.Call) and READS_A_FILE.fullmatch(_word(call.func))
        if is_reader and not any(map(WRITING_MODE.fullmatch, _strings(call))):
            variables = [assigned[w] for w in map(_word, ast.walk(call)) if w and w in assigned]
            found |= {text for node in (call, *variables) for text in _strings(node)}
    return found


def _strings(node: ast.AST) -> Iterator[str]:
    return (_word(inner) for inner in ast.walk(node) if isinstance(inner, ast.Constant))


def _neighbours(name: str, path: Path) -> set[str]:
    """The modules in a module's own folder, and in the folders directly inside that."""
    package = name.split(".") if path.name == "__init__.py" else name.split(".")[:-1]
    files = [*path.parent.glob("*.py"), *path.parent.glob("*/*.py")]
    names = ([*package, *file.relative_to(path.parent).with_suffix("").parts] for file in files)
    return {
        ".".join(parts).removesuffix(".__init__")
        for parts in names
        if all(map(str.isidentifier, parts))
    }
