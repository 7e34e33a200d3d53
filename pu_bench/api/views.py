"""Keep MLflow's saved views in step with sweeps and reports, and open its UI on them."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd

from pu_bench.console import say, warn
from pu_bench.errors import InputError, StoreError
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.config.request import Request, literal
from pu_bench.experiments.store import pending, views
from pu_bench.experiments.store.records import latest, run_table
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store
from pu_bench.experiments.store.ui import (
    USUAL_PORT,
    free_port,
    lasting_link,
    link,
    running_port,
    serve,
)
from pu_bench.report.statistics import USUAL_METRICS
from pu_bench.report.study import Asked, Study
from pu_bench.report.views import View, groups
from pu_bench.report.writing import find_study
from pu_bench.secrets import MASK, without_passwords

SWEEP = "sweep-"


@contextmanager
def _optional() -> Iterator[None]:
    """Only warn if views cannot be saved, so that a read-only store still gives its reports."""
    try:
        yield
    except StoreError as error:
        warn(f"MLflow's views are not saved: {error}")


def save_study_views(
    study: Study, table: pd.DataFrame, asked: Asked, store: Store, runs: Iterable[Run]
) -> None:
    with _optional():
        views.save_views(store, study.views(study.rows(table, asked)), _by_id(runs))


def _by_id(runs: Iterable[Run]) -> dict[str, Run]:
    return {run.run_id: run for run in runs}


def save_sweep_view(
    grid: Grid, table: pd.DataFrame, asked: Asked, store: Store, runs: Iterable[Run]
) -> None:
    """Save a view whose groups are the rows of the sweep's summary, and print its link."""
    axes, metrics = asked.axes, [metric.name for metric in asked.shown(USUAL_METRICS)]
    keys = ", ".join(axes) or "seed"
    title = f"experiment={grid.experiment}" if grid.experiment else f"Sweep of {keys}"
    key = SWEEP + digest(sorted(table["cell"]))[:8]
    view = View(key, f"{title} ({key[len(SWEEP) :]})", groups(table, axes or ["method"]), metrics)
    if not view.groups:
        return
    with _optional():
        views.save_sweep(store, view, _by_id(runs))
        port, hint = running_port(store), ""
        if not (port or store.is_server):
            port = free_port(None)
            command = _ui_command(grid, port)
            hint = (
                f" (once `{command}` runs{f', with the password for {MASK}' * (MASK in command)})"
            )
        say(f"View: {lasting_link(store, port or 0, views.address(store, key))}{hint}")


def _ui_command(grid: Grid, port: int) -> str:
    """The command that serves the grid's store on a port."""
    controls, words = grid.controls, [] if port == USUAL_PORT else [f"--port={port}"]
    if controls.output_dir != "outputs":
        words.append(f"output_dir={literal(controls.output_dir)}")
    if uri := controls.tracking.uri:
        words.append(f"tracking.uri={literal(without_passwords(uri))}")
    return Request().command("ui", words)


def ui(request: Request, port: int | None) -> None:
    """Print the links to the views. Unless the store is a server already, become its server."""
    controls = Grid(request).controls
    store = Store(controls.tracking.uri, controls.folder)
    if not store.exists:
        raise InputError(
            f"there is no store at {store}; run pu-bench reproduce, or set output_dir or tracking.uri"
        )
    with _optional():
        store.log_kept()
    titles = _listed_views(request, store)
    port = 0 if store.is_server else free_port(port)
    say(f"Runs: {link(store, port, views.address(store, None))}")
    for key, title in titles.items():
        say(f"{title}: {link(store, port, views.address(store, key))}")
    if not store.is_server:
        say(f"Open http://127.0.0.1:{port} in a few seconds. Ctrl-C stops the server.")
        serve(store, port, views.address(store, next(iter(titles), None)))


def _listed_views(request: Request, store: Store) -> dict[str, str]:
    """The views' titles by key, with the paper's results first, or else the latest sweep."""
    known = views.saved_titles(store)
    with _optional():
        pending.deliver(store)
        if views.EVERY_RUN not in known:  # one that a user has rearranged is kept
            views.save_every_run(store)
        # Runs that no report has shown, such as imported ones, have no views yet.
        runs = {} if "table1" in known else latest(store.runs())
        if any(run.tags.get("experiment") == "paper" for run in runs.values()):
            paper = Grid(request.for_experiment("paper"))
            study = find_study(paper.controls.experiment.report)
            save_study_views(study, run_table(runs, paper.cells), Asked(), store, runs.values())
    titles = views.saved_titles(store)
    order = ("table2", "table3", "table4", "table5", "table1", "noise-", views.LATEST, "all-runs")
    return {key: titles[key] for start in order for key in sorted(titles) if key.startswith(start)}
