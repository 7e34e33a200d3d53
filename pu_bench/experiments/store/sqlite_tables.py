"""Bulk reads and writes of a SQLite store, in MLflow's own tables.

MLflow's client takes 45 ms to write a run, in three transactions, and is as slow to read many. Here
a batch is one transaction, so a kill leaves no run half written. Those tables are not a public
interface, so this serves only the schema revisions on which a test holds it to the client's rows.
"""

import math
import sqlite3
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pu_bench.experiments.store.client import EXPERIMENT, ByClient
from pu_bench.experiments.store.runs import Run

TESTED_REVISIONS = {"f4a9b2c7d1e6"}  # MLflow 3.18

ENDED = """
    SELECT run_uuid, runs.name, status, start_time, end_time, tags.value
    FROM runs JOIN experiments USING (experiment_id) JOIN tags USING (run_uuid)
    WHERE experiments.name LIKE ? AND tags.key = 'cell' AND status IN ('FINISHED', 'FAILED')
    AND runs.lifecycle_stage = 'active' AND experiments.lifecycle_stage = 'active'
"""
NEW_RUN = """
    INSERT OR IGNORE INTO runs (
        run_uuid, name, status, start_time, end_time, experiment_id, artifact_uri, lifecycle_stage,
        source_type, source_name, entry_point_name, source_version, user_id
    ) VALUES (?, ?, ?, ?, ?, ?, ?, 'active', 'UNKNOWN', '', '', '', 'unknown')
"""
POINT = "(key, value, is_nan, step, timestamp, run_uuid) VALUES (?, ?, ?, ?, ?, ?)"


@contextmanager
def _transaction(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, timeout=60)) as connection, connection:
        yield connection


def schema_revision(file: Path) -> str | None:
    """None for a database with no tables. Raises sqlite3's error for a file that is no database."""
    with _transaction(file) as db:
        if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
            return None
        return str(db.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0])


class ByTables(ByClient):
    """Does in SQL what the client is slow at, and leaves it the rest."""

    batch_size = 200

    def __init__(self, uri: str, file: Path) -> None:
        super().__init__(uri, str(file.parent / "artifacts"))
        self.file = file

    def write(self, runs: Mapping[str, Run], resume: bool) -> None:
        experiment_id = self.experiment_id
        with _transaction(self.file) as db:
            for key, run in runs.items():
                row = (key, run.name, run.status, run.started, run.ended, experiment_id)
                if not db.execute(NEW_RUN, (*row, f"{self.artifacts}/{key}/artifacts")).rowcount:
                    continue  # it is there already
                tags = run.tags | {"mlflow.runName": run.name}
                for table, values in (("params", run.params), ("tags", tags)):
                    insert = f"INSERT INTO {table} (key, value, run_uuid) VALUES (?, ?, ?)"
                    db.executemany(insert, [(*pair, key) for pair in values.items()])
                points = [
                    (name, *_as_stored(value), step, run.ended, key)
                    for name, value, step in run.points()
                ]
                db.executemany(f"INSERT INTO metrics {POINT}", points)
                db.executemany(f"INSERT OR REPLACE INTO latest_metrics {POINT}", points)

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
                )
                for key, name, status, started, ended, cell in rows
                if cells is None or cell in cells
            ]

    def history(self, run_id: str, metric: str) -> dict[int, float]:
        with _transaction(self.file) as db:
            # The plus keeps SQLite from the index that starts with the key, which every run shares.
            query = "SELECT step, value, is_nan FROM metrics WHERE run_uuid = ? AND +key = ?"
            return _numbers(db.execute(query, [run_id, metric]))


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
