"""MLflow's UI on a store."""

import json
import os
import socket
import sys
import tempfile
from typing import Any

from pu_bench.errors import InputError
from pu_bench.experiments.store.tracking import Store

USUAL_PORT = 5000
FRONT_PAGE = "PU_BENCH_FRONT_PAGE"
BROWSER_CHOICES = {
    "mlflow.workflowType_v1": '"machine_learning"',
    "mlflow.assistant.fab.autoOpenedOnFirstLoad_v1": "true",  # its panel would hide the metrics
}


def origin(store: Store, port: int = USUAL_PORT) -> str:
    """Where the store's UI is, or will be."""
    return str(store).rstrip("/") if store.is_server else f"http://127.0.0.1:{port}"


def serve(store: Store, port: int, front_page: str) -> None:
    """Become the store's server."""
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store.uri]
    command += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--no-serve-artifacts", "--default-artifact-root", tempfile.gettempdir()]
    command += ["--app-name", "pu-bench"]
    lean = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    os.execve(sys.executable, command, lean | dict(os.environ) | {FRONT_PAGE: front_page})


def create_app() -> Any:
    """MLflow's server, as the `mlflow.app` plugin named pu-bench.

    The UI opens on a page about GenAI, and returns to that mode at each click unless the browser
    has stored another choice. So its page gets a script that stores one, and opens a view.
    """
    from mlflow.server import app, fastapi_app

    choices = json.dumps(BROWSER_CHOICES)
    script = (
        f"<script>Object.assign(localStorage, {choices});"
        f"if (!location.hash) location.replace({json.dumps(os.environ.get(FRONT_PAGE, '/#/'))})"
        "</script>"
    )

    @app.after_request
    def with_script(response: Any) -> Any:
        from flask import request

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
