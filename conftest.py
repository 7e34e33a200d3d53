import gc
import os
import shutil
import sys
from dataclasses import dataclass
from functools import partial
from pathlib import Path

# The tests run two at a time, and must never call out or write to the user's own store.
os.environ["OMP_NUM_THREADS"] = "1"
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
os.environ["MLFLOW_MODEL_CATALOG_URI"] = ""
os.environ.pop("MLFLOW_TRACKING_URI", None)

import numpy as np
import pytest

from pu_bench import list_methods, make_estimator
from pu_bench.cli.main import main
from pu_bench.data.datasets import synthetic


@dataclass
class Reply:
    code: int
    out: str
    err: str


@pytest.fixture
def blobs():
    """X, s and y: 400 rows of two well-parted classes, with half the positives labelled."""
    data = synthetic(seed=0, rows=400, separation=5.0)
    return data.X, (data.y & (np.arange(400) % 2 == 0)).astype(int), data.y


@pytest.fixture
def outside():
    """The folder of test data that may not be redistributed."""
    if "PU_BENCH_TEST_DATA" not in os.environ:
        pytest.skip("PU_BENCH_TEST_DATA does not name the folder of outside data")
    return Path(os.environ["PU_BENCH_TEST_DATA"])


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run pu-bench in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def call(*words):
        capsys.readouterr()
        try:
            code = main([word for text in words for word in _split(text)])
        except SystemExit as stop:
            code = stop.code
        return Reply(code, *capsys.readouterr())

    return call


def _split(text):
    return text.split() if isinstance(text, str) else text


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from pu_bench.experiments.store.tracking import _create_sqlite

    path = tmp_path_factory.mktemp("store") / "mlflow.db"
    _create_sqlite(path)
    return path


@pytest.fixture
def store(tmp_path, empty_store):
    """The default store of `cli`'s folder, copied into place since making one takes seconds."""
    from pu_bench.experiments.store.tracking import Store

    (tmp_path / "outputs").mkdir()
    shutil.copy(empty_store, tmp_path / "outputs")
    return Store(None, tmp_path / "outputs")


@pytest.fixture
def cells():
    """Expand overrides into cells, as `run -m` does."""
    from hydra import initialize_config_module
    from hydra.core.global_hydra import GlobalHydra

    from pu_bench.experiments.config.grid import Grid

    def expand(line=""):
        with initialize_config_module("pu_bench.configs", version_base="1.3"):
            return Grid(GlobalHydra.instance().config_loader(), "config").cells(line.split())

    return expand


def pytest_generate_tests(metafunc):
    if "make" in metafunc.fixturenames:  # listed only then, since the CUDA tests have no YAML
        metafunc.parametrize("make", list_methods(), indirect=True)


@pytest.fixture
def make(request):
    """Builds each method in turn, seeded."""
    return partial(make_estimator, request.param, random_state=0)


def pytest_configure():
    gc.set_threshold(100_000, 20, 100)  # as the command does; collections take a tenth of the time
