import json
import math
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

from pu_bench.experiments.store import pending
from pu_bench.experiments.store.client import ByClient
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.sqlite_tables import ByTables

HEART = "dataset=heart trainer.epochs=2"
SWEEP = f"run -m {HEART} method=upu,naive seed=0,1,2"
TAGS = dict.fromkeys(pending.CELL_TAGS, "a")
GOOD = Run("good", "FINISHED", 1, 2, {"seed": "0"}, {"test/f1": 0.5}, TAGS)


@pytest.mark.parametrize("by_client", [False, True])
def test_a_result_logged_but_not_yet_deleted_is_not_repeated(cli, store, monkeypatch, by_client):
    monkeypatch.setattr(Path, "unlink", lambda *_, **__: None)
    cli("run", HEART)
    monkeypatch.undo()
    folder = store.file.parent / "pending"
    expected = json.loads(next(folder.glob("*.sending")).read_text())
    if by_client:
        store.backend = ByClient(store.uri)
    pending.deliver(store)
    (run,) = store.runs()
    assert store.curve(run.run_id) == expected["curves"]["train/risk"]
    assert pending.waiting(folder) == []


def test_results_wait_for_a_store_that_cannot_be_written(cli, store, monkeypatch):
    def read_only(*_):
        raise sqlite3.OperationalError("attempt to write a readonly database")

    with monkeypatch.context() as patch:
        patch.setattr(ByTables, "write", read_only)
        assert "readonly database. 6 results wait" in cli(SWEEP).err
    pending.waiting(Path("outputs/pending"))[0].write_text("")  # as a power cut may leave it
    assert "5 reused, 1 to train" in cli(SWEEP).out
    assert [run.status for run in store.runs()] == ["FINISHED"] * 6


@pytest.mark.parametrize("text", ["{}", "[]", "", '{"name": "cut sho', "null", "\\xff"])
def test_a_file_that_is_no_result_is_named_and_set_aside(cli, store, write, text):
    write("outputs/pending/a.json", text)
    pending.save(GOOD, store.pending)
    reply = cli("report dataset=heart prior=bbe noise=hide seed=0 method=upu")
    assert "a.json is moved to" in reply.err
    assert (store.pending / "set-aside/a.json").read_text() == text
    assert [run.name for run in store.runs()] == ["good"]


def test_a_risk_that_is_not_finite_is_recorded(cli, store, write):
    write(
        "my.py",
        """
        from sklearn.linear_model import LogisticRegression

        class Odd(LogisticRegression):
            risk_by_epoch_ = [1.0, float("inf"), float("nan")]

            def fit_summary(self):
                return {"gain (%)": 1.0, "note": "\\ud800"}
        """,
    )
    write("conf/method/odd.yaml", "_target_: my.Odd")
    assert cli("run --config-dir conf dataset=heart method=odd").code == 0
    (run,) = store.runs()
    assert math.isnan(store.curve(run.run_id)[2])
    assert run.metrics["gain ___"] == 1


@pytest.mark.parametrize("by_client", [False, True])
def test_a_refused_result_is_a_failure_and_holds_up_no_other(store, by_client, capsys):
    if by_client:
        store.backend = ByClient(store.uri)
    # The tables refuse the same point twice, and the client a name that is a path upwards.
    metrics = {"../up": 1.0} if by_client else {"train/risk": 1.0}
    bad = replace(GOOD, name="bad", metrics=metrics, curves={"train/risk": [1.0]})
    pending.prepare(store.pending)
    for run in (GOOD, bad, GOOD):
        pending.save(run, store.pending)
    with pytest.MonkeyPatch.context() as patch:
        points = Run.points
        patch.setattr(Run, "points", lambda run: [(k, v, 0) for k, v, _ in points(run)])
        pending.deliver(store)
    found = sorted((run.name, run.status) for run in store.runs())
    assert found == [("bad", "FAILED"), ("good", "FINISHED"), ("good", "FINISHED")]
    assert "refuses it" in capsys.readouterr().err
    assert (pending.waiting(store.pending), len(list(store.pending.glob("set-aside/*")))) == ([], 1)
