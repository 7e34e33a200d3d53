"""Train the cells that the store does not hold yet, and log them."""

import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial

import torch

from pu_bench.console import counting, say
from pu_bench.data.preprocessing import Preprocessor
from pu_bench.errors import StoreError
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.running.execution import group_by_split
from pu_bench.experiments.running.launchers import by_launcher, needs_launcher
from pu_bench.experiments.running.outside_reads import opened_files
from pu_bench.experiments.running.plan import Step
from pu_bench.experiments.running.recording import Recorder
from pu_bench.experiments.running.tasks import MOST_CELLS_A_TASK, Executor, Task, in_this_process
from pu_bench.experiments.running.workers import in_workers
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store


def carry_out(plan: Sequence[Step], grid: Grid, store: Store, sweep: str) -> dict[str, Run]:
    """Each cell's run by its key, as read from the store once all have ended."""
    steps = {step.cell.key: step for step in plan if step.reason}
    if steps:
        pending.prepare(store.pending)
        opened_files().clear()
        _embed_once(list(steps.values()))
        recorder = Recorder.of(grid, sweep)
        tasks = [
            task
            for group in group_by_split([step.cell for step in steps.values()])
            for task in Task([steps[cell.key] for cell in group], recorder, store.pending).cut(
                MOST_CELLS_A_TASK
            )
        ]
        _train(tasks, _executor(grid), store)
    try:
        pending.deliver(store)
    except StoreError as error:
        raise StoreError(
            f"{error}. {len(pending.waiting(store.pending))} results wait in {store.pending}, "
            "and the same command delivers them"
        ) from error
    # Another sweep on this store may have logged the same cells since, from other data or code.
    hashes = {
        step.cell.key: step.hashes | {"code": step.imported_code or step.hashes["code"]}
        for step in plan
    }
    return latest(
        run
        for run in store.runs(hashes)
        if all(run.tags[tag] == hashes[run.tags["cell"]][tag] for tag in ("code", "data"))
    )


def _embed_once(steps: Sequence[Step]) -> None:
    """Fill the cache of embeddings here, with one progress bar, so that workers only read it."""
    cells = {(step.source.hash, step.cell.condition.pretrained): step for step in steps}
    for (_, pretrained), step in cells.items():
        if pretrained and (data := step.source.held):
            Preprocessor.of(
                data.X, step.cell.config.dataset.preprocess, pretrained, data.image_shape
            )


def _executor(grid: Grid) -> Executor:
    if not grid.is_multirun:
        return in_this_process
    if needs_launcher(grid):
        return partial(by_launcher, grid)
    # Forks are unsafe on macOS, and once CUDA has started.
    wants_gpu = torch.cuda.is_available() and any(c.config.device != "cpu" for c in grid.cells)
    if grid.controls.workers == 0 or sys.platform != "linux":
        return in_this_process
    if wants_gpu or torch.cuda.is_initialized():
        return in_this_process
    return partial(in_workers, workers=grid.controls.workers)


def _train(tasks: Sequence[Task], executor: Executor, store: Store) -> None:
    total, folder = sum(len(task.steps) for task in tasks), store.pending
    earlier = {path.stem for path in pending.waiting(folder)}
    seen, store_is_up = set[str](), True
    with counting("Training", total) as show, closing(executor(tasks)) as moments:
        for _ in moments:
            seen |= {path.stem for path in pending.waiting(folder)} - earlier
            show(min(len(seen), total))
            try:
                if store_is_up:
                    seen |= pending.deliver(store) - earlier
            except StoreError as error:
                store_is_up = False
                say(f"Training goes on, and results wait in {folder}: {error}")
        show(total)
