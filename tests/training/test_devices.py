"""CUDA against the CPU. These need only torch, NumPy, scikit-learn and pydantic."""

import subprocess
import sys
from dataclasses import replace

import pytest
import torch

from pu_bench.methods.references import Naive
from pu_bench.methods.risk import RiskMinimizer
from pu_bench.methods.together import fit_all
from pu_bench.training import optimizers, stacking, trainer

NEEDS_GPU = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU"),
]
METHODS = {
    "upu": {"risk": "unbiased"},
    "nnpu": {},
    "ramp": {"loss": "ramp", "risk": "non_negative"},
    "trunc_logistic": {"loss": "trunc_logistic", "risk": "non_negative"},
    "naive": None,
}


def make(method, **params):
    if method == "naive":
        return Naive(random_state=3, **params)
    return RiskMinimizer(prior=0.5, random_state=3, **METHODS[method], **params)


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
@pytest.mark.parametrize("method", METHODS)
def test_cuda_agrees_with_the_cpu(blobs, method):
    X, s, _ = blobs
    cpu, cuda = (make(method, device=device).fit(X, s) for device in ("cpu", "cuda"))
    assert cuda.decision_function(X) == pytest.approx(cpu.decision_function(X), abs=1e-3)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_a_stack_that_runs_out_of_memory_is_halved(blobs, monkeypatch, device):
    X, s, y = blobs
    widths, train_stack = [], trainer._train_stack

    def small_memory(X, jobs, start):
        widths.append(len(jobs))
        if len(jobs) > 2:
            raise torch.OutOfMemoryError
        return train_stack(X, jobs, start)

    monkeypatch.setattr(trainer, "_train_stack", small_memory)
    tasks = [(make("nnpu", device=device).set_params(prior=0.5 + n / 100), s) for n in range(4)]
    assert fit_all(X, tasks) == [None] * 4
    assert (widths, tasks[3][0].score(X, y) > 0.95) == ([4, 2, 2], True)

    monkeypatch.setattr(stacking, "STACK_BYTES", 2 * 4 * (4 * 257 + 3 * 64 * 64 + 10 * 400))
    fit_all(X, tasks)
    assert widths[3:] == [2, 2]


@pytest.mark.parametrize("device", ["meta", pytest.param("cuda", marks=NEEDS_GPU)])
def test_no_value_is_read_back_inside_an_epoch(blobs, monkeypatch, device):
    """A meta tensor has no values to read, and CUDA can be told to raise when one is."""
    X, s, _ = blobs
    jobs = [make(method).plan(X, s) for method in METHODS]
    jobs = [replace(job, recipe=replace(job.recipe, device=device, epochs=1)) for job in jobs]
    devices = []

    def update(gradients, lr):
        devices.append(gradients[0].device.type)
        if device == "cuda":  # from the first step to the last
            torch.cuda.set_sync_debug_mode("error" if len(devices) < 7 else "default")

    monkeypatch.setattr(optimizers.SGD, "__call__", staticmethod(update))
    monkeypatch.setattr(trainer._Training, "_result", lambda *_: "trained")
    assert trainer.train(X, jobs) == ["trained"] * len(jobs)
    assert devices == [device] * 7


@pytest.mark.slow
def test_these_tests_and_the_training_benchmark_need_nothing_else():
    absent = ["hydra", "mlflow", "omegaconf", "pandas", "yaml", "matplotlib", "rich"]
    program = f"""
import os, sys
os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
class Absent:
    def find_spec(self, name, *_):
        if name in {absent}:
            raise ModuleNotFoundError(name)
sys.meta_path.insert(0, Absent())
import pytest, scripts.benchmarks.training
sys.exit(pytest.main([{__file__!r}, "-k", "halved"]))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
