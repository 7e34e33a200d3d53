"""The usual way to sweep: a Hydra job for each cell, a DataLoader, and fluent MLflow logging."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import hydra
import mlflow
import numpy as np
import torch
from hydra.core.config_store import ConfigStore
from sklearn import metrics
from sklearn.model_selection import cross_val_predict

from pu_bench.data.noise import contaminate
from pu_bench.priors.bbe import best_bin
from pu_bench.priors.scores import folds, label_classifier
from pu_bench.priors.shares import clipped
from scripts.benchmarks.usual import Problem, usual_loop

seconds = {"data": 0.0, "prior": 0.0, "training and its logging": 0.0}
accuracies: list[float] = []


@dataclass
class Job:
    dataset: str = "synthetic"
    method: str = "nnpu"
    rate: float = 0.0
    seed: int = 0


ConfigStore.instance().store("job", Job)


@contextmanager
def timing(stage: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[stage] += time.perf_counter() - start


@hydra.main(None, "job", version_base="1.3")
def run(job: Job) -> None:
    torch.manual_seed(job.seed)
    with timing("data"):
        problem = Problem.of(job.dataset, job.seed)
        s, y = problem.labels(contaminate, job.rate), problem.y_test
    with timing("prior"):
        model, cv = label_classifier(problem.C), folds(s == 1, job.seed)
        held_out = cross_val_predict(model, problem.X, s, cv=cv, method="decision_function")
        prior = clipped(best_bin(held_out[s == 1], held_out))
    with mlflow.start_run():
        mlflow.log_params({key: getattr(job, key) for key in vars(Job())})
        with timing("training and its logging"):
            net = usual_loop(
                problem, s, job.method, prior, log=lambda e, r: mlflow.log_metric("risk", r, e)
            )
        scores = problem.scores(net)
        accuracies.append(metrics.accuracy_score(y, scores > 0))
        mlflow.log_metrics(
            {
                "accuracy": accuracies[-1],
                "precision": metrics.precision_score(y, scores > 0, zero_division=0),
                "recall": metrics.recall_score(y, scores > 0),
                "roc_auc": metrics.roc_auc_score(y, scores),
                "pr_auc": metrics.average_precision_score(y, scores),
            }
        )


if __name__ == "__main__":
    mlflow.set_tracking_uri("sqlite:///usual.db")
    run()
    Path("usual.json").write_text(json.dumps({"accuracy": np.mean(accuracies), "seconds": seconds}))
