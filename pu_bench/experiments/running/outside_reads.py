"""What a user's code reads from outside itself. A run is reused only while that stays the same.

Files are noted as they are opened. Environment variables, and modules that are imported by a computed
name, are found in the code's text. Where that leaves doubt too much is counted, since a needless
training costs less than a stale result.
"""

import ast
import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from pu_bench.experiments.config.hashing import environment_named, is_installed

IMPORTS_BY_NAME = {"import_module", "__import__", "spec_from_file_location", "run_path", "exec"}
NOT_DATA = ("/proc/", "/sys/", "/dev/")


def named_in(path: Path, package: str) -> tuple[dict[str, str], set[str]]:
    """The environment variables that a module may read, and the modules that it may import."""
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    values = (getattr(node, part, None) for node in nodes for part in ("id", "attr", "value"))
    words = {value for value in values if isinstance(value, str)}
    modules = set() if words.isdisjoint(IMPORTS_BY_NAME) else _neighbours(path.parent, package)
    return environment_named(words), modules


def _neighbours(folder: Path, package: str) -> set[str]:
    """The modules in a package's folder, and in the folders directly inside that."""
    files = [*folder.glob("*.py"), *folder.glob("*/*.py")]
    paths = (file.relative_to(folder).with_suffix("").parts for file in files)
    names = (".".join([package, *parts]) for parts in paths if all(map(str.isidentifier, parts)))
    return {name.removesuffix(".__init__").lstrip(".") for name in names}


class OpenedFiles:
    """The files that users' modules have read in this process, since its sweep began.

    A module may read a file once and keep what it found, so the file counts for its later cells too.
    """

    def __init__(self) -> None:
        self._by_module: dict[str, dict[Path, str]] = {}
        self._written: set[Path] = set()
        self._is_noting = False
        sys.addaudithook(self._on_event)

    def clear(self) -> None:
        self._by_module.clear()
        self._written.clear()

    @contextmanager
    def noting(self) -> Iterator[None]:
        self._is_noting = True
        try:
            yield
        finally:
            self._is_noting = False

    def tag(self, modules: str) -> str:
        """A line for each file that was read by a notebook, or by one of the tag `modules`."""
        names = {"__main__", *(entry.split(":")[1] for entry in modules.split())}
        files = {f: h for name in names for f, h in self._by_module.get(name, {}).items()}
        lines = (f"{files[file]} {_short(file)}" for file in files.keys() - self._written)
        return "\n".join(sorted(lines))

    def _on_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not self._is_noting or isinstance(arguments[0], int):
            return
        file, module = Path(os.fsdecode(arguments[0])).absolute(), _opening_module()
        if not module or is_installed(file) or str(file).startswith(NOT_DATA):
            return
        if arguments[2] & (os.O_WRONLY | os.O_RDWR):
            self._written.add(file)
        elif file.suffix not in (".py", ".pyc"):
            self._by_module.setdefault(module, {})[file] = _content_hash(file)


@cache
def opened_files() -> OpenedFiles:
    """This process's record. There is only one, since an audit hook cannot be removed."""
    return OpenedFiles()


def changed_file(tag: str) -> str | None:
    """The first file in a run's tag `files` that has other content now."""
    for content, _, name in (line.partition(" ") for line in tag.splitlines()):
        if _content_hash(Path(name)) != content:
            return Path(name).name
    return None


def _opening_module() -> str | None:
    """The user's module that is opening a file, unless it is this package that asked for that."""
    frame: Any = sys._getframe(2)
    while frame:
        module, source = frame.f_globals.get("__name__", ""), frame.f_code.co_filename
        if module.partition(".")[0] == "pu_bench":
            return None
        if not (source.startswith("<frozen") or is_installed(Path(source))):
            return str(module)
        frame = frame.f_back
    return None


def _short(file: Path) -> Path:
    return file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file


def _content_hash(file: Path) -> str:
    """The hash of a file. One that is not there has a hash too, since it may come."""
    if not os.path.isfile(file):  # noqa: PTH113 (which, unlike pathlib's, raises no error)
        return "absent"
    status = file.stat()
    return _hash_of_version(file.absolute(), status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@cache
def _hash_of_version(file: Path, *_: int) -> str:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()[:16]
