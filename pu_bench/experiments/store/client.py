"""Reads and writes of any store, through MLflow's client."""

import logging
import os
import tempfile
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from pu_bench.console import warn
from pu_bench.errors import StoreError
from pu_bench.experiments.store.runs import Run

# MLflow takes two seconds to import, so that waits until it is needed, with training under way.
if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Run as MlflowRun

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")  # two lines a run
# By default it retries a lost server for minutes. Results wait on disk, so there is no need.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "60")

EXPERIMENT = "pu-bench"
EXPERIMENT_KIND = {"mlflow.experimentKind": "custom_model_development"}
SQLITE = "sqlite:///"


def sqlite_uri(file: Path) -> str:
    return SQLITE + str(file).replace("%", "%25").replace("?", "%3F")


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


class ByClient:
    batch_size = 1  # of the runs to write at a time

    def __init__(self, uri: str, artifacts: str | None = None) -> None:
        self.uri, self.artifacts, self._takes_files = uri, artifacts, True

    @cached_property
    def client(self) -> "MlflowClient":
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.WARNING)
        return MlflowClient(self.uri)

    @cached_property
    def experiment_id(self) -> str:
        """The experiment that takes new runs, made if need be."""
        from mlflow.entities import ViewType
        from mlflow.exceptions import MlflowException

        taken = self._experiments(ViewType.DELETED_ONLY)  # a deleted one still holds its name
        names = [EXPERIMENT, *(f"{EXPERIMENT}-{n + 2}" for n in range(len(taken)))]
        name = next(name for name in names if name not in taken)
        if name not in self._experiments(ViewType.ACTIVE_ONLY):
            try:
                self.client.create_experiment(name, self.artifacts, EXPERIMENT_KIND)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # made by another sweep
                    raise
        return self._experiments(ViewType.ACTIVE_ONLY)[name]

    def _experiments(self, view: int) -> dict[str, str]:
        found = self.client.search_experiments(view, filter_string=f"name LIKE '{EXPERIMENT}%'")
        return {experiment.name: experiment.experiment_id for experiment in found}

    def write(self, runs: Mapping[str, Run], resume: bool) -> None:
        from mlflow.entities import Dataset, DatasetInput, Metric, Param

        client = self.client
        for receipt, run in runs.items():
            begun = self.search(f"tags.receipt = '{receipt}'") if resume else []
            if not begun:
                begun = [client.create_run(self.experiment_id, run.started, run.tags, run.name)]
            metrics = [Metric(key, value, run.ended, step) for key, value, step in run.points()]
            params = [Param(key, value) for key, value in run.params.items()]
            run_id = begun[0].info.run_id
            client.log_batch(run_id, metrics, params, synchronous=True)
            if dataset := run.dataset():
                client.log_inputs(run_id, [DatasetInput(Dataset(*dataset[:4], None, dataset[4]))])
            self._upload(run_id, run)
            client.set_terminated(run_id, run.status, run.ended)

    def _upload(self, run_id: str, run: Run) -> None:
        if not (run.saved or (run.files and self._takes_files)):
            return
        with tempfile.TemporaryDirectory() as folder:
            write_files(run.files, Path(folder))
            try:
                self.client.log_artifacts(run_id, folder)
            except Exception as error:  # each kind of artifact store raises errors of its own
                reason = f"the MLflow store takes no artifacts: {error}"
                if run.saved:
                    raise StoreError(reason) from error
                self._takes_files = False
                warn(f"{reason}. Each run's config is also its tag `config`")

    def artifact(self, run_id: str, path: str) -> bytes | None:
        """One of a run's artifacts, if it has it."""
        parent = path.rpartition("/")[0] or None
        if path not in [found.path for found in self.client.list_artifacts(run_id, parent)]:
            return None
        with tempfile.TemporaryDirectory() as folder:
            return Path(self.client.download_artifacts(run_id, path, folder)).read_bytes()

    def receipts(self) -> set[str]:
        """The receipts of the runs that were logged to their end."""
        ended = [run for run in self.search("") if run.info.status != "RUNNING"]
        return {run.data.tags.get("receipt", run.info.run_id) for run in ended}

    def set_group_tags(self, tag: str, values: Mapping[str, str]) -> None:
        """Give the tag to these runs, by `run_id`, and to no others."""
        held = {
            run.info.run_id: run.data.tags[tag] for run in self.search(f"tags.`{tag}` LIKE '%'")
        }
        for run_id in held.keys() - values.keys():
            self.client.delete_tag(run_id, tag)
        for run_id, value in values.items():
            if held.get(run_id) != value:
                self.client.set_tag(run_id, tag, value, synchronous=True)

    def add_against_noise(self) -> None:
        """Give the metric behind the charts against noise to each run that lacks it."""
        for run in self.read(None):
            for key, value, step in run.against_noise():
                self.client.log_metric(run.run_id, key, value, run.ended, step, synchronous=True)

    def experiment_tags(self) -> dict[str, str]:
        return dict(self.client.get_experiment(self.experiment_id).tags)

    def set_experiment_tag(self, key: str, value: str | None) -> None:
        if value is not None:
            self.client.set_experiment_tag(self.experiment_id, key, value)
        elif key in self.experiment_tags():
            self.client.delete_experiment_tag(self.experiment_id, key)

    def read(self, cells: Collection[str] | None) -> list[Run]:
        if cells is not None and len(cells) <= 10:  # cheaper than reading a large store
            found = [run for key in cells for run in self.search(f"tags.cell = '{key}'")]
        else:
            found = self.search("")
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
            if cells is None or run.data.tags["cell"] in cells
        ]

    def search(self, condition: str) -> "list[MlflowRun]":
        from mlflow.entities import ViewType

        ids = list(self._experiments(ViewType.ACTIVE_ONLY).values())
        runs: list[MlflowRun] = []
        token = None
        while ids:
            page = self.client.search_runs(ids, condition, max_results=1000, page_token=token)
            runs += page
            if not (token := page.token):
                break
        return runs

    def history(self, run_id: str, metric: str) -> dict[int, float]:
        return {point.step: point.value for point in self.client.get_metric_history(run_id, metric)}
