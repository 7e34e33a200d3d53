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


def report(request: Request) -> None:
    """Rewrite one experiment's report, by default the paper's. With no overrides, rewrite all."""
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
        grids = [Grid(request.for_experiment(name)) for name in seen] or grids
    refusals = [reason for each in grids if (reason := Report(each, runs, stores).rewrite())]
    if len(refusals) == len(grids):
        raise InputError("; ".join(refusals))
    for refusal in refusals:
        warn(refusal)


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

    def rewrite(self) -> str | None:
        """Write it again, or return the reason why it is left as it is."""
        grid, runs = self.grid, self.runs
        require_fit_for_report(grid)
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
        self.write()
        return None

    def write(self, cache: Path | None = None) -> None:
        """Write it for the grid's cells, in place of whatever it showed."""
        request, cells = self.grid.request, self.grid.cells
        command = request.command("report", [f"experiment={self.name}", *request.changes])
        if request.objects:
            command = "call pu_bench.sweep again with the same objects"
        if self.name == "leaderboard":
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
        table = run_table(self.runs, cells)
        if self.name == "leaderboard":  # whose page states the cap, even where no override sets it
            table["split.train_rows"] = [cell.value("split.train_rows") for cell in cells]
        curves = {
            run_id: next(filter(None, (store.curve(run_id) for store in self.stores)), [])
            for run_id in STUDIES[self.name].runs_with_curves(table)
        }
        table["risk_by_epoch"] = [curves.get(run_id) for run_id in table["run_id"]]
        findings = write_study(self.name, table, shown.overrides, self.folder, cache)
        if len(self.stores) == 1:  # a view can show the runs of one store only
            save_study_views(self.name, table, self.stores[0])
        self._shown_file.parent.mkdir(exist_ok=True)
        self._shown_file.write_text(json.dumps(asdict(shown)), encoding="utf-8")
        for sentence in filter(None, [*findings, departure(shown.overrides).strip()]):
            say(sentence)
        say(f"Report: {self.folder / 'index.html'}")


def _position(cell: Cell) -> str:
    """Where a cell stands in its experiment: its key, its grid and each group's option."""
    condition = cell.condition
    return " ".join([cell.key, condition.part, *map(str, condition.names.values())])


def require_fit_for_report(grid: Grid) -> None:
    """Refuse further axes, which a report has no place for and must not average over."""
    for key in swept_keys([cell for cell in grid.cells if cell.condition.part == "grid"]):
        if key not in ("dataset", "noise.rate", *STUDIES[str(grid.experiment)].axes):
            raise InputError(
                f"the report takes one value of {key}; sweep it with pu-bench run -m and no experiment"
            )
