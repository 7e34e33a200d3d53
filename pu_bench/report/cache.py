"""Keep the files that were last drawn, since with nothing to train, drawing is most of a sweep."""

import json
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZipFile

import joblib
import matplotlib
from filelock import FileLock

from pu_bench.drafts import drafting

PACKAGE = Path(__file__).parents[1]
LIBRARIES = ("jinja2", "matplotlib", "numpy", "pandas", "scipy", "tabulate")
LINES = "lines.json"


def write_cached(
    write: Callable[[Path], list[str]], inputs: Any, folder: Path, cache: Path
) -> list[str]:
    """Call `write(folder)`, or copy what it wrote and returned for the same `inputs` and code.

    `cache` holds one result, so each kind of page needs its own.
    """
    # Reading `backend` would import pyplot, and saved figures do not depend on it.
    style = [repr(matplotlib.rcParams[key]) for key in matplotlib.rcParams if key != "backend"]
    kept = cache / f"{joblib.hash([inputs, style, CODE_AT_IMPORT, _code()])}.zip"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(cache.with_suffix(".lock")):
        if not kept.exists():
            _keep(write, kept)
        with ZipFile(kept) as archive:
            archive.extractall(folder, [name for name in archive.namelist() if name != LINES])
            return json.loads(archive.read(LINES))


def _keep(write: Callable[[Path], list[str]], kept: Path) -> None:
    for old in kept.parent.glob("*.zip"):
        old.unlink()
    with (
        drafting(kept.parent) as draft,
        TemporaryDirectory() as folder,
        ZipFile(draft / kept.name, "w") as archive,
    ):
        archive.writestr(LINES, json.dumps(write(Path(folder))))
        for file in Path(folder).rglob("*"):
            archive.write(file, file.relative_to(folder))


def _code() -> str:
    """A hash of the source, the templates, the published figures and the libraries' versions."""
    patterns = ("**/*.py", "report/templates/*", "report/paper/published/*")
    files = sorted(file for pattern in patterns for file in PACKAGE.glob(pattern) if file.is_file())
    return joblib.hash([*(file.read_bytes() for file in files), *map(version, LIBRARIES)])


# After an edit, a notebook still draws with the old code. That must not pass for the new code's work.
CODE_AT_IMPORT = _code()
