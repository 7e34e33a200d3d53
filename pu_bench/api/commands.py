"""What `pu-bench run` adds to the calls that a notebook makes."""

from collections.abc import Sequence
from contextlib import chdir
from dataclasses import replace
from functools import partial, update_wrapper
from pathlib import Path

import yaml
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from pu_bench.api.reports import report
from pu_bench.api.sweeps import run_grid
from pu_bench.console import say
from pu_bench.errors import CellsFailedError, InputError
from pu_bench.experiments.config.composer import parse
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request, literal, sets_the_problem
from pu_bench.experiments.running.execution import CRITERION

TUNING_SHARE = 0.2  # of the training rows, held out for Optuna unless split.validation_size says


def run(request: Request, hydra_flags: Sequence[str] = ()) -> None:
    """`hydra_flags` ask Hydra to print something, as --cfg does, and nothing is trained."""
    grid = Grid(request)
    hydra, sweeper = grid.hydra, grid.hydra.runtime.choices["hydra/sweeper"]
    if grid.is_multirun and sweeper not in ("stacked", "basic"):
        if str(hydra.sweeper.get("direction")).endswith("minimize"):
            raise InputError(
                f"a higher {CRITERION} is better: set hydra.sweeper.direction=maximize"
            )
        _require_one_problem(grid)
        if hydra_flags:
            _as_hydra_jobs(grid, hydra_flags)
        else:
            _search(grid)
    elif hydra_flags or (not grid.is_multirun and (hydra.callbacks or hydra.output_subdir)):
        _as_hydra_jobs(grid, hydra_flags)
    elif not hydra.sweeper.get("train", True):
        report(request)
    else:
        _raise_for_failures(list(run_grid(grid)["status"]))


def _require_one_problem(grid: Grid) -> None:
    """A search over the seed or the noise would find the easiest problem, not the best settings."""
    sweeper = grid.hydra.sweeper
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
    job = update_wrapper(partial(_job, grid.request), _job)
    grid.composer.run_hydra(job, [*lines, *flags])


def _job(request: Request, config: DictConfig) -> float | None:
    """One cell that Hydra chose. Returns its `validation/criterion`, which a sweeper optimises."""
    hydra = HydraConfig.get()
    is_trial = hydra.mode == RunMode.MULTIRUN
    lines = [line for line in request.overrides if line.startswith("hydra.searchpath=")]
    lines += [*hydra.overrides.task, "hydra.mode=RUN", f"output_dir={literal(config.output_dir)}"]
    if is_trial and not config.split.validation_size:
        lines.append(f"split.validation_size={TUNING_SHARE}")
    with chdir(hydra.runtime.cwd):  # so that hydra.job.chdir=true moves no path
        grid = Grid(replace(request, overrides=tuple(lines), multirun=False))
        runs = run_grid(grid, Path(hydra.sweep.dir).name if is_trial else None)
    if not is_trial:
        _raise_for_failures(list(runs["status"]))
        return None
    # A trial that failed is a bad one, and the search goes on.
    return float(runs[CRITERION].iloc[0]) if CRITERION in runs else 0.0


def _raise_for_failures(statuses: list[str]) -> None:
    if failed := statuses.count("failed"):
        raise CellsFailedError(f"{failed} of {len(statuses)} cells failed")
