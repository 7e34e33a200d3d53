"""Plant a secret, and search all that a sweep prints, writes, passes to a process and exports."""

import base64
import io
import json
import os
import random
import string
import subprocess
import sys
import zipfile
from pathlib import Path

import mlflow
import pytest
from sqlalchemy import make_url

import pu_bench
from pu_bench.data.datasets import heart
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request
from pu_bench.experiments.store import remote
from pu_bench.experiments.store.tracking import Store

KEY, OTHER_KEY = "sk-Zq81planted", "sk-Xw72planted"
CLIENT = """
    from sklearn.naive_bayes import GaussianNB

    class Client(GaussianNB):
        def __init__(self, api_key="", header="", fails=False):
            super().__init__()
            self.api_key, self.header, self.fails = api_key, header, fails

        def fit(self, X, y):
            if self.fails or not self.api_key.startswith("sk-") or self.api_key not in self.header:
                raise ValueError(f"401 for {self.api_key}")
            return super().fit(X, y)
"""
RUN = "run -m --config-dir conf dataset=heart method=client"


def texts_in(content):
    """The bytes of a file, and of whatever is zipped or encoded inside it."""
    yield content
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for name in archive.namelist():
                yield from texts_in(archive.read(name))
    elif content.startswith(b'{"name"'):
        for line in content.splitlines():
            for file in json.loads(line)["files"].values():
                yield from texts_in(base64.b64decode(file))


def leaks(secret, *replies, under="."):
    files = [path for path in Path(under).rglob("*") if path.is_file() and "conf" not in path.parts]
    found = [str(f) for f in files if any(secret.encode() in t for t in texts_in(f.read_bytes()))]
    return found + [reply for reply in replies if secret in reply.out + reply.err]


@pytest.fixture
def client(write, monkeypatch, store):
    monkeypatch.setenv("MY_KEY", KEY)
    write("my.py", CLIENT)
    yaml = (
        "_target_: my.Client\napi_key: ${oc.env:MY_KEY}\nheader: Bearer ${.api_key}\nfails: false"
    )
    write("conf/method/client.yaml", yaml)


def test_a_key_from_the_environment_reaches_the_method_and_nothing_else(cli, client, monkeypatch):
    replies = [
        cli(RUN, "method.fails=false,true save=[model,scores]"),
        cli("run --config-dir conf method=client --cfg job --resolve"),
        cli("export runs.zip --with-code"),
    ]
    assert "401 for ${oc.env:MY_KEY}" in replies[0].err
    assert "header: Bearer ${oc.env:MY_KEY}" in replies[1].out
    assert leaks("planted", *replies) == []
    run = pu_bench.load_runs().query("status == 'finished'").iloc[0]
    assert run["method.api_key"] == "${oc.env:MY_KEY}"

    model = mlflow.pyfunc.load_model(f"outputs/artifacts/{run['run_id']}/artifacts/model")
    assert len(model.predict(heart().X)) == 303
    assert "1 reused" in cli(RUN).out
    monkeypatch.setenv("MY_KEY", OTHER_KEY)
    assert "1 whose code changed in $MY_KEY" in cli(RUN).out


def test_our_own_settings_are_read_from_the_environment_as_ever(cells, monkeypatch):
    monkeypatch.setenv("LOSS", "logistic")
    (typed,), (read,) = (
        cells(f"method=ramp method.loss={v}") for v in ("logistic", "${oc.env:LOSS}")
    )
    assert typed.key == read.key


@pytest.mark.parametrize("name", ["api_key", "header"])
def test_a_store_that_holds_a_key_does_not_pass_it_on(cli, client, store, monkeypatch, name):
    """A key that is typed is logged by value, as all were once."""
    monkeypatch.setattr("pu_bench.secrets._references", {})
    monkeypatch.setenv("MY_KEY", KEY if name == "header" else "another")
    typed = f"method.api_key={KEY if name == 'api_key' else 'sk-'} method.header=Bearer-{KEY}"
    assert cli(RUN, typed, "save=[model]").code == 0
    assert leaks(KEY)
    assert cli("export sent/runs.zip").code == 0
    assert leaks(KEY, under="sent") == []
    assert "Imported 1 runs" in cli("import sent/runs.zip tracking.uri=theirs.db").out


URIS = [
    "http://ada:Zq81/planted#!@127.0.0.1:9/mlflow",
    "postgresql://ada:Zq81/planted#!@127.0.0.1:9/runs",
    "'postgresql://127.0.0.1:9/runs?user=ada&password=Zq81planted'",
    "'http://127.0.0.1:9/?token=Zq81planted'",
    "postgresql://127.0.0.1:9/runs?password=Zq81planted",  # which Hydra cannot read
    "postgres://ada:Zq81planted@127.0.0.1:9/runs",  # and nor can SQLAlchemy this
]


@pytest.mark.parametrize("uri", URIS)
@pytest.mark.parametrize("by_environment", [False, True])
def test_a_stores_password_is_never_printed(cli, monkeypatch, uri, by_environment):
    def refuse(address):  # so nothing is ever connected to
        raise ConnectionError(f"no way to {address}")

    monkeypatch.setattr(remote, "greet_server", refuse)
    monkeypatch.setattr(remote, "greet_database", refuse)
    if by_environment:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.strip("'"))
    where = [] if by_environment else [f"tracking.uri={uri}"]
    commands = ("run dataset=heart", "run --cfg all --resolve", "ui", "export a.zip")
    replies = [cli(command, where) for command in commands]
    assert replies[0].code == 2
    assert leaks("Zq81", *replies) == leaks("planted", *replies) == []


def test_any_password_reaches_the_database_as_typed(tmp_path):
    rng = random.Random(0)
    for _ in range(20):
        password = "Zq81" + "".join(rng.choices(string.punctuation.strip("\\"), k=6))
        password = password.translate(str.maketrans("", "", "\\'%$"))
        controls = Grid(Request((f"tracking.uri='postgresql://a@b:{password}@db/x'",))).controls
        store = Store(controls.tracking.uri, tmp_path)
        assert "Zq81" not in repr(controls)
        assert (make_url(store.uri).password, str(store)) == (password, "postgresql://db/x")


def test_the_ui_gets_its_password_by_the_environment(tmp_path, monkeypatch):
    from pu_bench.experiments.store import ui

    calls = []
    monkeypatch.setattr(os, "execve", lambda *arguments: calls.append(arguments))
    ui.serve(Store("postgresql://ada:Zq81planted@db/runs", tmp_path), 5071, "#/")
    ((_, arguments, environment),) = calls
    assert "planted" not in " ".join(arguments)
    assert "planted" in environment["MLFLOW_BACKEND_STORE_URI"]


@pytest.mark.slow
def test_a_launchers_files_hold_no_secret(cli, client):
    also = "tracking.also=['http://ada:Zq81planted@lab']"
    reply = cli(RUN, "hydra/launcher=submitit_local", [also])
    assert reply.code == 0
    assert list(Path().rglob("*_submitted.pkl"))
    assert leaks("planted", reply) == []


def test_swept_urls_stay_apart_whatever_they_hold(cli, client):
    urls = ["http://lab/a?sort_key=age", "http://lab/a?token=first1", "http://lab/a?token=second"]
    line = ",".join(f"'{url}'" for url in urls)
    request = Request(("method=client", f"method.header={line}"), True, ("conf",))
    sys.path.append(str(Path.cwd()))
    swept = Grid(request).cells
    assert [cell.estimator().header for cell in swept] == urls
    assert ["first1" in str(cell.params) for cell in swept] == [False] * 3


def test_a_plain_word_from_the_environment_is_a_setting(cli, client, monkeypatch):
    monkeypatch.setenv("STYLE", "rbf")
    cli(RUN, ["method.header=${oc.env:STYLE}"])
    assert pu_bench.load_runs()["method.header"].tolist() == ["rbf"]


def test_a_file_with_a_password_is_not_included_in_an_export(cli, client):
    with Path("conf/method/client.yaml").open("a") as file:
        file.write("\n# postgresql://ada:Zq81planted@lab/runs")
    cli(RUN)
    assert "holds a password" in cli("export runs.zip --with-code").err
    assert not Path("runs.zip").exists()


@pytest.mark.slow
def test_a_traceback_holds_no_secret(cli, client, write):
    write("loads.py", "def load(token):\n    raise RuntimeError(f'401 for {token}')")
    write("conf/dataset/mine.yaml", "_target_: loads.load\ntoken: ${oc.env:MY_KEY}")
    command = [sys.executable, "-m", "pu_bench", "run", "--config-dir=conf", "dataset=mine"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "401 for ${oc.env:MY_KEY}" in done.stderr
    assert "planted" not in done.stderr
