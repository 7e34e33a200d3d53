"""Run a sweep, and read runs back."""

import os
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from pu_bench.api import reports
from pu_bench.api.views import save_sweep_view
from pu_bench.console import quietly, say, warn
from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import literal, request_from_grid, top_key
from pu_bench.experiments.running.plan import describe, make_plan
from pu_bench.experiments.running.runner import carry_out
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest, run_table
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store
from pu_bench.report.cache import write_cached
from pu_bench.report.provenance import left_out
from pu_bench.report.sweep import choose_baseline, write_sweep
from pu_bench.secrets import revealed

MOST_NAMED = 10  # runs that are warned of by name; the tables flag them all


def sweep(
    grid: Mapping[str, Any],
    output_dir: str | os.PathLike[str] | None = None,
    *,
    config_dir: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> pd.DataFrame:
    """Train and test every combination of some settings, as `pu-bench run -m` does.

    Each combination is a *cell*. A cell that has been run with the same data and code, from Python
    or from the command line, is read from the MLflow store and not trained again.

    Parameters
    ----------
    grid : dict
        For each config key, one value or a list, range or array of values. The keys are those of
        `pu-bench run --help`, such as "method", "noise.rate" and "workers". A value that is itself
        a list goes inside another. "dataset" also takes `Dataset` objects, "method" unfitted
        scikit-learn estimators, "labeling" and "noise" functions, and a key such as "method.loss" any
        object. "metrics" is one list, of names and functions. A dict names them.
        An estimator is copied, and gets `prior`, `scenario`, `device` and `random_state` where it
        leaves them at their defaults. The keys "trainer.*" and "model" reach one of pu-bench's own
        that has such a parameter.
    output_dir : str or path, default "outputs"
        The folder for the store and for the sweep's tables. If it is given, `MLFLOW_TRACKING_URI`
        is ignored; the key "tracking.uri" names a store elsewhere.
    config_dir : str or path, optional
        A folder of your own YAML files, as for `--config-dir`.
    progress : bool, default True
        Whether to print the plan, the progress and the summary. Warnings are always printed.

    Returns
    -------
    DataFrame
        A row for each cell, with MLflow's params, such as "method" and "seed", and its metrics, such
        as "test/accuracy". A cell that failed has the "status" "failed", an "error" and no metrics.
        "sees_true_labels" and "warnings" are worth a look too. A dry run returns no rows.

    Examples
    --------
    >>> import pu_bench
    >>> from sklearn.naive_bayes import GaussianNB
    >>> grid = {"dataset": "heart", "method": {"bayes": GaussianNB(), "nnpu": "nnpu"}, "seed": range(2)}
    >>> runs = pu_bench.sweep(grid, progress=False)
    >>> runs.groupby("method")["test/roc_auc"].count().to_dict()
    {'bayes': 2, 'nnpu': 2}
    """
    if not isinstance(grid, Mapping):
        raise InputError("grid should be a dict, as in {'dataset': 'heart', 'seed': range(3)}")
    request = request_from_grid(grid)
    if output_dir is not None:
        request = request.plus(f"output_dir={literal(os.fspath(output_dir))}")
    if config_dir is not None:
        request = replace(request, config_dirs=(os.fspath(config_dir),))
    planned = Grid(request)
    # `mlflow.set_tracking_uri` sets this variable, and a notebook may have called it for another store.
    ambient = os.environ.get("MLFLOW_TRACKING_URI")
    names_folder = (output_dir is not None or "output_dir" in grid) and "tracking.uri" not in grid
    if ambient and names_folder and revealed(planned.controls.tracking.uri or "") == ambient:
        planned = Grid(request.plus("tracking.uri=null"))
    with quietly(not progress):
        return run_grid(planned)


def load_runs(
    output_dir: str | os.PathLike[str] | None = None, *, tracking_uri: str | None = None
) -> pd.DataFrame:
    """Every cell in an MLflow store, with its newest run.

    Parameters
    ----------
    output_dir : str or path, default "outputs"
        The folder that the sweeps were given.
    tracking_uri : str, optional
        A `.db` file, a database or a server. By default it is `mlflow.db` in `output_dir`, or
        `MLFLOW_TRACKING_URI` if that is set and `output_dir` is not given.

    Returns
    -------
    DataFrame
        The columns of `sweep`. A run on an older content of its data has the "status" "outdated",
        and no metrics. The store may hold many sweeps, so select the settings that you mean before
        you average.

    Examples
    --------
    >>> import pu_bench
    >>> _ = pu_bench.sweep({"dataset": "heart", "noise.rate": [0, 0.2]}, progress=False)
    >>> sorted(pu_bench.load_runs("outputs")["noise.rate"])
    [0.0, 0.2]
    """
    if output_dir is None:
        output_dir, tracking_uri = "outputs", tracking_uri or os.environ.get("MLFLOW_TRACKING_URI")
    store = Store(tracking_uri, Path(output_dir).expanduser().absolute())
    pending.deliver(store)
    if not (runs := latest(store.runs())):
        raise InputError(f"the store {store} has no runs; give the output_dir of a sweep")
    frame = run_table(runs)
    for name, count in frame["dataset"][frame["status"] == "outdated"].value_counts().items():
        warn(f"{count} runs are on an older content of dataset={name}, and have no metrics here")
    return frame


def run_grid(grid: Grid, sweep_name: str | None = None) -> pd.DataFrame:
    """Plan, train, log and summarise. Every command that trains comes through here."""
    cells, controls = grid.cells, grid.controls
    is_experiment, asked = grid.is_multirun and grid.experiment, reports.asked_by(grid)
    has_report = is_experiment and controls.experiment.report
    choose_baseline(run_table({}, cells), asked.axes, asked.baseline if asked.axes else None)
    if is_experiment:
        reports.study_of(grid)  # these two refuse now what could not be shown later
    _require_settings_to_apply(grid)

    store = Store(controls.tracking.uri, controls.folder)
    plan = make_plan(cells, store, controls.force)
    say(f"MLflow store: {store}")
    say(describe(plan))
    _name_untuned(cells)
    if controls.dry_run:
        for step in plan:
            name = step.cell.name
            say(f"train {name} ({step.reason})" if step.reason else f"reuse {name}")
        return pd.DataFrame(columns=["status"])
    sweep_name = sweep_name or (grid.folder.name if grid.is_multirun else "none")
    runs = carry_out(plan, grid, store, sweep_name)

    if grid.is_multirun:
        table, cache = run_table(runs, cells), controls.folder / ".cache"
        in_full = replace(asked, overrides=_fixed_overrides(grid, asked.axes))
        write = partial(write_sweep, table, in_full)
        summary, conclusion = write_cached(write, [table, in_full], grid.folder, cache / "sweep")
        if not has_report:
            say(summary)
            if n := len(cells) - len({(cell.condition.part, cell.key) for cell in cells}):
                say(f"{n} cells share a run with another, whose method ignores how they differ.")
        if is_experiment:
            reports.Report(grid, runs, [store]).write(cache)
        else:
            lacking = left_out(table[table["status"] == "finished"])  # failures are named below
            for sentence in filter(None, [controls.rank_by and conclusion, *lacking]):
                say(sentence)
        say(f"Sweep: {grid.folder}")
        say(f"Page: {grid.folder / 'index.html'}")
        save_sweep_view(grid, table, asked, store, runs.values())
    else:
        _say_metrics(cells[0], runs[cells[0].key])
    # A reused run may have left at its default a setting that this sweep names.
    named = {c.key: replace(runs[c.key], params=c.params) for c in cells if c.key in runs}
    _name_problems(named.values(), with_warnings=not has_report)
    return run_table(named)


def _fixed_overrides(grid: Grid, axes: Collection[str]) -> tuple[str, ...]:
    """The overrides that hold for all of a sweep's cells, which no column of its tables shows."""
    swept = (*axes, "seed")
    lines = [line for line in grid.request.changes if line.lstrip("+~").split("=")[0] not in swept]
    return (*([f"experiment={grid.experiment}"] if grid.experiment else []), *lines)


def _require_settings_to_apply(grid: Grid) -> None:
    """Refuse an override that reaches no method, and name those that change less than they seem to."""
    conditions = dict.fromkeys(cell.condition for cell in grid.cells)
    for key in grid.overridden:
        passed_by = [c.names["method"] for c in conditions if not c.is_reached_by(key)]
        methods = ", ".join(dict.fromkeys(passed_by))
        if key == "labeling.bias" and passed_by:
            if len(passed_by) == len(conditions):
                raise InputError(
                    "labeling.bias is the strength of labeling=obvious, which is not chosen"
                )
            continue
        if passed_by and len(passed_by) == len(conditions):
            raise InputError(
                f"{key} does not reach {methods}, so it would change nothing. Leave it out, or set "
                "a parameter of the method's own as +method.name=value"
            )
        if passed_by:
            warn(f"{key} does not reach {methods}, and changes only the other methods")
        elif _changes_nothing(key, grid.cells):
            warn(f"{key} changes nothing, since no method here uses it")


def _changes_nothing(key: str, cells: Sequence[Cell]) -> bool:
    """Whether no method uses a key: none takes a prior, or each of its values gives the same cells."""
    if top_key(key) == "prior":
        return not any(cell.condition.method.takes_prior for cell in cells)
    if top_key(key) not in ("method", "tuning"):
        return False
    values = {(repr(cell.value(key)), cell.key) for cell in cells}
    swept, distinct = ({pair[side] for pair in values} for side in (0, 1))
    return len(swept) > 1 and len(values) == len(swept) * len(distinct)


def _name_untuned(cells: Sequence[Cell]) -> None:
    """Warn of each user's method that declares no search, and so would meet tuned rivals."""
    tuned = {c.condition for c in cells if c.config.tuning.by and c.config.tuning.trials > 1}
    for name in sorted(
        {
            c.names["method"]
            for c in tuned
            if not (c.trials or c.method.is_ours or not c.has_own_method)
        }
    ):
        warn(f"{name} is not tuned, for it has no search space; give it _search_ or tuning.space")


def _say_metrics(cell: Cell, run: Run) -> None:
    say(cell.name)
    for key, value in sorted(run.metrics.items()):
        if key.startswith(("test/", "prior/", "noise/", "validation/", "tuning/")):
            say(f"  {key:<26}{value:.4f}")
    if "tuned" in run.tags:
        say(f"Tuning chose {run.tags['tuned'] or 'the settings that the method had'}")


def _name_problems(runs: Collection[Run], with_warnings: bool) -> None:
    flagged = [run for run in runs if with_warnings and "diagnosis" in run.tags]
    for run in flagged[:MOST_NAMED]:
        warn(f"{run.name} {run.tags['diagnosis']}")
    if len(flagged) > MOST_NAMED:
        warn(f"{len(flagged) - MOST_NAMED} more runs have such faults, which the summary counts")
    for reason in {run.tags["model_not_saved"] for run in runs if "model_not_saved" in run.tags}:
        warn(f"a model cannot be saved: {reason}")
    for run in runs:
        if run.status == "FAILED":
            print(f"failed: {run.name}: {run.tags['error']}", file=sys.stderr)
