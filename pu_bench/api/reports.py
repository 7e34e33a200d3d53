"""Write an experiment's report from its stored runs."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pu_bench.api.views import save_study_views
from pu_bench.console import say, warn
from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request, sets_the_problem
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest, run_table, swept_keys
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store
from pu_bench.report.studies import STUDIES, write_study
from pu_bench.report.tables import departure


@dataclass(frozen=True)
class Shown:
    """What an experiment's part of the report shows now, so that `report` does not lose it."""

    command: str  # the one that writes it again
    overrides: list[str]
    cells: list[tuple[str, str]]  # each one's key, and its `_position`

    @staticmethod
    def file(grid: Grid) -> Path:
        return grid.controls.folder / "report" / ".shown" / f"{grid.experiment}.json"


def report(request: Request) -> None:
    """With no overrides it rewrites every experiment in the store, and with some the paper's."""
    request = replace(request, multirun=True)
    named = Grid(request).experiment
    if named not in (None, *STUDIES):
        raise InputError(f"experiment={named} has no report; these do: {', '.join(STUDIES)}")
    grid = Grid(request.for_experiment(named or "paper"))
    stores = stores_of(grid)
    runs = latest(run for store in stores for run in store.runs())
    if not runs:
        raise InputError(
            f"the store {stores[0]} has no runs; run pu-bench reproduce, or set output_dir or "
            "tracking.uri"
        )
    grids = [grid]
    if not named and not request.changes:  # overrides suit one experiment, not all
        seen = sorted({run.tags.get("experiment", "") for run in runs.values()} & STUDIES.keys())
        grids = [
            grid if name == "paper" else Grid(request.for_experiment(name)) for name in seen
        ] or grids
    refusals = list(filter(None, [_rewrite(each, runs, stores) for each in grids]))
    if len(refusals) == len(grids):
        raise InputError("; ".join(refusals))
    for refusal in refusals:
        warn(refusal)


def stores_of(grid: Grid) -> list[Store]:
    """Its own store, with every waiting result logged, and then those of `tracking.also`."""
    tracking, folder = grid.controls.tracking, grid.controls.folder
    own, *others = (Store(uri, folder) for uri in (tracking.uri, *tracking.also))
    pending.deliver(own)
    for other in others:
        if not other.exists:
            raise InputError(f"tracking.also: there is no store at {other}")
    return [own, *others]


def _rewrite(grid: Grid, runs: Mapping[str, Run], stores: Sequence[Store]) -> str | None:
    """Returns the reason, if the experiment's report cannot be written."""
    require_fit_for_report(grid)
    cells, shown = grid.cells, None
    stored = {cell.key for cell in cells} & runs.keys()
    if not grid.request.changes and not grid.controls.force:
        shown = _read_shown(grid, runs)
    if shown:
        keys, positions = map(set, zip(*shown.cells, strict=True))
        if (keys & runs.keys()) - stored:
            return (
                f"the report of experiment={grid.experiment} is left as it is, since it shows runs "
                f"with other settings. To write it again: {shown.command}. "
                "force=true writes the default one"
            )
        if stored <= keys and positions <= set(map(_position, cells)):  # nothing is new
            cells = [cell for cell in cells if _position(cell) in positions]
            _write(grid, cells, runs, stores, shown)
            return None
    if not any(cell.key in runs for cell in cells if cell.condition.part == "grid"):
        return (
            f"none of the runs in {stores[0]} has the report's settings "
            f"(experiment={grid.experiment}); give report the overrides that they were run with"
        )
    write_report(grid, cells, runs, stores)
    return None


def _read_shown(grid: Grid, runs: Mapping[str, Run]) -> Shown | None:
    if Shown.file(grid).exists():
        return Shown(**json.loads(Shown.file(grid).read_bytes()))
    if not (grid.controls.folder / "report").exists():
        return None
    # A report that keeps no record of itself may show any run of its experiment.
    keys = {cell.key for cell in grid.cells}
    others = [
        run
        for key, run in runs.items()
        if run.tags.get("experiment") == grid.experiment and key not in keys
    ]
    if not others:
        return None
    hint = f"give report the overrides behind such runs as `{others[-1].tags.get('command')}`"
    return Shown(hint, [], [(run.tags["cell"], "") for run in others])


def _position(cell: Cell) -> str:
    condition = cell.condition
    return " ".join([cell.key, condition.part, *map(str, condition.names.values())])


def write_report(
    grid: Grid,
    cells: Sequence[Cell],
    runs: Mapping[str, Run],
    stores: Sequence[Store],
    cache: Path | None = None,
) -> None:
    request = grid.request
    command = request.command("report", [f"experiment={grid.experiment}", *request.changes])
    if request.objects:
        command = "call pu_bench.sweep again with the same objects"
    if grid.experiment == "leaderboard":
        rivals, their_runs = _imported_rivals(grid, cells, runs, stores)
        cells, runs = [*cells, *rivals], {**their_runs, **runs}
    shown = Shown(command, request.changes, [(cell.key, _position(cell)) for cell in cells])
    _write(grid, cells, runs, stores, shown, cache)


def _imported_rivals(
    grid: Grid, cells: Sequence[Cell], runs: Mapping[str, Run], stores: Sequence[Store]
) -> tuple[list[Cell], Mapping[str, Run]]:
    """Methods that were named and trained here are ranked among all whose runs were imported."""
    request, own = grid.request, {cell.value("method") for cell in cells}
    if not any(line.startswith("method=") for line in request.overrides):
        return [], {}
    if all(runs[cell.key].is_imported for cell in cells if cell.key in runs):
        return [], {}
    imported = latest(run for store in stores for run in store.runs() if run.is_imported)
    if not imported:
        return [], {}
    # The rivals keep their own settings, and meet the same problems with as many trials.
    kept = [
        line
        for line in request.overrides
        if line not in request.changes
        or sets_the_problem(line)
        or line.startswith(("tuning=", "tuning.trials=", "encoder"))
    ]
    objects = {named: value for named, value in request.objects.items() if named[0] == "dataset"}
    board = Grid(replace(request, overrides=tuple(kept), objects=objects))
    return [c for c in board.cells if c.key in imported and c.value("method") not in own], imported


def _write(
    grid: Grid,
    cells: Sequence[Cell],
    runs: Mapping[str, Run],
    stores: Sequence[Store],
    shown: Shown,
    cache: Path | None = None,
) -> None:
    name, folder = str(grid.experiment), grid.controls.folder / "report"
    table = run_table(cells, runs)
    if name == "leaderboard":  # whose page states the cap, even where no override sets it
        table["split.train_rows"] = [cell.value("split.train_rows") for cell in cells]
    curves = {
        run_id: next(filter(None, (store.curve(run_id) for store in stores)), [])
        for run_id in STUDIES[name].runs_with_curves(table)
    }
    table["risk_by_epoch"] = [curves.get(run_id) for run_id in table["run_id"]]
    findings = write_study(name, table, shown.overrides, folder, cache)
    if len(stores) == 1:  # a view can show the runs of one store only
        save_study_views(name, table, stores[0])
    Shown.file(grid).parent.mkdir(exist_ok=True)
    Shown.file(grid).write_text(json.dumps(asdict(shown)), encoding="utf-8")
    for sentence in filter(None, [*findings, departure(shown.overrides).strip()]):
        say(sentence)
    say(f"Report: {folder / 'index.html'}")


def require_fit_for_report(grid: Grid) -> None:
    """A report has no place for further axes, and must not average over them."""
    for key in swept_keys([cell for cell in grid.cells if cell.condition.part == "grid"]):
        if key not in ("dataset", "noise.rate", *STUDIES[str(grid.experiment)].axes):
            raise InputError(
                f"the report takes one value of {key}; sweep it with pu-bench run -m and no experiment"
            )
