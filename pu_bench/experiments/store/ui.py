"""Open MLflow's UI on the runs."""

import socket
from typing import Any

from hydra import compose, initialize_config_module
from omegaconf import OmegaConf

from pu_bench.errors import InputError
from pu_bench.experiments.config.schema import check_config
from pu_bench.experiments.store.tracking import Store

USUAL_PORT = 5000


def open_ui(overrides: list[str], port: int | None) -> None:
    with initialize_config_module("pu_bench.configs", version_base="1.3"):
        config = compose("config", overrides)
    values: Any = OmegaConf.to_container(config, resolve=True)
    settings = check_config(values)
    store = Store(settings.tracking.uri, settings.folder)
    if store.uri.startswith(("http://", "https://")):
        print(f"Runs: {str(store).rstrip('/')}{store.runs_page()}")
        return
    if store.file and not store.file.exists():
        raise InputError(
            f"there is no store at {store}; run pu-bench reproduce, or set output_dir or tracking.uri"
        )
    port = _claim(port) if port else _claim(USUAL_PORT, fallback=True)
    print(f"Runs: http://127.0.0.1:{port}{store.runs_page()}")
    print("The server takes a few seconds to start. Ctrl-C stops it.", flush=True)
    store.serve(port)


def _claim(port: int, fallback: bool = False) -> int:
    """`port` if it is free. Otherwise, with `fallback`, any free port."""
    try:
        with socket.create_server(("127.0.0.1", port)) as probe:
            return int(probe.getsockname()[1])
    except (OSError, OverflowError) as error:
        if fallback:
            return _claim(0)
        raise InputError(f"--port {port}: {error}") from error
