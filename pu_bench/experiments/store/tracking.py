"""An MLflow store: where it is, how it is made, and what its errors mean."""

import re
import shlex
import sqlite3
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from urllib.parse import unquote, urlsplit

from filelock import FileLock

from pu_bench.drafts import drafting
from pu_bench.errors import InputError, StoreError
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.store import sqlite_tables
from pu_bench.experiments.store.client import SQLITE, ByClient, sqlite_uri
from pu_bench.experiments.store.empty import empty_store
from pu_bench.experiments.store.runs import AGAINST_NOISE, RISK, TEST_BY_EPOCH, Run
from pu_bench.saved import migrate

LONGEST_VALUE = 5000  # MLflow cuts or refuses params and tags not much longer than this
LONGEST_KEY = 250


class RefusedError(StoreError):
    """The store works, but will not take this run."""


class Store:
    """A SQLite file by default, or whatever `uri` names."""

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
        self.uri = sqlite_uri(self.file) if self.file else str(uri)
        self.is_server = self.uri.startswith(("http://", "https://", "databricks"))
        self._artifacts = (self.file.parent if self.file else output_dir).absolute() / "artifacts"
        # Where results wait for this store. Each other store has a folder, or it would take them.
        is_default = self.file == output_dir / "mlflow.db"
        self.pending = output_dir / "pending" / ("" if is_default else digest(str(self)))

    def __str__(self) -> str:
        if self.file:
            return str(self.file)
        parts = urlsplit(self.uri)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()  # no password

    @property
    def exists(self) -> bool:
        return not self.file or self.file.exists()

    @cached_property
    def backend(self) -> ByClient:
        if not self.file:  # a server keeps its own artifacts, and a database keeps none
            return ByClient(self.uri, None if self.is_server else self._artifacts.as_uri())
        if not self.exists:
            _create_sqlite(self.file)
        with self.clear_errors():
            revision = sqlite_tables.schema_revision(self.file)
        if sqlite_tables.serves(revision):
            tables = sqlite_tables.ByTables(self.uri, self.file)
            with suppress(sqlite3.OperationalError):  # a store that can only be read
                tables.follow_move()
            return tables
        # MLflow would start to migrate some old stores in place, unasked.
        if revision not in (None, empty_store()[1]):
            raise StoreError(
                f"the MLflow store {self} has schema revision {revision}, which MLflow "
                f"{version('mlflow')} does not use. If an older MLflow wrote it, keep a copy, and "
                f"run: mlflow db upgrade {shlex.quote(self.uri)} (if a newer one did, upgrade MLflow)"
            )
        return ByClient(self.uri, self._artifacts.as_uri())

    @contextmanager
    def clear_errors(self) -> Iterator[None]:
        try:
            yield
        except ModuleNotFoundError as error:
            raise StoreError(
                f"cannot use the MLflow store {self}: its database driver is missing; "
                f"pip install {_DRIVER_PACKAGES.get(str(error.name), error.name)}"
            ) from error
        except Exception as error:
            from mlflow.exceptions import MlflowException
            from sqlalchemy.exc import SQLAlchemyError

            if not isinstance(error, MlflowException | SQLAlchemyError | sqlite3.Error):
                raise
            reason = str(error).splitlines()[0].replace(self.uri.rstrip("/"), str(self))[:400]
            is_invalid = getattr(error, "error_code", None) == "INVALID_PARAMETER_VALUE"
            if is_invalid or isinstance(error, sqlite3.IntegrityError):
                raise RefusedError(f"the MLflow store {self} refuses it: {reason}") from error
            raise StoreError(f"cannot use the MLflow store {self}: {reason}") from error

    @property
    def experiment_id(self) -> str:
        with self.clear_errors():
            return self.backend.experiment_id

    def log(self, runs: Mapping[str, Run], resume: bool) -> None:
        """Log results, by their receipts. `resume` says that some may be logged already."""
        storable = {receipt: _storable(run, receipt) for receipt, run in runs.items()}
        with self.clear_errors():
            self.backend.write(storable, resume)

    def runs(self, cells: Collection[str] | None = None) -> list[Run]:
        """The ended runs of these cell keys, or of all, oldest first."""
        if not self.exists:
            return []
        with self.clear_errors():
            runs = sorted(self.backend.read(cells), key=lambda run: run.ended)
        runs = [replace(run, **migrate.run_settings(run.params, run.tags)) for run in runs]
        for run in runs:
            if run.metrics.get(AGAINST_NOISE, 0) == run.metrics.get("test/accuracy"):
                run.metrics.pop(AGAINST_NOISE, None)  # it is there for MLflow's UI alone
        return [_as_failed(run) if run.is_imported and run.flaw else run for run in runs]

    def curve(self, run_id: str, metric: str = RISK) -> list[float]:
        with self.clear_errors():
            return [value for _, value in sorted(self.backend.history(run_id, metric).items())]

    def whole(self, run: Run, paths: Collection[str]) -> Run:
        """The run as it was logged: with its curves, and those of these artifacts that it has."""
        names = [name for name in run.metrics if name == RISK or name.startswith(TEST_BY_EPOCH)]
        fetch = partial(self.backend.artifact, run.run_id)
        with self.clear_errors():
            files = {path: migrate.artifact(path, fetch) for path in paths}
        return replace(
            run,
            metrics={name: value for name, value in run.metrics.items() if name not in names},
            curves={name: self.curve(run.run_id, name) for name in names},
            files={path: content for path, content in files.items() if content is not None},
        )


_DRIVER_PACKAGES = {
    "MySQLdb": "mysqlclient",
    "psycopg": "'psycopg[binary]'",
    "psycopg2": "psycopg2-binary",
}


def _as_failed(run: Run) -> Run:
    """Mark as failed an impossible run that is in the store already, so that no mean has it."""
    tags = run.tags | {"error": f"the imported run is impossible: {run.flaw}"}
    return replace(run, status="FAILED", metrics={}, tags=tags)


def _storable(run: Run, receipt: str) -> Run:
    """The run, with names and texts that every MLflow store takes."""

    def key(name: str) -> str:
        return re.sub(r"[^\w\-. :/]", "_", name)[:LONGEST_KEY]

    def text(value: str) -> str:
        return value.encode(errors="replace").decode()[:LONGEST_VALUE]

    return replace(
        run,
        name=text(run.name),
        params={key(name): text(value) for name, value in run.params.items()},
        metrics={key(name): value for name, value in run.metrics.items()},
        tags={key(name): text(value) for name, value in run.tags.items()} | {"receipt": receipt},
    )


def _create_sqlite(file: Path) -> None:
    """Write an empty store, unless another process just has. No kill can leave half of one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name(f".{file.name}.lock")):
        if not file.exists():
            with drafting(file.parent) as draft:
                (draft / file.name).write_bytes(empty_store()[0])
