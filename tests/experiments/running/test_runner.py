"""Kills, crashes, full disks and company. Forks of this process stand in for commands."""

import errno
import multiprocessing
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from pu_bench.cli.main import main
from pu_bench.experiments.running import tasks
from pu_bench.experiments.store.records import latest
from pu_bench.experiments.store.tracking import Store
from pu_bench.methods.references import Naive

SWEEP = "run -m dataset=heart method=upu,naive seed=0,1,2 trainer.epochs=2"
FORK = multiprocessing.get_context("fork")


def start(line):
    process = FORK.Process(target=lambda: os._exit(main(line.split())))
    process.start()
    return process


def results(folder="outputs"):
    runs = latest(Store(None, Path(folder).absolute()).runs())
    return {key: (run.status, round(run.metrics["test/roc_auc"], 5)) for key, run in runs.items()}


def statuses(store):
    with closing(sqlite3.connect(store.file)) as db:
        return [status for (status,) in db.execute("SELECT status FROM runs")]


@pytest.mark.slow
def test_after_sigkill_at_any_moment_the_same_command_finishes(cli, empty_store):
    """PU_BENCH_KILLS=30 tries more moments."""
    began = time.perf_counter()
    start(f"{SWEEP} output_dir=calm").join()
    moments = np.random.default_rng(0).uniform(0.1, 1, int(os.environ.get("PU_BENCH_KILLS", 2)))
    for index, moment in enumerate(moments * (time.perf_counter() - began)):
        process = start(f"{SWEEP} output_dir=killed{index}")
        time.sleep(moment)
        process.kill()
        process.join()
        assert cli(SWEEP, f"output_dir=killed{index}").code == 0
        assert results(f"killed{index}") == results("calm")
    assert len(results("calm")) == 6


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_workers_and_loses_no_result(cli, store, monkeypatch, stop):
    run = tasks.Task.run
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts without it

    def hang_on_the_last_seed(task):
        if task.steps[0].cell.seed == 2:
            os.kill(os.getppid(), stop)
            time.sleep(600)
        run(task)

    with monkeypatch.context() as patch:
        patch.setattr(tasks.Task, "run", hang_on_the_last_seed)
        assert cli(SWEEP, "workers=1").code == 130
    assert multiprocessing.active_children() == []
    assert set(statuses(store)) <= {"FINISHED"}
    assert "4 reused, 2 to train" in cli(SWEEP).out
    assert statuses(store) == ["FINISHED"] * 6


def test_eight_processes_make_one_store(cli, empty_store):
    processes = [start(f"run dataset=heart method=naive seed={seed}") for seed in range(8)]
    assert [process.join() or process.exitcode for process in processes] == [0] * 8
    store = Store(None, Path("outputs").absolute())
    assert statuses(store) == ["FINISHED"] * 8
    assert {run.info.experiment_id for run in store.backend.search("")} == {"1"}


def test_two_sweeps_on_one_store_count_each_cell_once(cli, store):
    processes = [start(f"{SWEEP} output_dir={name} tracking.uri={store.file}") for name in "ab"]
    assert [process.join() or process.exitcode for process in processes] == [0, 0]
    assert "6 reused" in cli(SWEEP).out
    assert len(results()) == 6


def test_a_cell_that_kills_its_process_takes_no_other_with_it(cli, store, monkeypatch):
    monkeypatch.setattr(Naive, "_objective", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    reply = cli("run -m dataset=heart method=upu,naive seed=0,1")
    assert (reply.code, reply.err.count("failed: naive seed=")) == (1, 2)
    assert sorted(statuses(store)) == ["FAILED", "FAILED", "FINISHED", "FINISHED"]


def test_a_full_disk_is_named_and_what_was_stored_stays(cli, store, monkeypatch):
    cli("run dataset=heart")
    write_text = Path.write_text

    def fill_up(path, text, **options):
        if len(text) > 100:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write_text(path, text, **options)

    monkeypatch.setattr(Path, "write_text", fill_up)
    reply = cli(SWEEP)
    assert (reply.code, reply.err.count("\n")) == (1, 1)
    assert "No space left" in reply.err
    assert len(store.runs()) == 1


def test_a_moved_folder_resumes_and_a_deleted_run_is_trained_again(cli, store):
    cli(SWEEP)
    store.backend.client.delete_run(store.runs()[0].run_id)
    shutil.move("outputs", "moved")
    plan = cli(SWEEP, "output_dir=moved dry_run=true").out
    assert (plan.count("\nreuse "), plan.count("\ntrain "), len(results("moved"))) == (5, 1, 5)
    assert "5 reused, 1 to train" in cli(SWEEP, "output_dir=moved").out
    assert not Path("outputs").exists()


@pytest.mark.slow
def test_a_sweep_runs_once_autograd_has_started_threads_for_a_device(tmp_path, store):
    """torch's Python back end stands in for a GPU, which the fit does not even use."""
    program = """
import torch
torch.utils.backend_registration._setup_privateuseone_for_python_backend()
import pu_bench
from pu_bench.data.datasets import toy_problem
pu_bench.make_estimator("vpu", device="cpu", epochs=1).fit(*toy_problem()[:2])
grid = {"dataset": "heart", "method": "vpu", "device": "cpu", "seed": [0, 1], "trainer.epochs": 1}
print(*pu_bench.sweep(grid, progress=False)["status"])
"""
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.split() == ["finished"] * 2, done.stderr
