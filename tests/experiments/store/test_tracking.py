import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from pu_bench.experiments.store import sqlite_tables
from pu_bench.experiments.store.tracking import Store

HEART = "dataset=heart trainer.epochs=2"


def test_an_awkward_folder_name_is_taken_as_typed(cli, tmp_path):
    name = "données c=0.3 (v2) 50%20?"
    assert cli("run", HEART, [f"output_dir='{name}'"]).code == 0
    assert [path.name for path in tmp_path.iterdir()] == [name]
    assert len(Store(None, tmp_path / name).runs()) == 1


def test_the_environment_names_the_store(cli, empty_store, tmp_path, monkeypatch):
    shutil.copy(empty_store, "shared.db")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///shared.db")
    cli("run", HEART)
    assert len(Store("shared.db", tmp_path).runs()) == 1


def test_a_deleted_experiment_is_trained_again(cli, store):
    cli("run", HEART)
    store.backend.client.delete_experiment(store.experiment_id)
    assert "1 new" in cli("run", HEART).out
    assert len(store.runs()) == 1


def test_a_damaged_store_is_named_and_left_alone(cli, store):
    store.file.write_bytes(b"not a database" * 100)
    reply = cli("run", HEART)
    assert (reply.code, "cannot use the MLflow store" in reply.err) == (2, True)
    assert store.file.read_bytes() == b"not a database" * 100


def test_very_long_settings_are_logged(cli, store):
    assert (
        cli(f"run dataset=digits dataset.positive=[{','.join(['0'] * 3000)}] prior=known").code == 0
    )
    assert store.runs()[0].params["dataset.positive"].startswith("[0, 0")


def test_a_store_of_an_untested_revision_goes_through_the_client(cli, store, monkeypatch):
    monkeypatch.setattr(sqlite_tables, "TESTED_REVISIONS", {})
    monkeypatch.delattr(sqlite_tables, "ByTables")
    first, second = cli("run -m", HEART), cli("run", HEART)
    assert ("1 new" in first.out, "1 reused" in second.out) == (True, True)
    assert first.err.count("the same, but slower") == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("tracking.uri=databricks://lab", "Databricks is not supported"),
        (
            "-m hydra/sweeper=optuna hydra.sweeper.storage=sqlite:///o.db",
            "Leave it out",
        ),
    ],
)
def test_a_store_that_cannot_work_is_refused_in_one_line(cli, line, cause):
    reply = cli("run", HEART, line)
    assert (reply.code, reply.err.count("\n"), cause in reply.err) == (2, 1, True)


def test_a_store_of_a_newer_mlflow_is_refused_though_its_revision_is_tested(
    cli, store, monkeypatch
):
    monkeypatch.setitem(sqlite_tables.TESTED_REVISIONS, "future", (3, 999))
    with closing(sqlite3.connect(store.file)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = 'future'")
    reply = cli("run", HEART)
    assert reply.code == 2
    assert "if a newer one did, upgrade MLflow" in reply.err


def test_an_older_store_is_left_alone_and_the_upgrade_is_named(cli, store):
    with closing(sqlite3.connect(store.file)) as db, db:
        db.execute("UPDATE alembic_version SET version_num = '4465047574b1'")
        db.execute("DROP TABLE spans")  # with a table missing, MLflow would start to migrate
    before = store.file.read_bytes()
    for command in (f"run {HEART}", "ui"):
        reply = cli(command)
        assert (reply.code, reply.err.count("\n")) == (2, 1)
        assert f"mlflow db upgrade sqlite:///{store.file}" in reply.err
    assert store.file.read_bytes() == before


@pytest.mark.parametrize(
    ("scheme", "driver"), [("postgresql", "psycopg"), ("mysql+pymysql", "pymysql")]
)
def test_a_missing_database_driver_is_named(cli, monkeypatch, scheme, driver):
    monkeypatch.setitem(sys.modules, driver, None)  # so nothing is ever connected to
    reply = cli("run", HEART, f"tracking.uri={scheme}://me:secret@127.0.0.1/pu")
    assert (reply.code, reply.err.count("\n")) == (2, 1)
    assert driver in reply.err.partition("pip install")[2]
    assert "secret" not in reply.err
