import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
import yaml

from pu_bench.experiments.store import pending
from pu_bench.experiments.store.tracking import Store

HEART = "dataset=heart trainer.epochs=2"


def sweep_file(name):
    return pd.read_csv(max(Path("outputs/sweeps").iterdir()) / name)


def test_a_run_is_logged_whole(cli, store):
    assert cli("run method=ramp noise.rate=0.2 +dataset.rows=572 prior=known").code == 0
    (run,) = store.runs()
    assert run.name == "ramp synthetic contaminate=0.2 prior=known seed=0 dataset.rows=572"
    assert {"method": "ramp", "noise.rate": "0.2", "labeling.scenario": "single_set"}.items() <= (
        run.params.items()
    )
    assert (run.metrics["data/labelled"], run.metrics["noise/rate"]) == (100, 0.2)
    assert run.metrics["prior/used"] == 0.5
    assert run.metrics["test/accuracy"] > 0.8
    assert len(store.risk_by_epoch(run.run_id)) == 10
    assert yaml.safe_load(run.tags["config"])["method"]["batch_size"] == 64
    assert "torch " in run.tags["versions"]
    assert run.tags["device"] in ("cpu", "cuda")
    assert run.tags["sees_true_labels"] == "true"
    assert "1 reused" in cli(run.tags["command"].removeprefix("pu-bench ")).out


def test_a_sweep_writes_its_table_differences_and_plot(cli, store):
    reply = cli("run -m method=nnpu,ramp noise.rate=0,0.2 seed=0,1 baseline=ramp", HEART)
    assert "8/8" in reply.out
    assert " ± " in reply.out
    accuracy = {
        (run.params["method"], run.params["seed"]): 100 * run.metrics["test/accuracy"]
        for run in store.runs()
        if run.params["noise.rate"] == "0.2"
    }
    summary = sweep_file("summary.csv").set_index(["method", "noise.rate"])
    mean = (accuracy["ramp", "0"] + accuracy["ramp", "1"]) / 2
    assert summary.loc[("ramp", 0.2), "accuracy_mean"] == pytest.approx(mean, abs=1e-3)
    gap = (accuracy["nnpu", "0"] + accuracy["nnpu", "1"]) / 2 - mean
    assert sweep_file("differences.csv")["accuracy_mean"][1] == pytest.approx(gap, abs=1e-3)
    assert len(list(Path("outputs/sweeps").glob("*/accuracy.p*"))) == 2


def test_finished_cells_are_reused_and_never_counted_twice(cli, store):
    cli("run seed=0", HEART)
    assert "1 reused, 1 to train (1 new)" in cli("run -m seed=0,1,1", HEART).out
    assert "2 forced" in cli("run -m seed=0,1 force=true", HEART).out
    assert len(store.runs()) == 4
    assert sweep_file("summary.csv")["n"].tolist() == [2]


def test_a_diverged_run_is_recorded_named_and_not_averaged(cli, store):
    reply = cli("run -m dataset=heart method=upu trainer.lr=0.01,2 seed=0,1")
    assert (reply.code, reply.err.count("diverged")) == (1, 2)
    assert sorted(run.status for run in store.runs()) == ["FAILED"] * 2 + ["FINISHED"] * 2
    summary = sweep_file("summary.csv")
    assert summary["n"].tolist() == [2, 0]
    assert summary["note"][1] == "2 failed"
    assert pd.isna(summary["accuracy_mean"][1])


def test_a_one_class_run_warns_beside_its_prior(cli, store):
    reply = cli("run method=ramp +dataset.positive_share=0.03 dataset.separation=0.5 prior=known")
    assert "0.0% of rows are called positive, against a prior of 3.0%" in reply.err
    assert store.runs()[0].tags["one_class"] == "true"


@pytest.mark.parametrize("line", ["run -m seed=0,1", "run seed=1"])
def test_relative_paths_survive_hydras_chdir(cli, store, tmp_path, line):
    reply = cli(line, HEART, "hydra.job.chdir=true hydra.run.dir=job output_dir=outputs")
    assert f"MLflow store: {tmp_path}/outputs/mlflow.db" in reply.out
    assert list(tmp_path.rglob("*.db")) == [store.file]
    assert len(store.runs()) == line.count(",") + 1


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


@pytest.mark.parametrize("by_client", [False, True])
def test_a_result_logged_but_not_yet_deleted_is_not_repeated(cli, store, monkeypatch, by_client):
    monkeypatch.setattr(Path, "unlink", lambda *_, **__: None)
    cli("run", HEART)
    monkeypatch.undo()
    folder = store.file.parent / "pending"
    expected = json.loads(next(folder.glob("*.sending")).read_text())
    if by_client:
        store.file = None  # as for a server
    pending.deliver(folder, store)
    (run,) = store.runs()
    assert store.risk_by_epoch(run.run_id) == expected["risk_by_epoch"]
    assert pending.waiting(folder) == []


def test_a_deleted_experiment_is_trained_again(cli, store):
    cli("run", HEART)
    store._client.delete_experiment(store.experiment_id)
    assert "1 new" in cli("run", HEART).out
    assert len(store.runs()) == 1


def test_a_damaged_store_is_named_and_left_alone(cli, store):
    store.file.write_bytes(b"not a database" * 100)
    reply = cli("run", HEART)
    assert (reply.code, "cannot use the MLflow store" in reply.err) == (2, True)
    assert store.file.read_bytes() == b"not a database" * 100


def test_the_ui_link_opens_on_the_runs(cli, store, monkeypatch):
    started = []
    monkeypatch.setattr("os.execve", lambda program, command, env: started.extend(command))
    reply = cli("ui")
    port = started[started.index("--port") + 1]
    assert (
        f"http://127.0.0.1:{port}/#/experiments/1/runs?workflowType=machine_learning" in reply.out
    )
    assert started[started.index("--host") + 1] == "127.0.0.1"
    assert store.uri in started
