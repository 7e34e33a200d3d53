"""A *view* is a table of ours as MLflow's UI can show it: which runs make up each row."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from pu_bench.report.runs import where
from pu_bench.report.statistics import USUAL_METRICS


@dataclass(frozen=True)
class View:
    """Runs in named groups. A group's means are a row of the table that the view stands for."""

    key: str  # a later view with this key replaces it
    title: str
    groups: dict[str, str]  # the name of each run's group, by `run_id`
    metrics: Sequence[str] = USUAL_METRICS  # by MLflow's names, or a test metric's short one
    against_noise: bool = False  # opens on a line for each group, and not on the table


def groups(runs: pd.DataFrame, keys: Sequence[str]) -> dict[str, str]:
    """Name each finished run's group by its values of `keys`.

    A run fills several rows of a table if its method ignores a key. In MLflow it can be in one
    group only, so that key is left out of the name.

    Examples
    --------
    >>> runs = pd.DataFrame({"method": ["naive", "naive", "upu"], "prior": ["bbe", "known", "bbe"]})
    >>> groups(runs.assign(run_id=["a", "a", "b"], status="finished"), ["method", "prior"])
    {'a': 'naive', 'b': 'upu prior=bbe'}
    """
    finished = where(runs, {"status": "finished"})
    words: dict[str, list[str]] = {}
    for run_id, *values in zip(finished["run_id"], *(finished[key] for key in keys), strict=True):
        own = [_word(key, value) for key, value in zip(keys, values, strict=True)]
        words[run_id] = [word for word in words.get(run_id, own) if word in own]
    return {run_id: " ".join(shared) or "all" for run_id, shared in words.items()}


def _word(key: str, value: object) -> str:
    if key in ("dataset", "method", "series"):
        return str(value)
    return f"{'η' if key == 'noise.rate' else key.removeprefix('method.')}={value}"
