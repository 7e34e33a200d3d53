"""An MLflow store: where it is, how it is made, and what its errors mean."""

import re
import shlex
import shutil
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from urllib.parse import unquote

from filelock import FileLock

from pu_bench.console import say, warn
from pu_bench.drafts import drafting
from pu_bench.errors import InputError, StoreError
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.store import kept, remote, sqlite_tables
from pu_bench.experiments.store.archives import read_archive
from pu_bench.experiments.store.client import EXPERIMENT, SQLITE, ByClient, sqlite_uri, write_files
from pu_bench.experiments.store.empty import empty_store
from pu_bench.experiments.store.runs import AGAINST_NOISE, RISK, RUN_COLOUR, TEST_BY_EPOCH, Run
from pu_bench.report.colours import colour_of
from pu_bench.saved import migrate
from pu_bench.secrets import concealed, revealed

LONGEST_VALUE = 5000  # MLflow cuts or refuses params and tags not much longer than this
LONGEST_KEY = 250
IMPORTED_A_BATCH = 200
REFUSED = "refused"  # the folder, in `pending`, of the files that a store would not take


class RefusedError(StoreError):
    """The store works, but will not take this run."""


class Store:
    """A SQLite file by default, or whatever `uri` names."""

    def __init__(self, uri: str | None, output_dir: Path) -> None:
        uri = revealed(uri or "")
        self.file: Path | None = None
        if not uri:
            self.file = output_dir / "mlflow.db"
        elif uri.startswith(SQLITE):
            self.file = Path(unquote(uri.removeprefix(SQLITE))).absolute()
        elif "://" not in uri and Path(uri).suffix in (".db", ".sqlite"):
            self.file = Path(uri).expanduser().absolute()
        elif uri.startswith("databricks"):
            raise InputError(
                "tracking.uri: Databricks is not supported, as it has no experiment named "
                f"{EXPERIMENT}; give a .db file, a database or an MLflow server"
            )
        elif "://" not in uri or uri.startswith("file:"):
            raise InputError(f"tracking.uri={uri}: should be a .db file, a database or a server")
        # Only MLflow gets `uri`, which may hold a password. All else gets `str(self)`.
        self.uri, self._name = (
            (sqlite_uri(self.file), str(self.file)) if self.file else remote.address_and_name(uri)
        )
        self.is_server = self.uri.startswith(("http://", "https://"))
        self._artifacts = (self.file.parent if self.file else output_dir).absolute() / "artifacts"
        self.is_default = self.file == output_dir / "mlflow.db"
        # An output folder's kept exports belong to its store, by whatever name that is opened.
        self.imported: Path | None = None
        if self.file and self.file.name == "mlflow.db":
            self.imported = self.file.parent / "imported"
        self._refused: set[str] = set()
        # Where results wait for this store. Each other store has a folder, or it would take them.
        self.pending = output_dir / "pending"
        if not self.is_default:
            folders = [self.pending / digest(name) for name in (str(self), migrate.store_name(uri))]
            self.pending = next(filter(Path.exists, folders[::-1]), folders[0])

    def __str__(self) -> str:
        return self._name

    @property
    def exists(self) -> bool:
        return self._has_database or bool(self._kept)

    @property
    def _kept(self) -> dict[str, Run]:
        return kept.runs_in(self.imported) if self.imported else {}

    @cached_property
    def backend(self) -> ByClient:
        if not self.file:
            with self.clear_errors():
                (remote.greet_server if self.is_server else remote.greet_database)(self.uri)
            # A server keeps its own artifacts, and a database keeps none.
            return ByClient(self.uri, None if self.is_server else self._artifacts.as_uri())
        if not self.file.exists():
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
        if revision:
            _say_it_is_slower(self.file)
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

            of_the_store = MlflowException | SQLAlchemyError | sqlite3.Error | ConnectionError
            if not isinstance(error, of_the_store):
                raise
            reason = self._reason(error)
            cause = error if self.file else None  # its traceback would show the whole address
            is_invalid = getattr(error, "error_code", None) == "INVALID_PARAMETER_VALUE"
            if is_invalid or isinstance(error, sqlite3.IntegrityError):
                raise RefusedError(f"the MLflow store {self} refuses it: {reason}") from cause
            raise StoreError(f"cannot use the MLflow store {self}: {reason}") from cause

    def _reason(self, error: Exception) -> str:
        text = str(error).replace(self.uri.rstrip("/"), str(self))
        return concealed(text).strip().partition("\n")[0][:400]

    @property
    def experiment_id(self) -> str:
        with self.clear_errors():
            return self.backend.experiment_id

    def log(self, runs: Mapping[str, Run], resume: bool) -> None:
        """Log results, by their receipts. `resume` says that some may be logged already."""
        storable = {receipt: _storable(run, receipt) for receipt, run in runs.items()}
        with self.clear_errors():
            refusals = self.backend.write(storable, resume)
        for receipt, path, error in refusals:
            self._keep_refused(receipt, path, runs[receipt].files[path], error)

    def _keep_refused(self, receipt: str, path: str, content: bytes, error: Exception) -> None:
        """Keep a file that the store would not take, and say so once for each name."""
        folder = self.pending / REFUSED
        write_files({f"{receipt}/{path}": content}, folder)
        if path not in self._refused:
            self._refused.add(path)
            warn(
                f"the MLflow store refuses {path}, so runs are logged without it. Each is kept in "
                f"{folder}, under the run's tag receipt. It said: {self._reason(error)}"
            )

    def runs(self, cells: Collection[str] | None = None) -> list[Run]:
        """The ended runs of these cell keys, or of all, oldest first."""
        with self.clear_errors():
            runs = self.backend.read(cells) if self._has_database else []
        runs = [replace(run, **migrate.run_settings(run.params, run.tags)) for run in runs]
        for run in runs:
            if run.metrics.get(AGAINST_NOISE, 0) == run.metrics.get("test/accuracy"):
                run.metrics.pop(AGAINST_NOISE, None)  # it is there for MLflow's UI alone
        runs = [_as_failed(run) if run.is_imported and run.flaw else run for run in runs]
        logged = {run.tags.get("receipt") for run in runs}
        runs += [
            kept.as_logged(run)
            for receipt, run in self._kept.items()
            if receipt not in logged and (cells is None or run.tags["cell"] in cells)
        ]
        return sorted(runs, key=lambda run: run.ended)

    @property
    def _has_database(self) -> bool:
        return not self.file or self.file.exists()

    def receipts(self) -> set[str]:
        """Those of all the runs that it holds."""
        with self.clear_errors():
            return {*self._kept, *(self.backend.receipts() if self._has_database else ())}

    def log_imported(self, runs: Iterable[Run]) -> None:
        """Log runs of an export, whose ids are their receipts."""
        waiting = iter(runs)
        while batch := {run.run_id: run for run in islice(waiting, IMPORTED_A_BATCH)}:
            self.log(batch, resume=True)

    def log_kept(self) -> None:
        """Give MLflow the runs of the exports that were only kept."""
        for file in kept.files_in(self.imported) if self.imported else ():
            say(f"Adding the runs of {file.name} to MLflow. This is done once")
            self.log_imported(read_archive(file))
            shutil.rmtree(file.parent)

    def curve(self, run_id: str, metric: str = RISK) -> list[float]:
        if run_id in self._kept:
            return self._kept[run_id].curves.get(metric, [])
        with self.clear_errors():
            return [value for _, value in sorted(self.backend.history(run_id, metric).items())]

    def whole(self, run: Run, paths: Collection[str]) -> Run:
        """The run as it was logged: with its curves, and those of these artifacts that it has."""
        if run.run_id in self._kept:
            return self._kept[run.run_id]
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


@cache
def _say_it_is_slower(file: Path) -> None:
    warn(
        f"the store {file} has a schema of MLflow {version('mlflow')} that pu-bench has not been "
        "tested on, so runs go through MLflow's client: the results are the same, but slower"
    )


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

    colour = {RUN_COLOUR: colour_of(run.params["method"])} if "method" in run.params else {}
    return replace(
        run,
        name=text(run.name),
        params={key(name): text(value) for name, value in run.params.items()},
        metrics={key(name): value for name, value in run.metrics.items()},
        tags={key(name): text(value) for name, value in (colour | run.tags).items()}
        | {"receipt": receipt},
    )


def _create_sqlite(file: Path) -> None:
    """Write an empty store, unless another process just has. No kill can leave half of one."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(file.with_name(f".{file.name}.lock")):
        if not file.exists():
            with drafting(file.parent) as draft:
                (draft / file.name).write_bytes(empty_store()[0])
