"""Reads and writes of any store, through MLflow's client."""

import logging
import os
import tempfile
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pu_bench.experiments.store.runs import Run

# MLflow takes two seconds to import, so that waits until it is needed, with training under way.
if TYPE_CHECKING:
    from mlflow import MlflowClient
    from mlflow.entities import Experiment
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


class Refusal(NamedTuple):
    receipt: str
    path: str
    error: Exception


def sqlite_uri(file: Path) -> str:
    return SQLITE + str(file).replace("%", "%25").replace("?", "%3F")


def write_files(files: Mapping[str, bytes], folder: Path) -> None:
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content)


class ByClient:
    batch_size = 1  # of the runs to write at a time

    def __init__(self, uri: str, artifacts: str | None = None) -> None:
        self.uri, self.artifacts = uri, artifacts

    @cached_property
    def client(self) -> "MlflowClient":
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.WARNING)
        return MlflowClient(self.uri)

    @cached_property
    def experiment_id(self) -> str:
        """The experiment that takes new runs, made if need be.

        MLflow keeps all of an experiment's artifacts in one folder. So in a database that a lab
        shares, each user's folder has an experiment: `pu-bench`, then `pu-bench-2`, and so on.
        """
        from mlflow.entities import ViewType
        from mlflow.exceptions import MlflowException

        while True:
            held = {experiment.name: experiment for experiment in self._experiments(ViewType.ALL)}
            names = [EXPERIMENT, *(f"{EXPERIMENT}-{n + 2}" for n in range(len(held)))]
            for experiment in (held[name] for name in names if name in held):
                place = experiment.artifact_location
                is_local = urlsplit(place).scheme in ("", "file")
                is_anothers = is_local and self.artifacts not in (None, place)
                if experiment.lifecycle_stage == "active" and not is_anothers:
                    return str(experiment.experiment_id)
            name = next(name for name in names if name not in held)  # a deleted one keeps its name
            try:
                return self.client.create_experiment(name, self.artifacts, EXPERIMENT_KIND)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # made by another sweep
                    raise

    def _experiments(self, view: int) -> "list[Experiment]":
        return self.client.search_experiments(view, filter_string=f"name LIKE '{EXPERIMENT}%'")

    def write(self, runs: Mapping[str, Run], resume: bool) -> list[Refusal]:
        """Log runs by their receipts. Returns the files that the store would not take."""
        from mlflow.entities import Dataset, DatasetInput, Metric, Param

        client, refusals = self.client, list[Refusal]()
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
            for path, content in run.files.items():
                try:
                    self._upload(run_id, path, content)
                except Exception as error:  # each kind of artifact store raises errors of its own
                    refusals.append(Refusal(receipt, path, error))
            # A server that has gone fails below too, and then the whole run waits.
            if refused := [each.path for each in refusals if each.receipt == receipt]:
                client.set_tag(run_id, "refused_files", ",".join(refused), synchronous=True)
            client.set_terminated(run_id, run.status, run.ended)
        return refusals

    def _upload(self, run_id: str, path: str, content: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            write_files({path: content}, Path(folder))
            self.client.log_artifact(run_id, Path(folder, path), path.rpartition("/")[0] or None)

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

    def tagged(self, tag: str) -> dict[str, str]:
        """The tag's value in each run that has it, by `run_id`."""
        runs = self.search(f"tags.`{tag}` LIKE '%'", [self.experiment_id])
        return {run.info.run_id: run.data.tags[tag] for run in runs}

    def set_group_tags(self, tag: str, values: Mapping[str, str]) -> None:
        """Give the tag to these runs, by `run_id`, and to no others."""
        held = self.tagged(tag)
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

    def delete(self, run_id: str) -> None:
        self.client.delete_run(run_id)

    def experiment_tags(self) -> dict[str, str]:
        return dict(self.client.get_experiment(self.experiment_id).tags)

    def set_experiment_tag(self, key: str, value: str) -> None:
        self.client.set_experiment_tag(self.experiment_id, key, value)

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
                self._tags_of(run),
                run_id=run.info.run_id,
                experiment_id=run.info.experiment_id,
            )
            for run in found
            if run.info.status in ("FINISHED", "FAILED") and "cell" in run.data.tags
            if cells is None or run.data.tags["cell"] in cells
        ]

    def _tags_of(self, run: "MlflowRun") -> dict[str, str]:
        """Its tags. It counts as having saved nothing if its files lie on another user's disk."""
        place, tags = urlsplit(run.info.artifact_uri), dict(run.data.tags)
        is_ours = self.artifacts is None or run.info.artifact_uri.startswith(self.artifacts)
        if place.scheme == "file" and not (is_ours or os.access(url2pathname(place.path), os.R_OK)):
            tags.pop("saved", None)
        return tags

    def search(self, condition: str, ids: list[str] | None = None) -> "list[MlflowRun]":
        """The runs of these experiments, or of all ours."""
        from mlflow.entities import ViewType

        ids = ids or [each.experiment_id for each in self._experiments(ViewType.ACTIVE_ONLY)]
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
