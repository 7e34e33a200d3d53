import logging
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
import yaml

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
    assert len(store.curve(run.run_id)) == 10
    assert yaml.safe_load(run.tags["config"])["method"]["batch_size"] == 64
    assert "torch " in run.tags["versions"]
    assert run.tags["device"] in ("cpu", "cuda")
    assert run.tags["sees_true_labels"] == "true"
    assert "1 reused" in cli(run.tags["command"].removeprefix("pu-bench ")).out


def test_a_sweep_writes_its_table_differences_and_plot(cli, store):
    reply = cli("run -m method=nnpu,ramp noise.rate=0,0.2 seed=0,1 baseline=ramp device=cpu", HEART)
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
    reply = cli(
        "run method=ramp +dataset.positive_share=0.03 dataset.separation=0.5 prior=known",
        "trainer.balance=false",
    )
    assert "0.0% of rows are called positive, against a prior of 3.0%" in reply.err
    assert store.runs()[0].tags["one_class"] == "true"


@pytest.mark.parametrize("line", ["run -m seed=0,1", "run seed=1"])
def test_relative_paths_survive_hydras_chdir(cli, store, tmp_path, line):
    reply = cli(line, HEART, "hydra.job.chdir=true hydra.run.dir=job output_dir=outputs")
    assert f"MLflow store: {tmp_path}/outputs/mlflow.db" in reply.out
    assert list(tmp_path.rglob("*.db")) == [store.file]
    assert len(store.runs()) == line.count(",") + 1


def test_the_ui_link_opens_on_the_runs(cli, store, monkeypatch):
    started, environment = [], {}

    def execve(program, command, env):
        started.extend(command)
        environment.update(env)

    monkeypatch.setattr("os.execve", execve)
    reply = cli("ui")
    port = started[started.index("--port") + 1]
    assert (
        f"http://127.0.0.1:{port}/#/experiments/1/runs?workflowType=machine_learning" in reply.out
    )
    assert started[started.index("--host") + 1] == "127.0.0.1"
    assert environment["MLFLOW_BACKEND_STORE_URI"] == store.uri


def test_one_feature_and_all_of_them_are_two_rows(cli, store, write):
    write(
        "conf/method/trees.yaml",
        "{_target_: sklearn.ensemble.RandomForestClassifier, n_estimators: 5}",
    )
    reply = cli("run -m --config-dir conf dataset=heart method=trees +method.max_features=1,1.0")
    assert re.findall(r"^(1|1\.0) ", reply.out, re.MULTILINE) == ["1", "1.0"]
    assert "share a run" not in reply.out


def test_the_time_is_read_once(cli):
    assert cli("run -m method=elkan_noto,nnpu output_dir=out/${now:%H-%M-%S_%f}", HEART).code == 0
    (folder,) = Path("out").iterdir()
    assert {"mlflow.db", "sweeps"} <= {path.name for path in folder.iterdir()}


def test_a_runs_command_repeats_its_experiments_settings(cli, store, write):
    overlay = "trainer: {epochs: 3}\nhydra: {mode: MULTIRUN, sweeper: {params: {seed: '0,1'}}}"
    write("conf/experiment/short.yaml", f"# @package _global_\n{overlay}")
    cli("run --config-dir conf experiment=short dataset=heart")
    assert "1 reused, 0 to train" in cli(shlex.split(store.runs()[0].tags["command"])[1:]).out


def test_hydras_own_output_folder_is_written_when_asked_for(cli, store):
    assert cli("run hydra.run.dir=job hydra.output_subdir=.hydra", HEART).code == 0
    assert "epochs: 2" in Path("job/.hydra/config.yaml").read_text()
    assert len(store.runs()) == 1


def test_hydra_leaves_the_callers_logging_as_it_was(cli):
    root = logging.getLogger()
    before = root.level, list(root.handlers)
    assert cli("run --info plugins").code == 0
    assert (root.level, root.handlers) == before
