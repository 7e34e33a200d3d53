"""Choose the run that stands for each cell, and lay runs out as DataFrames."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.request import RUN_CONTROLS
from pu_bench.experiments.store.runs import Run

COLUMNS = ("dataset", "method", "noise", "noise.rate", "prior", "seed")
PROVENANCE = ("code", "modules", "data", "commit", "device", "versions", "command", "imported")
TAGS = ("error", "warnings", *PROVENANCE, "tuned")


def latest(runs: Iterable[Run]) -> dict[str, Run]:
    """The run that stands for each cell key.

    It is the newest of those trained here, or else the newest imported one: another machine's clock
    may be wrong. A failure never displaces a success of the same code on the same data, and an
    imported failure displaces no success.
    """
    chosen: dict[str, Run] = {}
    for run in sorted(runs, key=_precedence):
        held = chosen.get(run.tags["cell"])
        if held and held.status == "FINISHED" and run.status == "FAILED":
            is_repeat = all(held.tags[tag] == run.tags[tag] for tag in ("code", "data"))
            if is_repeat or run.is_imported:
                continue
        chosen[run.tags["cell"]] = run
    return chosen


def _precedence(run: Run) -> tuple[bool, int]:
    return not run.is_imported, run.ended


def outdated(runs: Iterable[Run]) -> set[str]:
    """The cell keys of the runs whose data set has other content in a newer one of `runs`."""
    newest: dict[tuple[Any, ...], str] = {}
    keys = set()
    for run in sorted(runs, key=_precedence, reverse=True):
        dataset = sorted(item for item in run.params.items() if item[0].split(".")[0] == "dataset")
        dataset = [item for item in dataset if item[1] != "None"]  # a key that is unset or absent
        contents = {(*dataset, run.params.get("seed")): run.tags["data"]}
        if "source" in run.tags:
            contents[*dataset, "any seed"] = run.tags["source"]
        if any(newest.get(key, content) != content for key, content in contents.items()):
            keys.add(run.tags["cell"])
        else:
            newest |= contents
    return keys


def swept_keys(cells: Sequence[Cell]) -> list[str]:
    """The overridden keys, bar the seed, in which the cells differ."""
    conditions = dict.fromkeys(cell.condition for cell in cells)
    return [key for key in _overridden(cells) if len({repr(c.value(key)) for c in conditions}) > 1]


def _overridden(cells: Sequence[Cell]) -> list[str]:
    keys = dict.fromkeys(key for cell in cells for key in cell.condition.overrides)
    return [key for key in keys if key.split(".")[0] not in RUN_CONTROLS]


def run_table(cells: Sequence[Cell], runs: Mapping[str, Run]) -> pd.DataFrame:
    """What reports read: a row for each cell, whether or not it has a run."""
    # The device that a run had is among its tags, whichever was asked for.
    keys = [key for key in dict.fromkeys([*COLUMNS, *_overridden(cells)]) if key not in TAGS]
    columns = {key: _kept_apart([cell.value(key) for cell in cells]) for key in keys}
    stale = outdated(runs[key] for key in {cell.key for cell in cells} if key in runs)
    rows = [
        {"part": c.condition.part, "cell": c.key, "sees_true_labels": c.condition.sees_true_labels}
        | {"is_network": c.condition.method.is_network}
        | _outcome(runs.get(c.key), stale)
        for c in cells
    ]
    return pd.concat([pd.DataFrame(columns), pd.DataFrame(rows)], axis=1)


def runs_frame(runs: Collection[Run]) -> pd.DataFrame:
    """What `sweep` and `load_runs` return: a row for each run, with its params and its metrics."""
    keys = dict.fromkeys([*COLUMNS, *sorted({key for run in runs for key in run.params})])
    params = {key: _typed([run.params.get(key) for run in runs], key) for key in keys}
    stale = outdated(runs)
    rows = [
        {"cell": run.tags["cell"], "sees_true_labels": run.tags.get("sees_true_labels") == "true"}
        | _outcome(run, stale)
        for run in runs
    ]
    outcomes = pd.DataFrame(rows).drop(columns="modules")
    metrics = sorted(name for name in outcomes if "/" in name)
    return pd.concat(
        [pd.DataFrame(params), outcomes[metrics], outcomes.drop(columns=metrics)], axis=1
    )


def _outcome(run: Run | None, stale: Collection[str]) -> dict[str, Any]:
    """The status is finished, failed, outdated or missing. Only the first has metrics."""
    if run is None:
        return {"status": "missing", "run_id": ""} | dict.fromkeys(TAGS, "")
    status = "outdated" if run.tags["cell"] in stale else run.status.lower()
    tags = {tag: run.tags.get(tag, "") for tag in TAGS}
    return (
        {"status": status, "run_id": run.run_id}
        | tags
        | (run.metrics if status == "finished" else {})
    )


def _kept_apart(values: list[Any]) -> list[Any]:
    """As text where pandas would take two for one: 1 feature is not 1.0 of the features."""
    spellings = {repr(value) for value in values}
    if len(set(values)) == len(spellings) == len({str(value) for value in values}):
        return values
    return list(
        map(str if len({str(value) for value in values}) == len(spellings) else repr, values)
    )


def _typed(texts: list[str | None], key: str) -> pd.Series:
    """MLflow holds params as text. A column of numbers, or of True and False, is read back."""
    column = pd.Series([None if text == "None" else text for text in texts], dtype=object)
    if set(column.dropna()) <= {"True", "False"} and column.notna().any():
        return column.map({"True": True, "False": False})
    numbers = pd.to_numeric(column, errors="coerce")
    is_name = key in ("dataset", "method", "model")
    return numbers if numbers.nunique() == column.nunique() and not is_name else pd.Series(texts)
