"""Bulk reads and writes of a SQLite store, in MLflow's own tables.

MLflow's client takes 45 ms to write a run, in three transactions, and is as slow to read many. Here
a batch is one transaction, so a kill leaves no run half written. A test holds both to the same rows.
"""

import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from pu_bench.experiments.store.runs import Run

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
POINT = "(key, value, step, timestamp, run_uuid, is_nan) VALUES (?, ?, ?, ?, ?, 0)"


@contextmanager
def _transaction(file: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(file, timeout=60)) as connection, connection:
        yield connection


def write_runs(file: Path, experiment_id: str, artifacts: str, runs: Mapping[str, Run]) -> None:
    """`runs` are by their ids. One that is there already is left alone."""
    with _transaction(file) as db:
        for key, run in runs.items():
            row = (key, run.name, run.status, run.started, run.ended, experiment_id)
            if not db.execute(NEW_RUN, (*row, f"{artifacts}/{key}/artifacts")).rowcount:
                continue
            tags = run.tags | {"mlflow.runName": run.name}
            for table, values in (("params", run.params), ("tags", tags)):
                pairs = [(*pair, key) for pair in values.items()]
                db.executemany(
                    f"INSERT INTO {table} (key, value, run_uuid) VALUES (?, ?, ?)", pairs
                )
            points = [(*point, run.ended, key) for point in run.points()]
            db.executemany(f"INSERT INTO metrics {POINT}", points)
            db.executemany(f"INSERT OR REPLACE INTO latest_metrics {POINT}", points)


def read_runs(file: Path, experiments: str, cells: Collection[str] | None) -> list[Run]:
    """The ended runs of these cell keys, or of all, in the experiments whose names are LIKE that."""
    with _transaction(file) as db:
        rows = [r for r in db.execute(ENDED, [experiments]) if cells is None or r[-1] in cells]
        return [
            Run(
                name,
                status,
                started,
                ended,
                _values(db, "params", key),
                _values(db, "latest_metrics", key),
                _values(db, "tags", key),
                run_id=key,
            )
            for key, name, status, started, ended, _ in rows
        ]


def _values(db: sqlite3.Connection, table: str, run_id: str) -> dict[str, Any]:
    return dict(db.execute(f"SELECT key, value FROM {table} WHERE run_uuid = ?", [run_id]))


def read_risks(file: Path, run_id: str) -> list[tuple[int, float]]:
    with _transaction(file) as db:
        # The plus keeps SQLite from the index that starts with the key, which every run shares.
        query = "SELECT step, value FROM metrics WHERE run_uuid = ? AND +key = 'train/risk'"
        return db.execute(query, [run_id]).fetchall()
