"""The one module that talks to MLflow."""

import logging
import os
import sqlite3
import sys
import tempfile
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from pu_bench.errors import InputError, StoreError
from pu_bench.experiments.config.cell import digest
from pu_bench.experiments.store import sqlite_tables
from pu_bench.experiments.store.runs import Run

# MLflow takes two seconds to import, so that waits until it is needed, with training under way.
if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run as MlflowRun

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")  # two lines a run
# By default it retries a lost server for minutes. Results wait on disk, so there is no need.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "60")

EXPERIMENT = "pu-bench"
SQLITE = "sqlite:///"
LONGEST_VALUE = 5000  # MLflow cuts or refuses params and tags not much longer than this


class Store:
    """An MLflow store: a SQLite file by default, or whatever `uri` names."""

    def __init__(self, uri: str | None, output_dir: Path) -> None:
        self.file: Path | None = None
        if not uri:
            self.file = output_dir / "mlflow.db"
        elif uri.startswith(SQLITE):
            self.file = Path(unquote(uri.removeprefix(SQLITE))).absolute()
        elif "://" not in uri and Path(uri).suffix in (".db", ".sqlite"):
            self.file = Path(uri).expanduser().absolute()
        elif urlsplit(uri).scheme in ("", "file") and uri != "databricks":
            raise InputError(f"tracking.uri={uri}: should be a .db file, a database or a server")
        self.uri = _sqlite_uri(self.file) if self.file else str(uri)
        # Where results wait for this store. Each other store has a folder, or it would take them.
        is_default = self.file == output_dir / "mlflow.db"
        self.pending = output_dir / "pending" / ("" if is_default else digest(str(self)))

    def __str__(self) -> str:
        if self.file:
            return str(self.file)
        parts = urlsplit(self.uri)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()  # no password

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            from mlflow.exceptions import MlflowException
            from sqlalchemy.exc import SQLAlchemyError

            if not isinstance(error, MlflowException | SQLAlchemyError | sqlite3.Error):
                raise
            reason = str(error).splitlines()[0].replace(self.uri.rstrip("/"), str(self))[:300]
            raise StoreError(f"cannot use the MLflow store {self}: {reason}") from error

    @cached_property
    def _client(self) -> "MlflowClient":
        if self.file and not self.file.exists():
            _create_sqlite(self.file)
        if self.file:
            self.runs(())  # a damaged file is named as such here, before MLflow tries to repair it
        return _connect(self.uri)

    @cached_property
    def experiment_id(self) -> str:
        """The experiment that takes new runs, made if need be."""
        from mlflow.entities import ViewType
        from mlflow.exceptions import MlflowException

        with self._clear_errors():
            # A deleted experiment still holds its name.
            taken = self._experiments(ViewType.DELETED_ONLY)
            names = [EXPERIMENT, *(f"{EXPERIMENT}-{n + 2}" for n in range(len(taken)))]
            name = next(name for name in names if name not in taken)
            if name not in self._experiments(ViewType.ACTIVE_ONLY):
                artifacts = _artifacts(self.file) if self.file else None
                kind = {"mlflow.experimentKind": "custom_model_development"}
                try:
                    self._client.create_experiment(name, artifacts, kind)
                except MlflowException as error:
                    if error.error_code != "RESOURCE_ALREADY_EXISTS":  # made by another sweep
                        raise
            return self._experiments(ViewType.ACTIVE_ONLY)[name]

    def _experiments(self, view: int) -> dict[str, str]:
        found = self._client.search_experiments(view, filter_string=f"name LIKE '{EXPERIMENT}%'")
        return {experiment.name: experiment.experiment_id for experiment in found}

    def log(self, runs: Mapping[str, Run], resume: bool) -> None:
        """Log results, by their receipts. `resume` says that some may be logged already."""
        runs = {receipt: _storable(run, receipt) for receipt, run in runs.items()}
        with self._clear_errors():
            if self.file:
                sqlite_tables.write_runs(self.file, self.experiment_id, _artifacts(self.file), runs)
            else:
                for receipt, run in runs.items():
                    begun = self._search(f"tags.receipt = '{receipt}'") if resume else []
                    self._log_by_client(run, begun[0] if begun else None)

    def _log_by_client(self, run: Run, begun: "MlflowRun | None") -> None:
        from mlflow.entities import Metric, Param

        client = self._client
        logged = begun or client.create_run(self.experiment_id, run.started, run.tags, run.name)
        metrics = [Metric(key, value, run.ended, step) for key, value, step in run.points()]
        params = [Param(key, value) for key, value in run.params.items()]
        client.log_batch(logged.info.run_id, metrics, params, synchronous=True)
        client.set_terminated(logged.info.run_id, run.status, run.ended)

    def runs(self, cells: Collection[str] | None = None) -> list[Run]:
        """The ended runs of these cell keys, or of all, oldest first."""
        if self.file and not self.file.exists():
            return []
        with self._clear_errors():
            if self.file:
                runs = sqlite_tables.read_runs(self.file, f"{EXPERIMENT}%", cells)
            else:
                runs = self._runs_by_client(cells)
        return sorted(runs, key=lambda run: run.ended)

    def _runs_by_client(self, cells: Collection[str] | None) -> list[Run]:
        if cells is not None and len(cells) <= 10:  # cheaper than reading a large store
            found = [run for key in cells for run in self._search(f"tags.cell = '{key}'")]
        else:
            found = self._search("")
        return [
            Run(
                run.info.run_name,
                run.info.status,
                run.info.start_time,
                run.info.end_time,
                run.data.params,
                run.data.metrics,
                run.data.tags,
                run_id=run.info.run_id,
            )
            for run in found
            if run.info.status in ("FINISHED", "FAILED") and "cell" in run.data.tags
        ]

    def _search(self, condition: str) -> "list[MlflowRun]":
        from mlflow.entities import ViewType

        ids = list(self._experiments(ViewType.ACTIVE_ONLY).values())
        runs: list[MlflowRun] = []
        token = None
        while ids:
            page = self._client.search_runs(ids, condition, max_results=1000, page_token=token)
            runs += page
            if not (token := page.token):
                break
        return runs

    def risk_by_epoch(self, run_id: str) -> list[float]:
        with self._clear_errors():
            if self.file:
                points = sqlite_tables.read_risks(self.file, run_id)
            else:
                history = self._client.get_metric_history(run_id, "train/risk")
                points = [(point.step, point.value) for point in history]
        return [risk for _, risk in sorted(set(points))]

    def runs_page(self) -> str:
        """The UI's path to the runs. Its front page is about GenAI, and shows none."""
        return f"/#/experiments/{self.experiment_id}/runs?workflowType=machine_learning"

    def serve(self, port: int) -> None:
        """Become MLflow's server, on this machine's loopback address alone."""
        command = [sys.executable, "-m", "mlflow", "server", "--backend-store-uri", self.uri]
        command += ["--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
        command += ["--no-serve-artifacts", "--default-artifact-root", tempfile.gettempdir()]
        lean = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_MODEL_CATALOG_URI": ""}
        os.execve(sys.executable, command, lean | dict(os.environ))


def _connect(uri: str) -> "MlflowClient":
    from mlflow import MlflowClient

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    return MlflowClient(uri)


def _storable(run: Run, receipt: str) -> Run:
    params, tags = ({k: v[:LONGEST_VALUE] for k, v in d.items()} for d in (run.params, run.tags))
    return replace(run, params=params, tags=tags | {"receipt": receipt})


def _artifacts(file: Path) -> str:
    return str(file.parent / "artifacts")


def _sqlite_uri(file: Path) -> str:
    return SQLITE + str(file).replace("%", "%25").replace("?", "%3F")


def _create_sqlite(file: Path) -> None:
    """Build the store under another name. Half of one, left by a kill or a race, never opens."""
    file.parent.mkdir(parents=True, exist_ok=True)
    in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None  # its migrations sync often
    with FileLock(file.with_name(f".{file.name}.lock")):
        if not file.exists():
            with tempfile.TemporaryDirectory(dir=in_memory) as scratch:
                empty = Path(scratch) / "empty.db"
                _connect(_sqlite_uri(empty)).search_experiments()
                draft = file.with_name(f".{file.name}.draft")
                draft.write_bytes(empty.read_bytes())
                draft.rename(file)
