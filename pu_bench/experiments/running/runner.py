"""Train the cells that the store does not hold yet, and log them."""

import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn
from threadpoolctl import threadpool_limits

from pu_bench.errors import StoreError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.console import console, say
from pu_bench.experiments.running.execution import Split, group_by_split
from pu_bench.experiments.running.fingerprints import code_hashes, data_hash
from pu_bench.experiments.running.tasks import MOST_CELLS_A_TASK, Executor, Task, in_this_process
from pu_bench.experiments.running.workers import in_workers
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest
from pu_bench.experiments.store.runs import Run, environment
from pu_bench.experiments.store.tracking import Store
from pu_bench.report.provenance import mixed_modules
from pu_bench.training.devices import resolve_device


@dataclass(frozen=True)
class Plan:
    cells: list[Cell]  # each once, those with the most data first
    hashes: dict[str, dict[str, str]]
    reasons: dict[str, str | None]  # why each cell is to be trained; None if it is reused

    @property
    def to_train(self) -> list[Cell]:
        return [cell for cell in self.cells if self.reasons[cell.key]]


def make_plan(cells: Sequence[Cell], store: Store) -> Plan:
    """Says what is reused and why the rest is trained. It writes nothing."""
    config = cells[0].config
    unique, hashes = _rehearse(list({cell.key: cell for cell in reversed(cells)}.values())[::-1])
    say(f"MLflow store: {store}")
    undelivered = filter(None, map(pending.read, pending.waiting(store.pending)))
    stored = latest(sorted([*undelivered, *store.runs(hashes)], key=lambda run: run.ended))
    reasons = {key: _why_train(stored.get(key), hashes[key], config.force) for key in hashes}
    counts = Counter(reasons.values())
    why = ", ".join(f"{n} {reason}" for reason, n in counts.items() if reason)
    say(
        f"Cells: {counts[None]} reused, {len(unique) - counts[None]} to train"
        + (why and f" ({why})")
    )
    return Plan(unique, hashes, reasons)


def run_cells(
    cells: Sequence[Cell],
    store: Store,
    tags: dict[str, str],
    flags: list[str],
    executor: Executor | None = None,
) -> dict[str, Run]:
    """Each cell's run by its key, as read from the store once all have ended."""
    plan, folder = make_plan(cells, store), store.pending
    if plan.to_train:
        pending.prepare(folder)
        shared = environment() | tags
        tasks = [
            task
            for group in group_by_split(plan.to_train)
            for task in Task(
                group, {cell.key: shared | plan.hashes[cell.key] for cell in group}, flags, folder
            ).cut(MOST_CELLS_A_TASK)
        ]
        _train(tasks, executor or _local_executor(plan.cells), store, folder)
    try:
        pending.deliver(folder, store)
    except StoreError as error:
        raise StoreError(
            f"{error}. {len(pending.waiting(folder))} results wait in {folder}, "
            "and the same command delivers them"
        ) from error
    return latest(store.runs(plan.hashes))


def _local_executor(cells: Sequence[Cell]) -> Executor:
    """Forks are unsafe once CUDA has started, and on macOS."""
    workers = cells[0].config.workers
    on_cpu = all(resolve_device(device) == "cpu" for device in {c.config.device for c in cells})
    if workers == 0 or not on_cpu or sys.platform != "linux":
        return in_this_process
    return partial(in_workers, workers=workers)


def _train(tasks: Sequence[Task], executor: Executor, store: Store, folder: Path) -> None:
    total, seen = sum(len(task.cells) for task in tasks), set[str]()
    earlier, store_is_up = {path.stem for path in pending.waiting(folder)}, True
    columns = (*Progress.get_default_columns()[:2], MofNCompleteColumn(), TimeElapsedColumn())
    # Refreshed by hand, since a fork must not meet another thread's lock.
    progress = Progress(*columns, console=console, auto_refresh=False, disable=total == 1)
    with progress, closing(executor(tasks)) as steps:
        bar = progress.add_task("Training", total=total)
        for _ in steps:
            seen |= {path.stem for path in pending.waiting(folder)} - earlier
            progress.update(bar, completed=min(len(seen), total), refresh=True)
            try:
                if store_is_up:
                    seen |= pending.deliver(folder, store) - earlier
            except StoreError as error:
                store_is_up = False
                say(f"Training goes on, and results wait in {folder}: {error}")
        progress.update(bar, completed=total)


def _rehearse(cells: Sequence[Cell]) -> tuple[list[Cell], dict[str, dict[str, str]]]:
    """The cells, largest first, and their hashes. Drawing labels here refuses impossible ones."""
    for device in {cell.config.device for cell in cells}:
        resolve_device(device)
    hashes, sizes = {}, {}
    with threadpool_limits(1):  # OpenMP's threads, once started, would hang the forks
        for group in group_by_split(cells):
            split = Split(group[0])
            data = data_hash(split.dataset)
            for cell in group:
                split.sample(cell)
                hashes[cell.key] = {"data": data} | code_hashes(cell)
                sizes[cell.key] = split.dataset.X.size
    return sorted(cells, key=lambda cell: -sizes[cell.key]), hashes


def _why_train(run: Run | None, hashes: dict[str, str], force: bool) -> str | None:
    if run is None:
        return "new"
    if force:
        return "forced"
    if run.tags["data"] != hashes["data"]:
        return "whose data changed"
    if run.tags["code"] != hashes["code"]:
        edited = mixed_modules([run.tags["modules"], hashes["modules"]])
        return "whose code changed" + (f" in {' and '.join(edited[:3])}" if edited else "")
    return "that failed before" if run.status == "FAILED" else None
