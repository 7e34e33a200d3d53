"""A new store, as the installed MLflow makes it.

That takes as long as importing torch does, so one is kept in the user's cache for each version of
MLflow. The first command to need one can have it made meanwhile.
"""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from pu_bench.cache_folder import cache_folder
from pu_bench.drafts import drafting

_makers: list[subprocess.Popen[bytes]] = []


def _kept() -> Path:
    return cache_folder() / f"empty-mlflow-{version('mlflow')}.db"


def start_making() -> None:
    """Unless one is kept, make it in another process, which ends by itself."""
    if not _kept().is_file():
        command, silent = [sys.executable, "-P", "-m", __name__], subprocess.DEVNULL
        _makers.append(subprocess.Popen(command, stdout=silent, stderr=silent))


@cache
def empty_store() -> tuple[bytes, str | None]:
    """A new store's content, and its schema revision."""
    from pu_bench.experiments.store.client import ByClient, sqlite_uri
    from pu_bench.experiments.store.sqlite_tables import schema_revision

    for maker in _makers:
        maker.wait()
    if os.access(_kept(), os.R_OK):
        return _kept().read_bytes(), schema_revision(_kept())
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # its migrations sync often
    with tempfile.TemporaryDirectory(dir=in_memory) as scratch:
        file = Path(scratch) / "empty.db"
        ByClient(sqlite_uri(file)).client.search_experiments()
        with suppress(OSError), drafting(cache_folder()) as draft:  # the cache may be read-only
            (draft / _kept().name).write_bytes(file.read_bytes())
        return file.read_bytes(), schema_revision(file)


if __name__ == "__main__":
    empty_store()
    os._exit(0)  # the command is waiting, and unloading MLflow would take a second
