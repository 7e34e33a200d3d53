"""A cell's result as MLflow will hold it."""

import platform
import shlex
import subprocess
import time
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path

import yaml

import pu_bench
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.running.execution import Outcome
from pu_bench.training.devices import resolve_device

LIBRARIES = ("pu-bench", "torch", "scikit-learn", "numpy", "hydra-core", "mlflow")
# Left out of what is logged: they do not affect a result, and a URI may hold a password.
PLACES = ("output_dir", "tracking", "force", "baseline", "experiment", "workers", "dry_run")


@dataclass(frozen=True)
class Run:
    name: str
    status: str  # FINISHED or FAILED
    started: int  # milliseconds since 1970
    ended: int
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    risk_by_epoch: list[float] = field(default_factory=list)  # not filled in when read back
    run_id: str = ""  # given by MLflow

    def points(self) -> list[tuple[str, float, int]]:
        """Each metric's name, value and step."""
        risks = [("train/risk", risk, epoch) for epoch, risk in enumerate(self.risk_by_epoch, 1)]
        return [(key, value, 0) for key, value in self.metrics.items()] + risks


def now() -> int:
    return time.time_ns() // 1_000_000


def make_run(
    cell: Cell, outcome: Outcome, started: int, tags: dict[str, str], flags: list[str]
) -> Run:
    """`flags` are those that the command needs to find the cell's configs."""
    config = cell.config.model_dump(exclude=set(PLACES))
    overrides = [line for key, line in cell.overrides.items() if key.split(".")[0] not in PLACES]
    tags = (
        outcome.tags
        | tags
        | {
            "cell": cell.key,
            "command": shlex.join(["pu-bench", "run", *flags, *overrides]),
            "config": yaml.dump(
                config, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True
            ),
            "device": resolve_device(cell.config.device) if cell.takes("device") else "cpu",
            "sees_true_labels": str(cell.told_truth).lower(),
        }
    )
    if outcome.error:
        tags["error"] = f"{type(outcome.error).__name__}: {' '.join(str(outcome.error).split())}"
    else:
        tags["one_class"] = str(outcome.metrics["test/predicted_positive"] in (0, 1)).lower()
    metrics = outcome.metrics | {"train/seconds": outcome.seconds}
    status = "FAILED" if outcome.error else "FINISHED"
    return Run(cell.name, status, started, now(), cell.params, metrics, tags, outcome.risk_by_epoch)


@cache
def environment() -> dict[str, str]:
    versions = [f"python {platform.python_version()}", *(f"{n} {version(n)}" for n in LIBRARIES)]
    return {"versions": ", ".join(versions), **_commit()}


def _commit() -> dict[str, str]:
    checkout = Path(pu_bench.__file__).parents[1]
    unknown = {"commit": "unknown", "commit_edited": "unknown"}
    if not (checkout / ".git").exists():  # installed: an enclosing repository is someone else's
        return unknown
    try:
        commit, changes = (
            subprocess.run(["git", *words], cwd=checkout, capture_output=True, check=True).stdout
            for words in (["rev-parse", "HEAD"], ["--no-optional-locks", "status", "--porcelain"])
        )
    except (OSError, subprocess.CalledProcessError):
        return unknown
    return {"commit": commit.decode().strip(), "commit_edited": str(bool(changes)).lower()}
