"""Train the cells that the store does not hold yet, and log them."""

from collections.abc import Generator, Sequence
from contextlib import closing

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
from pu_bench.experiments.running.tasks import Task
from pu_bench.experiments.running.workers import can_fork, in_workers
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store

MOST_CELLS_A_TASK = 400


def carry_out(plan: Sequence[Step], grid: Grid, store: Store, sweep: str) -> dict[str, Run]:
    """Train and log what the plan says. Returns each cell's run by its key, from the store."""
    steps = {step.cell.key: step for step in plan if step.reason}
    if steps:
        pending.prepare(store.pending)
        opened_files().clear()
        _embed_once(list(steps.values()))
        recorder, tasks = Recorder.of(grid, sweep), []
        for group in group_by_split([step.cell for step in steps.values()]):
            whole = Task([steps[cell.key] for cell in group], recorder, store.pending)
            tasks += whole.cut(MOST_CELLS_A_TASK)
        _deliver_meanwhile(_train(tasks, grid), len(steps), store)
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


def _train(tasks: Sequence[Task], grid: Grid) -> Generator[None, None, None]:
    """Run the tasks, and yield whenever there may be new results to deliver."""
    wants_gpu = torch.cuda.is_available() and any(c.config.device != "cpu" for c in grid.cells)
    if grid.is_multirun and needs_launcher(grid):
        yield from by_launcher(grid, tasks)
    elif grid.is_multirun and grid.controls.workers != 0 and not wants_gpu and can_fork():
        yield from in_workers(tasks, grid.controls.workers)
    else:
        for task in tasks:
            task.run()
            yield


def _deliver_meanwhile(training: Generator[None, None, None], total: int, store: Store) -> None:
    """Log the results as they come, and show how many of the `total` have."""
    folder = store.pending
    earlier = {path.stem for path in pending.waiting(folder)}
    seen, store_is_up = set[str](), True
    with counting("Training", total) as show, closing(training):
        for _ in training:
            seen |= {path.stem for path in pending.waiting(folder)} - earlier
            show(min(len(seen), total))
            try:
                if store_is_up:
                    seen |= pending.deliver(store) - earlier
            except StoreError as error:
                store_is_up = False
                say(f"Training goes on, and results wait in {folder}: {error}")
        show(total)
