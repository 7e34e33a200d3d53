"""MLflow's UI on a store."""

import os
import socket
import sys
import tempfile

from pu_bench.errors import InputError
from pu_bench.experiments.store.tracking import Store

USUAL_PORT = 5000


def open_ui(store: Store, port: int | None) -> None:
    """Print the link to the runs. Unless the store is a server already, become its server."""
    # The UI's front page is about GenAI, and shows no runs.
    page = f"/#/experiments/{store.experiment_id}/runs?workflowType=machine_learning"
    if store.uri.startswith(("http://", "https://")):
        print(f"Runs: {str(store).rstrip('/')}{page}")
        return
    port = _claim(port) if port else _claim(USUAL_PORT, fallback=True)
    print(f"Runs: http://127.0.0.1:{port}{page}")
    print("The server takes a few seconds to start. Ctrl-C stops it.", flush=True)
    command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", store.uri]
    command += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    command += ["--no-serve-artifacts", "--default-artifact-root", tempfile.gettempdir()]
    lean = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
    os.execve(sys.executable, command, lean | dict(os.environ))


def _claim(port: int, fallback: bool = False) -> int:
    """`port` if it is free. Otherwise, with `fallback`, any free port."""
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if fallback:
            return _claim(0)
        raise InputError(f"--port {port}: {error}") from error
