"""What `pu-bench run` adds to the calls that a notebook makes."""

import io
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

import pandas as pd
import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from pu_bench.api.sweeps import run_grid
from pu_bench.console import say
from pu_bench.errors import CellsFailedError, InputError
from pu_bench.experiments.config.composer import parse
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request, literal, sets_the_problem
from pu_bench.experiments.running.execution import CRITERION
from pu_bench.secrets import concealed

TUNING_SHARE = 0.2  # of the training rows, held out for Optuna unless split.validation_size says


def run(request: Request, hydra_flags: Sequence[str] = ()) -> None:
    """Train the request's cells, unless `hydra_flags`, such as --cfg, ask Hydra to print something."""
    grid = Grid(request)
    hydra, sweeper = grid.hydra, grid.hydra.runtime.choices["hydra/sweeper"]
    writes_for_hydra = hydra.callbacks or hydra.output_subdir
    if hydra_flags:
        _print_config(grid, hydra_flags)
    elif writes_for_hydra and not grid.is_multirun:
        _as_hydra_jobs(grid, [])
    elif grid.is_multirun and sweeper not in ("stacked", "basic"):
        _check_search(grid)
        _search(grid)
    else:
        _raise_for_failures(run_grid(grid))


def _print_config(grid: Grid, flags: Sequence[str]) -> None:
    """Hydra resolves the config for itself, so what it prints is read over for secrets."""
    with suppress(InputError):  # a config that is at fault is the one most worth printing
        grid.controls  # noqa: B018 (resolving it finds its secrets)
    try:
        with redirect_stdout(printed := io.StringIO()):
            _as_hydra_jobs(grid, flags)
    finally:  # Hydra exits after some flags
        print(concealed(printed.getvalue()), end="")


def _check_search(grid: Grid) -> None:
    """Refuse a search that minimises, or that would find the easiest problem and not the best settings."""
    sweeper = grid.hydra.sweeper
    if sweeper.get("storage") and version("optuna").startswith("2."):
        raise InputError(
            f"hydra.sweeper.storage: Optuna {version('optuna')} cannot use a database with the "
            "SQLAlchemy that MLflow needs. Leave it out; each trial is kept in MLflow's store"
        )
    if str(sweeper.get("direction")).endswith("minimize"):
        raise InputError(f"a higher {CRITERION} is better: set hydra.sweeper.direction=maximize")
    lines = [f"{key}={values}" for key, values in (sweeper.get("params") or {}).items()]
    overrides = {o.key_or_group: o for o in (*parse(lines), *grid.composer.overrides)}
    searched = [key for key, override in overrides.items() if override.is_sweep_override()]
    for key in (*searched, *(sweeper.get("search_space") or ())):
        if sets_the_problem(key):
            raise InputError(
                f"a sweeper would choose the {key} that scores best, which tunes nothing; "
                "give it one value, and search once for each"
            )


def _search(grid: Grid) -> None:
    """Let another sweeper choose the cells, and print the best one that Optuna found."""
    fixed = [str(o.input_line) for o in grid.composer.overrides if not o.is_sweep_override()]
    folder = Grid(replace(grid.request, overrides=(*fixed, "hydra.sweeper.params=null"))).folder
    _as_hydra_jobs(grid, [f"hydra.sweep.dir={literal(folder)}", "--multirun"])
    if (file := folder / "optimization_results.yaml").exists():
        found = yaml.safe_load(file.read_bytes())
        best = " ".join(f"{key}={value}" for key, value in found["best_params"].items())
        say(f"Optuna chose {best}, whose {CRITERION} is {found['best_value']:.4f}")


def _as_hydra_jobs(grid: Grid, flags: Sequence[str]) -> None:
    lines = [str(override.input_line) for override in grid.composer.overrides]
    grid.composer.run_hydra(partial(_job, grid.request), [*lines, *flags])


def _job(request: Request, config: DictConfig) -> float | None:
    """One cell that Hydra chose. Returns its `validation/criterion`, which a sweeper optimises."""
    hydra = HydraConfig.get()
    is_trial = hydra.mode == RunMode.MULTIRUN
    lines = [*request.search_path, *hydra.overrides.task, "hydra.mode=RUN"]
    lines.append(f"output_dir={literal(config.output_dir)}")
    if is_trial and not config.split.validation_size:
        lines.append(f"split.validation_size={TUNING_SHARE}")
    grid = Grid(replace(request, overrides=tuple(lines), multirun=False))
    if is_trial and grid.controls.tuning.metric and not grid.cells[0].condition.criterion:
        raise InputError(
            f"a sweeper sees no true labels, and cannot estimate {grid.controls.tuning.metric}"
        )
    runs = run_grid(grid, Path(hydra.sweep.dir).name if is_trial else None)
    if not is_trial:
        _raise_for_failures(runs)
        return None
    # A trial that failed is a bad one, and the search goes on.
    return float(runs[CRITERION].iloc[0]) if CRITERION in runs else 0.0


def _raise_for_failures(runs: pd.DataFrame) -> None:
    if failed := (runs["status"] == "failed").sum():
        raise CellsFailedError(f"{failed} of {len(runs)} cells failed")
