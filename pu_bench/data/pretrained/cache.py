"""Vectors on disk, by row, so that any split or subset of a data set finds them again."""

import os
import sqlite3
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from pu_bench.cache_folder import cache_folder
from pu_bench.errors import InputError

TABLE = "CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB, checksum)"

_unsaved: dict[Path, dict[bytes, np.ndarray]] = {}  # what an unwritable file should have held


def embeddings_folder() -> Path:
    return cache_folder() / "embeddings"


class Cache:
    """One model's SQLite file. A batch is written whole or not at all, and each row has a checksum.

    No connection is kept, since one must not cross a fork.
    """

    def __init__(self, model_hash: str) -> None:
        self.path = embeddings_folder() / f"{model_hash[:32]}.sqlite"

    def read(self, keys: list[bytes]) -> dict[bytes, np.ndarray]:
        """The vectors that are there."""
        unsaved = _unsaved.get(self.path, {})
        found = {key: unsaved[key] for key in keys if key in unsaved}
        try:
            if os.access(self.path, os.R_OK):
                found |= self._select(keys)
        except (sqlite3.Error, TypeError, ValueError) as error:
            raise InputError(
                f"the cache of embeddings cannot be read ({error}); delete {self.path}"
            ) from error
        return found

    def write(self, vectors: dict[bytes, np.ndarray]) -> None:
        """Save the vectors. If that fails, warn once, and keep them in memory from then on."""
        if self.path not in _unsaved:
            try:
                return self._insert(vectors)
            except (sqlite3.Error, OSError) as error:
                warnings.warn(
                    f"embeddings are not cached, as {self.path} cannot be written ({error}); "
                    "delete it if it is damaged, or set PU_BENCH_CACHE to another folder",
                    stacklevel=3,
                )
        _unsaved.setdefault(self.path, {}).update(vectors)

    def _select(self, keys: list[bytes]) -> Iterator[tuple[bytes, np.ndarray]]:
        query = "SELECT vector, checksum FROM vectors WHERE key = ?"
        with self._transaction() as file:
            for key in keys:
                for blob, checksum in file.execute(query, [key]):
                    if _checksum(key, blob) != checksum:
                        raise ValueError("a vector does not match its checksum")
                    yield key, np.frombuffer(blob, "<f4")

    def _insert(self, vectors: dict[bytes, np.ndarray]) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        blobs = {key: vector.astype("<f4").tobytes() for key, vector in vectors.items()}
        rows = [(key, blob, _checksum(key, blob)) for key, blob in blobs.items()]
        with self._transaction() as file:
            file.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with closing(sqlite3.connect(self.path, timeout=60)) as file, file:
            file.execute("PRAGMA synchronous = OFF")  # the checksums catch what a power cut loses
            file.execute(TABLE)
            file.execute("BEGIN")
            yield file


def _checksum(key: bytes, vector: bytes) -> int:
    return zlib.crc32(vector, zlib.crc32(key))
