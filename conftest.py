import gc
import importlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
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
def undrawn(request, monkeypatch):
    """Figures are built, but saved as blanks unless the test is marked `draws` or `slow`.

    Laying one out and rendering it twice takes longer than a small sweep does.
    """
    from PIL import Image

    def save_blanks(figure, folder, name):
        Image.new("1", (1, 1)).save(folder / f"{name}.png")
        (folder / f"{name}.pdf").touch()

    if not any(map(request.node.get_closest_marker, ("draws", "slow"))):
        monkeypatch.setattr("pu_bench.report.figures.save", save_blanks)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys, undrawn):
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


@pytest.fixture(scope="session")
def serving():
    """Run `python -m <line>` as a server on a free local port, and yield its address."""

    @contextmanager
    def serve(line, **options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", *line.split(), f"--port={port}"]
        environment = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
        server = subprocess.Popen(command, env=environment, start_new_session=True, **options)
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            os.killpg(server.pid, signal.SIGKILL)
            server.wait()

    return serve


@pytest.fixture
def cells():
    """Expand overrides into cells, as `run -m` does."""
    from pu_bench.experiments.config.grid import Grid
    from pu_bench.experiments.config.request import Request

    return lambda line="": Grid(Request(tuple(line.split()), multirun=True)).cells


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Save a user's file. Its modules are then imported anew, as by another process."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget_modules():
        for name, module in list(sys.modules.items()):
            if str(vars(module).get("__file__")).startswith(str(tmp_path)):
                del sys.modules[name]
        importlib.invalidate_caches()

    def save(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))
        forget_modules()

    yield save
    forget_modules()


@pytest.fixture(autouse=True)
def _embeddings_are_cached_apart(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PU_BENCH_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(autouse=True)
def _examples_run_in_an_empty_folder(request, monkeypatch):
    if isinstance(request.node, pytest.DoctestItem):
        monkeypatch.chdir(request.getfixturevalue("tmp_path"))


def pytest_generate_tests(metafunc):
    if "make" in metafunc.fixturenames:  # listed only then, since the CUDA tests have no YAML
        metafunc.parametrize("make", list_methods(), indirect=True)


@pytest.fixture
def make(request):
    """Builds each method in turn, seeded."""
    return partial(make_estimator, request.param, random_state=0)


@pytest.fixture
def small_ensembles(monkeypatch):
    """Few trees, rounds and epochs in the methods that have no setting for them."""
    from pu_bench.correction import boosting, forest, network, veto
    from pu_bench.methods import trees

    random_forest, boosted = trees.RandomForestClassifier, trees.HistGradientBoostingClassifier
    monkeypatch.setattr(trees, "RandomForestClassifier", lambda _, **kw: random_forest(8, **kw))
    monkeypatch.setattr(
        trees, "HistGradientBoostingClassifier", lambda **kw: boosted(**kw | {"max_iter": 10})
    )
    monkeypatch.setattr(forest, "TREES", 8)
    monkeypatch.setattr(veto, "ROUNDS", 5)
    monkeypatch.setattr(boosting, "MOST_ROUNDS", 3)
    monkeypatch.setattr(network, "MOST_EPOCHS", 1)


def pytest_configure(config):
    config.addinivalue_line("markers", "draws: renders its figures, which `undrawn` would skip")
    gc.set_threshold(100_000, 20, 100)  # as the command does; collections take a tenth of the time
