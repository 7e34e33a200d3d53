"""Bulk reads and writes of a SQLite store, in MLflow's own tables.

MLflow's client takes 45 ms to write a run, in three transactions, and is as slow to read many. Here
a batch is one transaction, so a kill leaves no run half written. Those tables are not a public
interface, so this serves only the schema revisions on which a test holds it to the client's rows.
"""

import math
import sqlite3
import sys
import uuid
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pu_bench.experiments.store.client import (
    EXPERIMENT,
    EXPERIMENT_KIND,
    ByClient,
    Refusal,
    write_files,
)
from pu_bench.experiments.store.runs import AGAINST_NOISE, Run, now

# Each with the version of MLflow that brought it.
TESTED_REVISIONS = {"f4a9b2c7d1e6": (3, 18), "a8f7c2d654e9": (3, 19)}

ENDED = """
    SELECT run_uuid, runs.name, status, start_time, end_time, experiment_id, tags.value
    FROM runs JOIN experiments USING (experiment_id) JOIN tags USING (run_uuid)
    WHERE experiments.name LIKE ? AND tags.key = 'cell' AND status IN ('FINISHED', 'FAILED')
    AND runs.lifecycle_stage = 'active' AND experiments.lifecycle_stage = 'active'
"""
TAGGED = """
    SELECT run_uuid, value FROM tags JOIN runs USING (run_uuid)
    WHERE key = ? AND experiment_id = ? AND lifecycle_stage = 'active'
"""
NEW_RUN = """
    INSERT OR IGNORE INTO runs (
        run_uuid, name, status, start_time, end_time, experiment_id, artifact_uri, lifecycle_stage,
        source_type, source_name, entry_point_name, source_version, user_id
    ) VALUES (?, ?, ?, ?, ?, ?, ?, 'active', 'UNKNOWN', '', '', '', 'unknown')
"""
NEW_DATASET = """
    INSERT OR IGNORE INTO datasets (
        dataset_uuid, experiment_id, name, digest, dataset_source_type, dataset_source,
        dataset_profile
    ) VALUES (?, ?, ?, ?, ?, ?, ?)
"""
NEW_INPUT = """
    INSERT INTO inputs (input_uuid, source_type, source_id, destination_type, destination_id, step)
    SELECT ?, 'DATASET', dataset_uuid, 'RUN', ?, 0 FROM datasets
    WHERE experiment_id = ? AND name = ? AND digest = ?
"""
ACTIVE_EXPERIMENT = (
    "SELECT experiment_id FROM experiments WHERE name = ? AND lifecycle_stage = 'active'"
)
NEW_EXPERIMENT = """
    INSERT OR IGNORE INTO experiments (
        name, artifact_location, creation_time, last_update_time, lifecycle_stage
    ) VALUES (?, ?, ?, ?, 'active')
"""
NEW_EXPERIMENT_TAG = "INSERT INTO experiment_tags (experiment_id, key, value) VALUES (?, ?, ?)"
MOVE_RUN = "UPDATE runs SET artifact_uri = ? WHERE run_uuid = ?"
MOVE_EXPERIMENT = "UPDATE experiments SET artifact_location = ? WHERE artifact_location = ?"
MOVE_OTHERS_LAST = """
    REPLACE INTO latest_metrics SELECT * FROM latest_metrics WHERE run_uuid = ? AND key != ?
"""
POINT = "(key, value, is_nan, step, timestamp, run_uuid) VALUES (?, ?, ?, ?, ?, ?)"


@contextmanager
def _transaction(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, timeout=60)) as connection, connection:
        yield connection


def schema_revision(file: Path) -> str | None:
    """A store's revision, or None if it has no tables. sqlite3 raises if it is no database."""
    with _transaction(file) as db:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return None
        return str(db.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


def serves(revision: str | None) -> bool:
    """Whether a revision is tested, and is not too new for the installed MLflow's UI to show."""
    installed = tuple(int(part) for part in version("mlflow").split(".")[:2])
    return revision in TESTED_REVISIONS and TESTED_REVISIONS[revision] <= installed


class ByTables(ByClient):
    """Does in SQL what the client is slow at, and leaves it the rest."""

    batch_size = 200

    def __init__(self, uri: str, file: Path) -> None:
        self.file, self.folder = file, file.parent / "artifacts"
        super().__init__(uri, self.folder.as_uri())

    def follow_move(self) -> None:
        """MLflow stores each run's folder as an absolute path. Mend those that moved with the store."""
        here = {path.name for path in self.folder.glob("*")}
        with _transaction(self.file) as db:
            for key, uri in db.execute("SELECT run_uuid, artifact_uri FROM runs").fetchall():
                if key in here and uri != self._uri_of(key):
                    old = uri.removesuffix(f"/{key}/artifacts")
                    db.execute(MOVE_RUN, [self._uri_of(key), key])
                    db.execute(MOVE_EXPERIMENT, [self.artifacts, old])

    def _uri_of(self, run_id: str) -> str:
        return f"{self.artifacts}/{run_id}/artifacts"

    @cached_property
    def experiment_id(self) -> str:
        """Found or made without importing MLflow, unless a deleted one holds its usual name."""
        with _transaction(self.file) as db:
            if not db.execute(ACTIVE_EXPERIMENT, [EXPERIMENT]).fetchone():
                made = db.execute(NEW_EXPERIMENT, [EXPERIMENT, self.artifacts, *[now()] * 2])
                if made.rowcount:
                    tags = [(made.lastrowid, *tag) for tag in EXPERIMENT_KIND.items()]
                    db.executemany(NEW_EXPERIMENT_TAG, tags)
            found = db.execute(ACTIVE_EXPERIMENT, [EXPERIMENT]).fetchone()
        return str(found[0]) if found else super().experiment_id

    def write(self, runs: Mapping[str, Run], resume: bool) -> list[Refusal]:
        experiment_id = self.experiment_id
        with _transaction(self.file) as db:
            for key, run in runs.items():
                row = (key, run.name, run.status, run.started, run.ended, experiment_id)
                if not db.execute(NEW_RUN, (*row, self._uri_of(key))).rowcount:
                    continue  # it is there already
                write_files(run.files, self.folder / key / "artifacts")
                if dataset := run.dataset():
                    db.execute(NEW_DATASET, (uuid.uuid4().hex, experiment_id, *dataset))
                    db.execute(NEW_INPUT, (uuid.uuid4().hex, key, experiment_id, *dataset[:2]))
                tags = run.tags | {"mlflow.runName": run.name}
                for table, values in (("params", run.params), ("tags", tags)):
                    insert = f"INSERT INTO {table} (key, value, run_uuid) VALUES (?, ?, ?)"
                    db.executemany(insert, [(*pair, key) for pair in values.items()])
                _insert_points(db, key, run.ended, run.points())
        return []

    def add_against_noise(self) -> None:
        """As the client does. The metric is also put first, where MLflow's comparisons open."""
        runs = self.read(None)
        with _transaction(self.file) as db:
            for run in runs:
                if points := run.against_noise():
                    _insert_points(db, run.run_id, run.ended, points)
                    db.execute(MOVE_OTHERS_LAST, [run.run_id, AGAINST_NOISE])

    def artifact(self, run_id: str, path: str) -> bytes | None:
        file = self.folder / run_id / "artifacts" / path
        return file.read_bytes() if file.is_file() else None

    def receipts(self) -> set[str]:
        """The receipts of all runs. A deleted one counts too, since its row keeps its id."""
        with _transaction(self.file) as db:
            query = "SELECT run_uuid FROM runs UNION SELECT value FROM tags WHERE key = 'receipt'"
            return {receipt for (receipt,) in db.execute(query)}

    def tagged(self, tag: str) -> dict[str, str]:
        experiment_id = self.experiment_id
        with _transaction(self.file) as db:
            return dict(db.execute(TAGGED, [tag, experiment_id]))

    def set_group_tags(self, tag: str, values: Mapping[str, str]) -> None:
        with _transaction(self.file) as db:
            db.execute("DELETE FROM tags WHERE key = ?", [tag])
            insert = "INSERT INTO tags (key, run_uuid, value) VALUES (?, ?, ?)"
            db.executemany(insert, [(tag, *pair) for pair in values.items()])

    def experiment_tags(self) -> dict[str, str]:
        query = "SELECT key, value FROM experiment_tags WHERE experiment_id = ?"
        with _transaction(self.file) as db:
            return dict(db.execute(query, [self.experiment_id]))

    def set_experiment_tag(self, key: str, value: str) -> None:
        row = (self.experiment_id, key)
        with _transaction(self.file) as db:
            db.execute("DELETE FROM experiment_tags WHERE experiment_id = ? AND key = ?", row)
            db.execute(NEW_EXPERIMENT_TAG, (*row, value))

    def read(self, cells: Collection[str] | None) -> list[Run]:
        with _transaction(self.file) as db:
            rows = db.execute(ENDED, [f"{EXPERIMENT}%"]).fetchall()
            return [
                Run(
                    name,
                    status,
                    started,
                    ended,
                    _texts(db, "params", key),
                    _metrics(db, key),
                    _texts(db, "tags", key),
                    run_id=key,
                    experiment_id=str(experiment_id),
                )
                for key, name, status, started, ended, experiment_id, cell in rows
                if cells is None or cell in cells
            ]

    def history(self, run_id: str, metric: str) -> dict[int, float]:
        with _transaction(self.file) as db:
            # The plus keeps SQLite from the index that starts with the key, which every run shares.
            query = "SELECT step, value, is_nan FROM metrics WHERE run_uuid = ? AND +key = ?"
            return _numbers(db.execute(query, [run_id, metric]))


def _insert_points(
    db: sqlite3.Connection, run_id: str, time: int, points: list[tuple[str, float, int]]
) -> None:
    rows = [(name, *_as_stored(value), step, time, run_id) for name, value, step in points]
    db.executemany(f"INSERT INTO metrics {POINT}", rows)
    db.executemany(f"INSERT OR REPLACE INTO latest_metrics {POINT}", rows)


def _as_stored(value: float) -> tuple[float, bool]:
    """MLflow keeps NaN as 0 with a flag, and infinity as the largest number."""
    if math.isnan(value):
        return 0.0, True
    return max(-sys.float_info.max, min(value, sys.float_info.max)), False


def _numbers(rows: sqlite3.Cursor) -> dict[Any, float]:
    return {key: math.nan if is_nan else value for key, value, is_nan in rows}


def _metrics(db: sqlite3.Connection, run_id: str) -> dict[str, float]:
    query = "SELECT key, value, is_nan FROM latest_metrics WHERE run_uuid = ?"
    return _numbers(db.execute(query, [run_id]))


def _texts(db: sqlite3.Connection, table: str, run_id: str) -> dict[str, str]:
    return dict(db.execute(f"SELECT key, value FROM {table} WHERE run_uuid = ?", [run_id]))
