"""Launchers, Optuna, a real MLflow server, and several stores."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from pu_bench.experiments.store.client import ByClient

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
    best = max(run.metrics.get("validation/pu_auc", 0) for run in store.runs())
    assert f"trainer.lr: 0.01\nbest_value: {best}" in found.read_text()


@pytest.mark.slow
def test_a_lost_server_costs_nothing_and_its_runs_join_a_laptops(cli, store, empty_store):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    shutil.copy(empty_store, "server.db")
    command = [sys.executable, "-m", "pu_bench", "ui", "tracking.uri=server.db", f"--port={port}"]
    server = subprocess.Popen(command, start_new_session=True)
    try:
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
        uri, line = f"http://127.0.0.1:{port}", "run -m dataset=heart method=ramp seed=0,1"
        narrow = "dataset=heart method=ramp noise=contaminate prior=bbe noise.rate=0"
        logged, log = [], ByClient.write

        def lose_the_server(*arguments):
            if logged:
                from mlflow.exceptions import MlflowException

                raise MlflowException("API request failed: connection refused")
            logged.append(log(*arguments))

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(ByClient, "write", lose_the_server)
            assert "1 results wait" in cli(line, f"tracking.uri={uri} output_dir=away").err
        assert "has no runs" in cli("report output_dir=away", narrow).err  # they are not its own
        assert "2 reused" in cli(line, f"tracking.uri={uri} output_dir=away").out
        cli("run dataset=heart method=ramp seed=2")
        assert cli("report", narrow, f"tracking.also=['{uri}']").code == 0
        assert pd.read_csv("outputs/report/table3.csv")["n"].tolist() == [3]
    finally:
        os.killpg(server.pid, signal.SIGKILL)
        server.wait()
    assert "cannot use the MLflow store" in cli(line, f"tracking.uri={uri}").err
