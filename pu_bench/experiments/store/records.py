"""Choose the run that stands for each cell, and lay runs out as DataFrames."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import pandas as pd

from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.store.runs import Run

COLUMNS = ("dataset", "method", "labeling", "noise", "noise.rate", "prior", "seed")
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
    return list(dict.fromkeys(key for cell in cells for key in cell.condition.overrides))


def run_table(
    runs: Mapping[str, Run], cells: Sequence[Cell] | None = None, metrics_now: str = ""
) -> pd.DataFrame:
    """Runs, which are given by their cell keys, as a DataFrame of settings, tags and metrics.

    With `cells` there is a row for each of those, whether or not it has a run: reports read that.
    Without, there is a row for each run, with all its params: `sweep` and `load_runs` return that.
    `metrics_now` is the tag `metrics` that a run would get now.
    """
    settings = pd.DataFrame(_params(runs) if cells is None else _settings(cells))
    keys = settings["cell"].tolist()
    stale = outdated(runs[key] for key in dict.fromkeys(keys) if key in runs)
    versions = _metric_versions(sorted((runs[k] for k in keys if k in runs), key=_precedence))
    versions |= _versions_in(metrics_now)
    asked = [()] * len(keys) if cells is None else [cell.condition.metrics for cell in cells]
    outcomes = pd.DataFrame(
        _with_metrics_as_they_are(_outcome(runs.get(key), stale), runs.get(key), versions, names)
        for key, names in zip(keys, asked, strict=True)
    )
    table = pd.concat([settings, outcomes], axis=1)
    return table.drop(columns="modules") if cells is None else table  # it is too long to read


def _settings(cells: Sequence[Cell]) -> dict[str, Any]:
    """The columns that say what each cell was asked to be."""
    # The device that a run had is among its tags, whichever was asked for.
    keys = [key for key in (*COLUMNS, *_overridden(cells)) if key not in TAGS]
    return {key: _kept_apart([cell.value(key) for cell in cells]) for key in keys} | {
        "part": [cell.condition.part for cell in cells],
        "cell": [cell.key for cell in cells],
        "sees_true_labels": [cell.condition.sees_true_labels for cell in cells],
        "is_own": [cell.condition.has_own_method for cell in cells],
        "criterion": [cell.condition.criterion or "" for cell in cells],
        "is_network": [cell.condition.method.is_network for cell in cells],
    }


def _params(runs: Mapping[str, Run]) -> dict[str, Any]:
    """The columns that say what each run was logged as."""
    keys = (*COLUMNS, *sorted({key for run in runs.values() for key in run.params}))
    return {key: _typed([run.params.get(key) for run in runs.values()], key) for key in keys} | {
        "cell": list(runs),
        "sees_true_labels": [run.tags.get("sees_true_labels") == "true" for run in runs.values()],
    }


def _outcome(run: Run | None, stale: Collection[str]) -> dict[str, Any]:
    """A run's status (finished, failed, outdated or missing), its tags, and metrics if finished."""
    if run is None:
        return {"status": "missing", "run_id": ""} | dict.fromkeys(TAGS, "")
    status = "outdated" if run.tags["cell"] in stale else run.status.lower()
    row = {"status": status, "run_id": run.run_id} | {tag: run.tags.get(tag, "") for tag in TAGS}
    return row | run.metrics if status == "finished" else row


def _versions_in(tag: str) -> dict[str, str]:
    return dict(entry.partition(":")[::2] for entry in tag.split())


def _metric_versions(runs: Iterable[Run]) -> dict[str, str]:
    """Each metric's hash in the last of the runs that has it."""
    return _versions_in(" ".join(run.tags.get("metrics", "") for run in runs))


def _with_metrics_as_they_are(
    row: dict[str, Any], run: Run | None, versions: Mapping[str, str], asked: Collection[str]
) -> dict[str, Any]:
    """A row without the values that another version of a metric gave. If it needs one, it is outdated."""
    if run is None or row["status"] != "finished":
        return row
    edited = [name for name, code in _metric_versions([run]).items() if code != versions[name]]
    if needed := [name for name in edited if name in asked]:
        return _outcome(run, [run.tags["cell"]]) | {"edited_metric": needed[0]}
    if lacking := [name for name in asked if f"test/{name}" not in row]:
        row = row | {"lacks": ", ".join(lacking)}
    return {
        key: value
        for key, value in row.items()
        if key.removeprefix("test/") not in edited or "/" not in key
    }


def _kept_apart(values: list[Any]) -> list[Any]:
    """The values, as text if pandas would take two for one: 1 feature is not 1.0 of the features."""
    texts, spellings = list(map(str, values)), list(map(repr, values))
    if len(set(texts)) < len(set(spellings)):
        return spellings
    return values if len(set(values)) == len(set(texts)) else texts


def _typed(texts: list[str | None], key: str) -> pd.Series:
    """Read back a column of numbers, or of True and False, from the text that MLflow holds."""
    column = pd.Series([None if text == "None" else text for text in texts], dtype=object)
    if set(column.dropna()) <= {"True", "False"} and column.notna().any():
        return column.map({"True": True, "False": False})
    numbers = pd.to_numeric(column, errors="coerce")
    is_name = key in ("dataset", "method", "model")
    return numbers if numbers.nunique() == column.nunique() and not is_name else pd.Series(texts)
