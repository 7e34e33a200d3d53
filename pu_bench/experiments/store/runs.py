"""A run: one result as MLflow holds it."""

import platform
import subprocess
import time
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Literal

LIBRARIES = ("pu-bench", "torch", "scikit-learn", "numpy", "hydra-core", "mlflow")
RISK = "train/risk"


@dataclass(frozen=True)
class Run:
    name: str
    status: Literal["FINISHED", "FAILED"]
    started: int  # milliseconds since 1970
    ended: int
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    risk_by_epoch: list[float] = field(default_factory=list)  # not filled in when read back
    run_id: str = ""  # given by MLflow

    def points(self) -> list[tuple[str, float, int]]:
        """Each metric's name, value and step."""
        risks = [(RISK, risk, epoch) for epoch, risk in enumerate(self.risk_by_epoch, 1)]
        return [(key, value, 0) for key, value in self.metrics.items()] + risks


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
