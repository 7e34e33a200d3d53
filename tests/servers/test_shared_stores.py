"""Sweeps against a real `mlflow server` and a real PostgreSQL, which the tests start on 127.0.0.1."""

import os
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import mlflow
import pandas as pd
import pytest

import pu_bench
from pu_bench.experiments.store.tracking import Store
from tests.api.test_views import shown_means
from tests.test_secrets import leaks

pytestmark = pytest.mark.servers

PASSWORD = "Zq81/planted#!"
SWEEP = "run -m dataset=heart method=nnpu,ramp seed=0,1 trainer.epochs=2 prior=bbe workers=0"


@pytest.fixture(scope="module")
def postgres():
    """The port of a server whose user ada has PASSWORD."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=""
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory() as folder, socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def call(program, *words):
            command = [Path(found).with_name(program), "--pgdata=data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        call(
            "initdb",
            "--username=ada",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
        )
        options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        call("pg_ctl", "start", "--wait", "--log=log", "-o", options)
        yield port
        call("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture(scope="module")
def server(tmp_path_factory, empty_store, serving):
    folder = tmp_path_factory.mktemp("server")
    shutil.copy(empty_store, folder)
    line = "mlflow server --host=127.0.0.1 --workers=1 --backend-store-uri=sqlite:///mlflow.db"
    with serving(f"{line} --artifacts-destination=files", cwd=folder) as uri:
        yield uri


@contextmanager
def in_front_of(uri, refusal):
    """A proxy, as nginx is. `refusal(method, path, size)` gives a status to answer with, or None."""

    class Proxy(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, content = refusal(self.command, self.path, len(body)), b"refused"
            if not status:
                behind = HTTPConnection(uri.removeprefix("http://"))
                behind.request(self.command, self.path, body, dict(self.headers))
                reply = behind.getresponse()
                status, content = reply.status, reply.read()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{proxy.server_port}"
        proxy.shutdown()


@pytest.fixture
def pauses(monkeypatch):
    """The waits between retries, which are noted and skipped."""
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    return waits


def test_a_refused_file_costs_only_that_file(cli, server):
    with in_front_of(
        server, lambda method, _, size: method == "PUT" and size > 2500 and 413
    ) as host:
        where = [f"tracking.uri=http://ada:{PASSWORD}@{host}"]
        first = cli(SWEEP, "noise.rate=0.1 save=[model]", where)
        later = [cli(SWEEP, "noise.rate=0.1 save=[model]", where), cli("export runs.zip", where)]
    assert [reply.code for reply in (first, *later)] == [0, 0, 0]
    assert first.err.count("refuses model/model.zip") == 1
    assert "4 reused" in later[0].out
    assert len(list(Path("outputs/pending").glob("*/refused/*/model/model.zip"))) == 4
    store = Store(server, Path("outputs"))
    for run in (run for run in store.runs() if run.params["noise.rate"] == "0.1"):
        assert run.tags["refused_files"] == "model/model.zip"
        assert b"RiskMinimizer" in store.backend.artifact(run.run_id, "config.yaml")
    assert leaks("planted", first, *later) == []


def test_work_that_ends_while_the_server_is_down_is_delivered_later(cli, server):
    state = {"writes": 0, "mended": False}

    def dies(_, path, __):
        state["writes"] += path.endswith("runs/create")
        return state["writes"] > 1 and not state["mended"] and 502

    with in_front_of(server, dies) as host:
        line = f"{SWEEP} noise.rate=0.2 tracking.uri=http://{host}"
        assert "3 results wait" in cli(line).err
        state["mended"] = True
        assert "4 reused" in cli(line).out
    runs = Store(server, Path("outputs")).runs()
    assert sum(run.params["noise.rate"] == "0.2" for run in runs) == 4


@pytest.mark.parametrize("scheme", ["http://", "postgresql://ada:x@"])
@pytest.mark.parametrize("listens", [False, True])
def test_a_dead_or_silent_server_gets_one_line_and_no_retry(cli, pauses, scheme, listens):
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if listens:
            dead.listen()
        reply = cli(SWEEP, f"tracking.uri={scheme}127.0.0.1:{dead.getsockname()[1]}/runs")
    assert (reply.code, reply.err.count("\n"), pauses) == (2, 1, [])
    assert "cannot use the MLflow store" in reply.err


def test_a_wrong_password_is_named_with_no_retry(cli, postgres, pauses):
    reply = cli(SWEEP, f"tracking.uri=postgresql://ada:not-planted@127.0.0.1:{postgres}/postgres")
    assert (reply.code, pauses) == (2, [])
    assert "password authentication failed" in reply.err
    assert leaks("planted", reply) == []


def test_two_users_of_one_database_each_find_their_own_files(cli, postgres):
    uri = f"postgresql://ada:{PASSWORD}@127.0.0.1:{postgres}/postgres"
    line = f"{SWEEP} save=[scores] tracking.uri={uri}"
    replies = [cli(line, "output_dir=ada seed=0"), cli(line, "output_dir=bo seed=0,1,2")]
    assert "2 reused, 4 to train" in replies[1].out
    assert [len(list(Path(user).glob("artifacts/*/*/scores.csv"))) for user in ("ada", "bo")] == [
        2,
        4,
    ]
    assert len(pu_bench.load_runs(tracking_uri=uri)) == 6
    # The second user's view has runs of both, which MLflow could not have averaged.
    summary = pd.read_csv(max(Path("bo/sweeps").glob("*/summary.csv")), index_col="method")
    shown = shown_means(Store(uri, Path("bo")), "latest-sweep")
    assert shown.to_dict() == pytest.approx(summary["accuracy_mean"].to_dict(), abs=1e-3)
    assert leaks("planted", *replies) == []
    shutil.rmtree("ada")  # as on another machine
    assert "2 with no saved scores" in cli(line, "output_dir=bo seed=0").out


def test_a_saved_model_opens_from_the_server_and_names_what_it_needs(cli, server, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server)
    runs = pu_bench.sweep({"dataset": "heart", "seed": 7, "save": "model"}, progress=False)
    model = f"runs:/{runs['run_id'][0]}/model"
    assert "scikit-learn" in Path(mlflow.pyfunc.get_model_dependencies(model)).read_text()
    assert mlflow.pyfunc.load_model(model).predict([[0.0] * 13]).shape == (1, 2)
