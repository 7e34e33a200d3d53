"""A run: one result as MLflow holds it."""

import base64
import json
import math
import platform
import re
import subprocess
import time
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from pydantic import TypeAdapter

from pu_bench.metrics import ALWAYS
from pu_bench.saved import migrate

LIBRARIES = ("pu-bench", "torch", "scikit-learn", "numpy", "hydra-core", "mlflow")
SCORED = "scored"  # a tag, which is "ranking" if the data set allows no other metric
RISK, TEST_BY_EPOCH = "train/risk", "test_by_epoch/"  # the metrics that have a value an epoch
RUN_COLOUR = "mlflow.runColor"  # the tag by which MLflow's UI colours a run
CONFIG, SCORES, MODEL = "config.yaml", "scores.csv", "model/model.zip"
# What ties a run to its cell. Every run that a sweep saves has these.
CELL_TAGS = ("cell", "code", "data", "modules")
# A copy of test/accuracy whose step is the noise rate in percent. MLflow draws lines only against
# steps, and its comparisons open on the metric that was logged first.
AGAINST_NOISE = "accuracy"
# Every finished run of a cell has these, under test/.
TEST_METRICS = (*ALWAYS, "predicted_positive")
# The metrics that lie between 0 and 1.
SHARES = re.compile(
    rf"test(_by_epoch)?/({'|'.join(TEST_METRICS)})|(test|data)/positive_share|validation/pu_auc"
    r"|prior/(true|used|low|high)|noise/(rate|wrong|estimated|low|high)"
)


@dataclass(frozen=True)
class Run:
    name: str
    status: Literal["FINISHED", "FAILED"]
    started: int  # milliseconds since 1970
    ended: int
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    # These two are slow to read, so a run from a store has them only after `Store.whole`.
    curves: dict[str, list[float]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)  # its artifacts, by path
    # Metrics with a value at each of some steps. Only a view's runs of means have any.
    steps: dict[str, dict[int, float]] = field(default_factory=dict)
    # These two are given by MLflow.
    run_id: str = ""
    experiment_id: str = ""

    @property
    def saved(self) -> list[str]:
        """The value of `save` that it was made with."""
        return self.tags["saved"].split(",") if "saved" in self.tags else []

    @property
    def is_imported(self) -> bool:
        return "imported" in self.tags

    @property
    def flaw(self) -> str | None:
        """What shows that no sweep gave this result for a cell, if anything does."""
        if self.status == "FAILED":
            return None
        needed = ("roc_auc", "pr_auc") if self.tags.get(SCORED) == "ranking" else TEST_METRICS
        if lacking := [name for name in needed if f"test/{name}" not in self.metrics]:
            return f"it finished, but has no test/{lacking[0]}"
        curves = [(name, v) for name, values in self.curves.items() if name != RISK for v in values]
        for name, value in (*self.metrics.items(), *curves):
            if SHARES.fullmatch(name) and not -1e-9 <= value <= 1 + 1e-9:
                return f"its {name} is {value:g}, and must lie between 0 and 1"
            if name.startswith(("data/", "train/seconds")) and not 0 <= value < math.inf:
                return f"its {name} is {value:g}"
        return None

    def points(self) -> list[tuple[str, float, int]]:
        """Each metric's name, value and step."""
        points = [(key, value, 0) for key, value in self.metrics.items()]
        for key, values in self.curves.items():
            points += [(key, value, epoch) for epoch, value in enumerate(values, 1)]
        for key, by_step in self.steps.items():
            points += [(key, value, step) for step, value in by_step.items()]
        return self.against_noise() + points

    def against_noise(self) -> list[tuple[str, float, int]]:
        if AGAINST_NOISE in self.metrics or "test/accuracy" not in self.metrics:
            return []
        step = round(100 * float(self.params.get("noise.rate", 0)))
        return [(AGAINST_NOISE, self.metrics["test/accuracy"], step)]

    def dataset(self) -> tuple[str, str, str, str, str] | None:
        """As an MLflow input: its name, digest, kind of source, source and profile."""
        name = self.params.get("dataset") or Path(self.params.get("file", "")).name
        if not (name and "data" in self.tags):
            return None
        keys = [key for key in self.params if key.split(".")[0] in ("dataset", "file", "label")]
        source = {"tags": {key: self.params[key] for key in keys}}
        sizes = {"num_rows": "data/rows", "num_features": "data/features"}
        profile = {key: int(self.metrics[m]) for key, m in sizes.items() if m in self.metrics}
        return name[:500], self.tags["data"][:36], "code", json.dumps(source), json.dumps(profile)

    def to_json(self) -> str:
        files = {path: base64.b64encode(content).decode() for path, content in self.files.items()}
        fields = {k: v for k, v in vars(self).items() if k not in ("steps", "experiment_id")}
        return json.dumps(fields | {"files": files})

    @classmethod
    def from_json(cls, text: bytes) -> "Run":
        """Raises ValueError for anything else."""
        run = _RUN.validate_python(migrate.pending_run(_FIELDS.validate_python(json.loads(text))))
        run = replace(run, **migrate.run_settings(run.params, run.tags))
        if not all(re.fullmatch(r"(\w+/)?\w+(\.\w+)?", path) for path in run.files):
            raise ValueError("a file lies outside the run's folder")
        files = {path: base64.b64decode(text, validate=True) for path, text in run.files.items()}
        return replace(run, files=files)


_FIELDS, _RUN = TypeAdapter(dict[str, Any]), TypeAdapter(Run)


def now() -> int:
    return time.time_ns() // 1_000_000


@cache
def environment() -> dict[str, str]:
    """The tags that say which versions made a run."""
    versions = [f"python {platform.python_version()}", *(f"{n} {version(n)}" for n in LIBRARIES)]
    return {"versions": ", ".join(versions), **_commit()}


def _commit() -> dict[str, str]:
    checkout = Path(__file__).parents[3]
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
