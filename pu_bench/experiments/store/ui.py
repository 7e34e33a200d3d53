"""MLflow's UI on a store, and the links that lead to it."""

import json
import os
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from pu_bench.cache_folder import cache_folder
from pu_bench.errors import InputError
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.store.tracking import Store

USUAL_PORT = 5000
SERVED = (
    "PU_BENCH_UI"  # the variable that tells the server its store's id, its port and its front page
)
OTHER_STORE = (
    "This UI shows another store. Run the pu-bench ui command that was printed with the link."
)


def link(store: Store, port: int, address: str) -> str:
    origin = (
        str(store).partition("?")[0].rstrip("/") if store.is_server else f"http://127.0.0.1:{port}"
    )
    return f"{origin}/{address}"


def lasting_link(store: Store, port: int, address: str) -> str:
    """One that names its store, so that another's UI passes it on, and shows no other runs for it."""
    named = address if store.is_server else address.replace("?", f"?store={_id_of(store)}&", 1)
    return link(store, port, named)


def running_port(store: Store) -> int | None:
    return _running_port(_id_of(store))


def _id_of(store: Store) -> str:
    return digest(str(store.file.resolve() if store.file else store))[:8]


def _locks() -> Path:
    """Where each running UI holds a lock that is named for its store and its port."""
    return cache_folder() / "ui"


def _running_port(store_id: str) -> int | None:
    for file in _locks().glob("*.lock"):
        if file.stem.partition("-")[0] == store_id:
            try:
                with FileLock(file, timeout=0):
                    continue  # its server has ended
            except Timeout:
                return int(file.stem.partition("-")[2])
    return None


def serve(store: Store, port: int, front_page: str) -> None:
    """Become the store's server."""
    command = [sys.executable, "-m", "mlflow", "server", "--app-name", "pu-bench"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--no-serve-artifacts", "--default-artifact-root", tempfile.gettempdir()]
    lean = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    served = json.dumps({"store": _id_of(store), "port": port, "front_page": front_page})
    # Any user can read a process's arguments, and the URI may hold a password.
    ours = {SERVED: served, "MLFLOW_BACKEND_STORE_URI": store.uri}
    os.execve(sys.executable, command, lean | dict(os.environ) | ours)


def create_app() -> Any:
    """MLflow's server, as the `mlflow.app` plugin named pu-bench. Its page gets `ui.js`."""
    from flask import redirect, request
    from mlflow.server import app, fastapi_app

    served = json.loads(os.environ.get(SERVED, "{}"))
    code = resources.files(__package__).joinpath("ui.js").read_text("utf-8")
    script = f"<script>const SERVED = {json.dumps(served)};\n{code}</script>"
    if served:
        with suppress(OSError):  # links then name the usual port
            lock = FileLock(_locks() / f"{served['store']}-{served['port']}.lock", timeout=5)
            app.config[SERVED] = lock.acquire()  # held until the process ends

    @app.before_request
    def to_its_own_store() -> Any:
        asked = request.args.get("store")
        if request.path != "/" or not served or asked in (None, served["store"]):
            return None
        port = _running_port(str(asked))  # a browser keeps the part after # across a redirect
        return redirect(f"http://127.0.0.1:{port}/") if port else (OTHER_STORE, 404)

    @app.after_request
    def with_script(response: Any) -> Any:
        if request.path == "/" and response.status_code == 200:
            response.direct_passthrough = False
            response.set_data(response.get_data().replace(b"<head>", f"<head>{script}".encode(), 1))
            response.cache_control.no_store = True  # the next store on this port has other views
        return response

    return fastapi_app.app


def free_port(asked: int | None) -> int:
    """The port that was asked for. With none, the usual one, or any if that is taken."""
    try:
        with socket.create_server(("127.0.0.1", USUAL_PORT if asked is None else asked)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if asked is None:
            return free_port(0)
        raise InputError(f"--port {asked}: {error}") from error
