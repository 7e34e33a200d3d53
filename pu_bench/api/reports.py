"""Write an experiment's report from its stored runs."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import pandas as pd

from pu_bench.api.views import save_study_views
from pu_bench.console import say, warn
from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request, literal, sets_the_problem, top_key
from pu_bench.experiments.running.fingerprints import CodeHasher
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest, run_table, swept_keys
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store
from pu_bench.metrics import ALWAYS
from pu_bench.report.study import Asked, Study
from pu_bench.report.sweep import choose_baseline
from pu_bench.report.tables import departure
from pu_bench.report.writing import find_study, write_study

USUAL_CRITERION = "tuning.metric=null"


@dataclass(frozen=True)
class Shown:
    """What an experiment's part of the report shows now, so that `report` does not lose it."""

    command: str  # the one that writes it again
    overrides: list[str]
    cells: list[tuple[str, str]]  # each one's key, and its `_position`


def report(request: Request) -> None:
    """Rewrite one experiment's report, by default the paper's. With no overrides, rewrite all."""
    request = replace(request, multirun=True)
    named = Grid(request).experiment
    grid = Grid(request.for_experiment(named or "paper"))
    stores = stores_of(Grid(grid.request.plus(USUAL_CRITERION)))
    runs = latest(run for store in stores for run in store.runs())
    if not runs:
        raise InputError(
            f"the store {stores[0]} has no runs; run pu-bench reproduce, or set output_dir or "
            "tracking.uri"
        )
    grids = [grid]
    if not named and not request.changes:  # overrides suit one experiment, not all
        tags = {run.tags.get("experiment", "") for run in runs.values()}
        seen = sorted(tags.intersection(grid.composer.options("experiment")))
        if not seen and (theirs := ", ".join(sorted(tags - {"", "none"}))):
            raise InputError(
                f"the runs in {stores[0]} are of experiment={theirs}, which is not shipped. Give "
                "--config-dir the folder that has its file, or read them with pu_bench.load_runs"
            )
        grids = [Grid(request.for_experiment(name)) for name in seen] or grids
    refusals = [
        reason
        for each in grids
        if (reason := Report(_as_tuned(each, runs), runs, stores).rewrite())
    ]
    if len(refusals) == len(grids):
        raise InputError("; ".join(refusals))
    for refusal in refusals:
        warn(refusal)


def _as_tuned(grid: Grid, runs: Mapping[str, Run]) -> Grid:
    """The grid, or if no run was tuned by its `rank_by`, the one that was tuned as the experiment says."""
    if "rank_by" not in grid.overridden or "tuning.metric" in grid.overridden:
        return grid
    with suppress(InputError):  # tuning cannot estimate that metric
        if any(cell.key in runs for cell in grid.cells if cell.condition.criterion):
            return grid
    overrides = tuple(line for line in grid.request.overrides if top_key(line) != "rank_by")
    own = Grid(replace(grid.request, overrides=overrides)).controls.tuning.metric
    usual = Grid(grid.request.plus(f"tuning.metric={literal(own)}"))
    return usual if any(cell.condition.trials for cell in usual.cells) else grid


def asked_by(grid: Grid, name: str = "") -> Asked:
    """What the grid's reports are to show."""
    condition = grid.cells[0].condition
    metrics = {key: each.metric for key, each in condition.metrics.items()}
    axes, baseline = tuple(swept_keys(grid.cells)), grid.controls.baseline
    chief = metrics[condition.rank_by] if condition.rank_by else Asked.rank_by
    return Asked(name, axes, tuple(metrics.values()), chief, baseline)


def study_of(grid: Grid) -> Study:
    """The experiment's study. It is refused for an axis that it would have to average over."""
    study = find_study(grid.controls.experiment.report)
    for key in swept_keys([cell for cell in grid.cells if cell.condition.part == "grid"]):
        if study.axes is not None and key not in ("dataset", "labeling", "noise.rate", *study.axes):
            raise InputError(
                f"the report takes one value of {key}; sweep it with pu-bench run -m and no experiment"
            )
    return study


def stores_of(grid: Grid) -> list[Store]:
    """The grid's own store, with every waiting result logged, and then those of `tracking.also`."""
    tracking, folder = grid.controls.tracking, grid.controls.folder
    own, *others = (Store(uri, folder) for uri in (tracking.uri, *tracking.also))
    pending.deliver(own)
    for other in others:
        if not other.exists:
            raise InputError(f"tracking.also: there is no store at {other}")
    return [own, *others]


class Report:
    """One experiment's part of the report, from the runs of some stores."""

    def __init__(self, grid: Grid, runs: Mapping[str, Run], stores: Sequence[Store]) -> None:
        self.grid, self.runs, self.stores = grid, runs, stores
        self.name, self.folder = str(grid.experiment), grid.controls.folder / "report"
        self._shown_file = self.folder / ".shown" / f"{self.name}.json"
        self.study, self.asked = study_of(grid), asked_by(grid, self.name.replace("/", "_"))

    def rewrite(self) -> str | None:
        """Write it again, or return the reason why it is left as it is."""
        grid, runs = self.grid, self.runs
        stored = {cell.key for cell in grid.cells} & runs.keys()
        if self._shown_file.exists() and not (grid.request.changes or grid.controls.force):
            shown = Shown(**json.loads(self._shown_file.read_bytes()))
            keys, positions = map(set, zip(*shown.cells, strict=True))
            if (keys & runs.keys()) - stored:
                return (
                    f"the report of experiment={self.name} is left as it is, since it shows runs "
                    f"with other settings. To write it again: {shown.command}. "
                    "force=true writes the default one"
                )
            if stored <= keys and positions <= set(map(_position, grid.cells)):  # nothing is new
                self._show([cell for cell in grid.cells if _position(cell) in positions], shown)
                return None
        if not any(cell.key in runs for cell in grid.cells if cell.condition.part == "grid"):
            return (
                f"none of the runs in {self.stores[0]} has the report's settings "
                f"(experiment={self.name}); give report the overrides that they were run with"
            )
        chief = self.asked.rank_by.name
        if chief not in ALWAYS and not any(f"test/{chief}" in runs[key].metrics for key in stored):
            return f"no run has {chief}; give pu-bench run the same rank_by first"
        self.write()
        return None

    def write(self, cache: Path | None = None) -> None:
        """Write it for the grid's cells, in place of whatever it showed."""
        request, cells = self.grid.request, self.grid.cells
        command = request.command("report", [f"experiment={self.name}", *request.changes])
        if request.objects:
            command = "call pu_bench.sweep again with the same objects"
        if self.study.takes_rivals:
            cells = cells + self._take_in_rivals()
        shown = Shown(command, request.changes, [(cell.key, _position(cell)) for cell in cells])
        self._show(cells, shown, cache)

    def _take_in_rivals(self) -> list[Cell]:
        """Add the imported runs that methods named and trained here are ranked among, as cells."""
        request, cells = self.grid.request, self.grid.cells
        if not any(line.startswith("method=") for line in request.overrides):
            return []
        if all(self.runs[cell.key].is_imported for cell in cells if cell.key in self.runs):
            return []
        imported = latest(run for store in self.stores for run in store.runs() if run.is_imported)
        if not imported:
            return []
        self.runs = {**imported, **self.runs}
        # The rivals keep their own settings, and meet the same problems with as many trials.
        kept = [
            line
            for line in request.overrides
            if line not in request.changes
            or sets_the_problem(line)
            or line.startswith(("tuning=", "tuning.trials=", "encoder"))
        ]
        data = {named: value for named, value in request.objects.items() if named[0] == "dataset"}
        board = Grid(replace(request, overrides=tuple(kept), objects=data))
        own = {cell.value("method") for cell in cells}
        return [c for c in board.cells if c.key in imported and c.value("method") not in own]

    def _show(self, cells: Sequence[Cell], shown: Shown, cache: Path | None = None) -> None:
        """Write the page, the views and the record `shown`, and print the findings."""
        metrics_now = CodeHasher().metrics_tag(self.grid.cells[0].condition)
        table, study = run_table(self.runs, cells, metrics_now), self.study
        axes = [axis for axis in ("method", *self.asked.axes) if axis in table]
        choose_baseline(table, axes, self.asked.baseline)  # which refuses one that is not there
        if study.takes_rivals:  # whose page states these, even where no override sets them
            for key in ("split.train_rows", "tuning"):
                table[key] = [cell.value(key) for cell in cells]
        curves = {
            run_id: next(filter(None, (store.curve(run_id) for store in self.stores)), [])
            for _, part in self._pages(table)
            for run_id in study.runs_with_curves(part)
        }
        table["risk_by_epoch"] = [curves.get(run_id) for run_id in table["run_id"]]
        for line, part in (pages := self._pages(table)):
            folder = self.folder / line
            overrides = [o for o in shown.overrides if not (line and o.startswith("labeling="))]
            overrides += [line] if line else []
            findings = write_study(
                study, part, self.asked, overrides, folder, None if line else cache
            )
            for sentence in filter(None, [*findings, departure(overrides).strip()]):
                say(sentence)
            say(f"Report: {folder / 'index.html'}")
        if len(self.stores) == len(pages) == 1:  # a view can show the runs of one store only
            save_study_views(study, table, self.asked, self.stores[0], self.runs.values())
        self._shown_file.parent.mkdir(exist_ok=True)
        self._shown_file.write_text(json.dumps(asdict(shown)), encoding="utf-8")

    def _pages(self, table: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
        """Each page's folder and runs. A study with no axis for the labelling has a page for each."""
        axes = self.study.axes
        if axes is None or "labeling" in axes or table["labeling"].nunique() < 2:
            return [("", table)]
        return [(f"labeling={name}", part) for name, part in table.groupby("labeling", sort=False)]


def _position(cell: Cell) -> str:
    """Where a cell stands in its experiment: its key, its grid and each group's option."""
    condition = cell.condition
    return " ".join([cell.key, condition.part, *map(str, condition.names.values())])
