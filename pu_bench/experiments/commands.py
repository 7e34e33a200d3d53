"""What `run`, `run -m`, `reproduce` and `report` do, once Hydra has read the command line."""

import sys
from collections.abc import Sequence
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig

from pu_bench.errors import CellsFailedError, InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid, make_cell, resolve
from pu_bench.experiments.console import say
from pu_bench.experiments.running.launchers import by_launcher, has_launcher
from pu_bench.experiments.running.runner import make_plan, run_cells
from pu_bench.experiments.running.tasks import in_this_process
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest, run_table, swept_keys
from pu_bench.experiments.store.runs import PLACES, Run
from pu_bench.experiments.store.tracking import Store
from pu_bench.metrics import one_class_message
from pu_bench.report.studies import STUDIES, write_study
from pu_bench.report.sweep import choose_baseline, write_sweep
from pu_bench.report.tables import departure

TUNING_SHARE = 0.2  # of the training rows, held out for Optuna unless split.validation_size says
MOST_NAMED = 10  # one-class runs named in the terminal; the tables flag them all
# The experiments that have a report, and the axes that it shows beside data set and noise rate.
REPORTED = {name: study.axes for name, study in STUDIES.items()}


def single(config: DictConfig) -> float | None:
    """One cell. Returns its `validation/pu_auc`, which is what Optuna's sweeper optimises."""
    hydra = HydraConfig.get()
    values, lines = resolve(config), list(hydra.overrides.task)
    if tuning := hydra.mode == RunMode.MULTIRUN and "optuna" in hydra.sweeper._target_:
        if str(hydra.sweeper.direction).endswith("minimize"):
            raise InputError(
                "a higher validation/pu_auc is better: set hydra.sweeper.direction=maximize"
            )
        if not values["split"]["validation_size"]:
            values["split"]["validation_size"] = TUNING_SHARE
            lines.append(f"split.validation_size={TUNING_SHARE}")
    with chdir(hydra.runtime.cwd):  # relative paths mean the same under hydra.job.chdir=true
        overrides = OverridesParser.create().parse_overrides(lines)
        cell = make_cell(values, hydra.runtime.choices, overrides)
        if cell.config.dry_run:
            _dry_run([cell])
            return None
        sweep = Path(hydra.sweep.dir).name if hydra.mode == RunMode.MULTIRUN else "none"
        runs = run_cells([cell], _store(cell), {"sweep": sweep}, _flags(hydra), in_this_process)
    say(cell.name)
    for key, value in sorted(runs[cell.key].metrics.items()):
        if key.startswith(("test/", "prior/", "noise/", "validation/")):
            say(f"  {key:<26}{value:.4f}")
    _warn_of_one_class([cell], runs)
    if tuning and runs[cell.key].status == "FAILED":  # a bad trial, and the search goes on
        say(f"  failed: {runs[cell.key].tags['error']}")
        return 0.0
    _raise_for_failures([cell], runs)
    return runs[cell.key].metrics.get("validation/pu_auc")


def sweep(context: HydraContext, config: DictConfig, arguments: list[str]) -> None:
    hydra = config.hydra
    cells = Grid(context.config_loader, hydra.job.config_name).cells(arguments)
    experiment = hydra.runtime.choices.experiment
    axes = swept_keys(cells)
    baseline = choose_baseline(run_table(cells, {}), axes, cells[0].config.baseline)
    if experiment in REPORTED:
        _require_one_setting(experiment, cells)
    if cells[0].config.dry_run:
        return _dry_run(cells)
    folder = Path(hydra.sweep.dir).expanduser().absolute()
    store = _store(cells[0])
    tags = {"sweep": folder.name, "experiment": experiment or "none"}
    executor = partial(by_launcher, context, config) if has_launcher(config) else None
    runs = run_cells(cells, store, tags, _flags(hydra), executor)
    table = run_table(cells, runs)
    summary = write_sweep(table, axes, baseline, folder)
    if experiment in REPORTED:
        _write_report(experiment, cells[0], table, [store], arguments)
    else:
        _warn_of_one_class(cells, runs)
        say(summary.text())
        if shared := len(table.drop_duplicates([*axes, "seed"])) - table["cell"].nunique():
            say(f"{shared} cells share a run with another, whose method ignores how they differ.")
    say(f"Sweep: {folder}")
    _raise_for_failures(cells, runs)


def _dry_run(cells: Sequence[Cell]) -> None:
    plan = make_plan(cells, _store(cells[0]))
    lines = [
        f"train {cell.name} ({reason})"
        if (reason := plan.reasons[cell.key])
        else f"reuse {cell.name}"
        for cell in plan.cells
    ]
    print("\n".join(lines))


def report(context: HydraContext, config: DictConfig, arguments: list[str]) -> None:
    grid, named = (
        Grid(context.config_loader, config.hydra.job.config_name),
        config.hydra.runtime.choices.experiment,
    )
    if named not in (None, *REPORTED):
        raise InputError(f"experiment={named} has no report; these do: {', '.join(REPORTED)}")
    cells = grid.cells([f"experiment={named or 'paper'}", *arguments])
    store = _store(cells[0])
    pending.deliver(store.pending, store)
    stores = [store, *(Store(uri, cells[0].config.folder) for uri in cells[0].config.tracking.also)]
    for other in stores[1:]:
        if other.file and not other.file.exists():
            raise InputError(f"tracking.also: there is no store at {other}")
    stored = sorted((run for each in stores for run in each.runs()), key=lambda run: run.ended)
    if not stored:
        raise InputError(
            f"the store {store} has no runs; run pu-bench reproduce, or set output_dir or tracking.uri"
        )
    wanted = {named or "paper": cells}
    if not named and not _changes(arguments):  # overrides suit one experiment, not all
        seen = sorted({run.tags.get("experiment", "") for run in stored} & REPORTED.keys())
        wanted = {
            name: wanted.get(name) or grid.cells([f"experiment={name}", *arguments])
            for name in seen or wanted
        }
    runs = latest(stored)
    found = {
        name: cells
        for name, cells in wanted.items()
        if any(cell.key in runs for cell in cells if cell.part == "grid")
    }
    if not found:
        raise InputError(
            f"none of the runs in {store} has the report's settings; "
            "give report the overrides that they were run with"
        )
    for name, cells in found.items():
        _require_one_setting(name, cells)
        _write_report(name, cells[0], run_table(cells, runs), stores, arguments)


def _changes(arguments: list[str]) -> list[str]:
    return [line for line in arguments if not line.lstrip("+~").startswith((*PLACES, "hydra"))]


def _write_report(
    experiment: str, cell: Cell, table: pd.DataFrame, stores: Sequence[Store], arguments: list[str]
) -> None:
    folder = cell.config.folder / "report"
    curves = {
        run_id: next(filter(None, (store.risk_by_epoch(run_id) for store in stores)), [])
        for run_id in STUDIES[experiment].runs_with_curves(table)
    }
    table = table.assign(risk_by_epoch=[curves.get(run_id) for run_id in table["run_id"]])
    findings = write_study(experiment, table, _changes(arguments), folder)
    for sentence in filter(None, [*findings, departure(_changes(arguments)).strip()]):
        say(sentence)
    say(f"Report: {folder / 'index.html'}")


def _require_one_setting(experiment: str, cells: Sequence[Cell]) -> None:
    """A report has no place for further axes, and must not average over them."""
    for key in swept_keys([cell for cell in cells if cell.part == "grid"]):
        if key not in ("dataset", "noise.rate", *REPORTED[experiment]):
            raise InputError(
                f"the report takes one value of {key}; sweep it with pu-bench run -m and no experiment"
            )


def _store(cell: Cell) -> Store:
    return Store(cell.config.tracking.uri, cell.config.folder)


def _flags(hydra: Any) -> list[str]:
    sources = hydra.runtime.config_sources
    return [
        f"--config-dir={source.path}" for source in sources if source.provider == "command-line"
    ]


def _warn_of_one_class(cells: Sequence[Cell], runs: dict[str, Run]) -> None:
    flagged = {c.name: runs[c.key] for c in cells if runs[c.key].tags.get("one_class") == "true"}
    for name, run in list(flagged.items())[:MOST_NAMED]:
        share, prior = run.metrics["test/predicted_positive"], run.metrics.get("prior/used")
        print(f"warning: {name} {one_class_message(share, prior)}", file=sys.stderr)
    if len(flagged) > MOST_NAMED:
        print(f"warning: so do {len(flagged) - MOST_NAMED} more runs", file=sys.stderr)


def _raise_for_failures(cells: Sequence[Cell], runs: dict[str, Run]) -> None:
    failed = {cell.key: cell for cell in cells if runs[cell.key].status == "FAILED"}
    for key, cell in failed.items():
        print(f"failed: {cell.name}: {runs[key].tags['error']}", file=sys.stderr)
    if failed:
        raise CellsFailedError(f"{len(failed)} of {len({cell.key for cell in cells})} cells failed")
