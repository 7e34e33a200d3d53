"""A new store, as the installed MLflow makes it.

That takes about as long as importing torch does, so a command can have it made meanwhile.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from pu_bench.experiments.store.client import ByClient, sqlite_uri
from pu_bench.experiments.store.sqlite_tables import schema_revision

_makers: list[subprocess.Popen[bytes]] = []


def start_making() -> None:
    """Make one in another process, which ends by itself and leaves no trace if none is needed."""
    command = [sys.executable, "-P", "-m", __name__]
    _makers.append(subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))


@cache
def empty_store() -> tuple[bytes, str | None]:
    """A new store's content, and its schema revision."""
    for maker in _makers:
        made, _ = maker.communicate()
        if maker.returncode == 0:
            return pickle.loads(made)
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # its migrations sync often
    with tempfile.TemporaryDirectory(dir=in_memory) as scratch:
        file = Path(scratch) / "empty.db"
        ByClient(sqlite_uri(file)).client.search_experiments()
        return file.read_bytes(), schema_revision(file)


if __name__ == "__main__":
    pickle.dump(empty_store(), sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)  # the command is waiting, and unloading MLflow would take a second
