"""Reads and writes of any store, through MLflow's client."""

import logging
import os
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import TYPE_CHECKING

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
        """The experiment that takes new runs, made if need be."""
        from mlflow.entities import ViewType
        from mlflow.exceptions import MlflowException

        taken = self._experiments(ViewType.DELETED_ONLY)  # a deleted one still holds its name
        names = [EXPERIMENT, *(f"{EXPERIMENT}-{n + 2}" for n in range(len(taken)))]
        name = next(name for name in names if name not in taken)
        if name not in self._experiments(ViewType.ACTIVE_ONLY):
            kind = {"mlflow.experimentKind": "custom_model_development"}
            try:
                self.client.create_experiment(name, self.artifacts, kind)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # made by another sweep
                    raise
        return self._experiments(ViewType.ACTIVE_ONLY)[name]

    def _experiments(self, view: int) -> dict[str, str]:
        found = self.client.search_experiments(view, filter_string=f"name LIKE '{EXPERIMENT}%'")
        return {experiment.name: experiment.experiment_id for experiment in found}

    def write(self, runs: Mapping[str, Run], resume: bool) -> None:
        from mlflow.entities import Metric, Param

        client = self.client
        for receipt, run in runs.items():
            begun = self.search(f"tags.receipt = '{receipt}'") if resume else []
            if not begun:
                begun = [client.create_run(self.experiment_id, run.started, run.tags, run.name)]
            metrics = [Metric(key, value, run.ended, step) for key, value, step in run.points()]
            params = [Param(key, value) for key, value in run.params.items()]
            client.log_batch(begun[0].info.run_id, metrics, params, synchronous=True)
            client.set_terminated(begun[0].info.run_id, run.status, run.ended)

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
