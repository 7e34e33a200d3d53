"""A store and a pending result that the first release wrote."""

import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import pu_bench
from pu_bench.experiments.store.tracking import Store

NARROW = "dataset=heart seed=0,1 noise.rate=0,0.2"


@pytest.fixture(autouse=True)
def _unpacked(cli, tmp_path):
    with tarfile.open(Path(__file__).with_name("outputs.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")


def records():
    with closing(sqlite3.connect("outputs/mlflow.db")) as db:
        tables = ("params", "metrics", "tags")
        return {(name, *row) for name in tables for row in db.execute(f"SELECT * FROM {name}")}


def test_every_run_is_read_and_the_pending_one_is_delivered_once():
    before = records()
    for _ in range(2):
        runs = pu_bench.load_runs("outputs")
        assert runs["method"][runs["seed"] == 7].tolist() == ["ramp"]
    assert not list(Path("outputs/pending").glob("[!.]*"))
    assert before < records()
    assert set(pd.read_csv("expected/runs.csv", dtype=str)["cell"]) < set(runs["cell"])
    assert runs["trainer.lr"][runs["status"] != "finished"].tolist() == [1e30]
    assert {"corrected", "bbe", "known"} <= set(runs["prior"])
    assert "table" in set(runs["dataset"])


def test_nothing_is_lost_when_a_later_mlflow_opens_the_store_and_so_upgrades_it():
    runs, before = pu_bench.load_runs("outputs"), records()
    shown = Store(None, Path("outputs").absolute()).backend.search("")
    assert set(runs["cell"]) <= {run.data.tags.get("cell") for run in shown}
    assert records() == before
    pd.testing.assert_frame_equal(pu_bench.load_runs("outputs"), runs)


def test_the_report_has_the_tables_that_the_release_wrote(cli):
    before = records()
    assert cli("report", NARROW).code == 0
    for name in ("table1", "table3", "table5", "claims"):
        released = pd.read_csv(f"expected/{name}.csv")
        pd.testing.assert_frame_equal(pd.read_csv(f"outputs/report/{name}.csv"), released)
    assert before < records()


@pytest.mark.parametrize(
    "settings",
    [
        f"experiment=paper {NARROW}",
        "dataset=heart prior=corrected trainer.balance=false",
        "dataset=table dataset.file=heart.csv dataset.label=disease method=weighted_logistic"
        " trainer.balance=false",
    ],
)
def test_todays_cells_find_their_runs(cli, settings):
    (plan,) = (
        line for line in cli("run", settings, "dry_run=true").out.splitlines() if "Cells:" in line
    )
    assert "new" not in plan
    assert "data changed" not in plan


def test_the_ui_gives_old_runs_their_views(cli, monkeypatch):
    monkeypatch.setattr("os.execve", lambda *_: None)
    before = records()
    assert "Table 3: Heart: http" in cli("ui").out
    assert before < records()
    store = Store(None, Path("outputs").absolute())
    shown = store.backend.search("tags.`view.table3` LIKE '%'")
    assert len(shown) == pd.read_csv("expected/table3.csv")["n"].sum()
    assert {next(iter(run.data.metrics)) for run in shown} == {"accuracy"}
