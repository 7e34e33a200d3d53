"""Launchers, Optuna, a real MLflow server, and several stores."""

import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from pu_bench.data.datasets import heart
from pu_bench.experiments.store.client import ByClient
from pu_bench.experiments.store.tracking import Store

SWEEP = "run -m dataset=heart method=upu,ramp seed=0,1 trainer.epochs=2"


@pytest.mark.parametrize(
    "launcher",
    [
        "joblib hydra.launcher.n_jobs=2",
        pytest.param(
            "submitit_slurm",
            marks=pytest.mark.skipif(
                "SLURM_CONF" not in os.environ, reason="no Slurm; scripts/slurm.sh starts one"
            ),
        ),
    ],
)
@pytest.mark.slow
def test_a_launcher_gets_a_job_for_each_stack(cli, store, launcher):
    reply = cli(SWEEP, f"hydra/launcher={launcher}")
    assert reply.code == 0, reply.err
    assert sorted(path.name for path in Path("outputs/sweeps").glob("*/[0-9]")) == ["0", "1"]
    cli(SWEEP, "force=true workers=0")
    scores = [round(run.metrics["test/roc_auc"], 5) for run in store.runs()]
    assert (len(scores), sorted(scores[:4])) == (8, sorted(scores[4:]))


def test_optuna_maximises_a_score_that_needs_no_negatives(cli, store):
    line = "run -m hydra/sweeper=optuna dataset=heart trainer.lr=choice(1e-7,0.01,1e9) method=upu"
    assert "direction=maximize" in cli(line).err
    reply = cli(
        line, "hydra.sweeper.direction=maximize hydra/sweeper/sampler=grid hydra.sweeper.n_trials=3"
    )
    assert reply.code == 0, reply.err
    (found,) = Path("outputs/sweeps").glob("*/optimization_results.yaml")
    best = max(run.metrics.get("validation/criterion", 0) for run in store.runs())
    assert f"trainer.lr: 0.01\nbest_value: {best}" in found.read_text()
    assert f"Optuna chose trainer.lr=0.01, whose validation/criterion is {best:.4f}" in reply.out


@pytest.mark.parametrize(
    "search",
    [
        "seed=range(5)",
        "noise.rate=interval(0,0.4)",
        "experiment=priors",
    ],
)
def test_optuna_may_not_choose_the_problem(cli, search):
    reply = cli("run -m hydra/sweeper=optuna hydra.sweeper.direction=maximize", search)
    assert (reply.code, "which tunes nothing" in reply.err) == (2, True)


@pytest.mark.slow
def test_a_lost_server_costs_nothing_and_its_runs_join_a_laptops(cli, store, empty_store, serving):
    shutil.copy(empty_store, "server.db")
    with serving("pu_bench ui tracking.uri=server.db") as uri:
        narrow = "dataset=heart method=ramp noise=contaminate prior=bbe noise.rate=0"
        line = f"run -m {narrow} trainer.balance=false seed=0,1"
        logged, log = [], ByClient.write

        def lose_the_server(*arguments):
            if logged:
                from mlflow.exceptions import MlflowException

                raise MlflowException("API request failed: connection refused")
            logged.append(log(*arguments))
            return logged[0]

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(ByClient, "write", lose_the_server)
            assert "1 results wait" in cli(line, f"tracking.uri={uri} output_dir=away").err
        assert "has no runs" in cli("report output_dir=away", narrow).err  # they are not its own
        assert "2 reused" in cli(line, f"tracking.uri={uri} output_dir=away").out
        cli(line.replace("seed=0,1", "seed=2"))
        assert cli("report", narrow, f"tracking.also=['{uri}']").code == 0
        assert pd.read_csv("outputs/report/table3.csv")["n"].tolist() == [3]
    assert "cannot use the MLflow store" in cli(line, f"tracking.uri={uri}").err


@pytest.mark.slow
def test_a_server_keeps_the_artifacts_and_the_views(cli, empty_store, serving):
    import mlflow

    shutil.copy(empty_store, "server.db")
    command = "mlflow server --backend-store-uri sqlite:///server.db --artifacts-destination kept"
    with serving(f"{command} --workers 1 --host 127.0.0.1") as uri:
        reply = cli("run -m dataset=heart seed=0,1 save=[scores,model]", f"tracking.uri={uri}")
        assert f"View: {uri}/#/experiments/1/runs" in reply.out
        assert len(list(Path("kept").rglob("scores.csv"))) == 2
        store = Store(uri, Path("outputs"))
        folder = store.backend.client.download_artifacts(store.runs()[0].run_id, "model")
        assert len(mlflow.pyfunc.load_model(folder).predict(heart().X)) == 303
        assert cli("export runs.zip", f"tracking.uri={uri}").code == 0
    cli("import runs.zip")
    assert len(list(Path("outputs/artifacts").rglob("scores.csv"))) == 2
