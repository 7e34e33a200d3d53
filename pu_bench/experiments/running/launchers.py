"""Hand tasks to a Hydra launcher, such as joblib's or submitit's, one job for each."""

import multiprocessing
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, wait

from pu_bench.errors import CellsFailedError
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import literal
from pu_bench.experiments.running.tasks import Task


def needs_launcher(grid: Grid) -> bool:
    return grid.hydra.runtime.choices["hydra/launcher"] != "basic" or bool(grid.hydra.callbacks)


def by_launcher(grid: Grid, tasks: Sequence[Task]) -> Generator[None, None, None]:
    # Hydra sweeps over the tasks' numbers. A job's config only places its logs.
    kept = [
        str(o.input_line)
        for o in grid.composer.overrides
        if o.is_hydra_override() or o.key_or_group == "experiment"
        if not o.key_or_group.startswith(("hydra/sweeper", "hydra.sweeper"))
    ]
    arguments = [
        "hydra.job.name=pu-bench",
        *kept,
        "hydra/sweeper=basic",
        "hydra.sweeper.params=null",
        "tracking.uri=null",  # a job never talks to MLflow
        "tracking.also=[]",
        f"hydra.sweep.dir={literal(grid.folder)}",
        f"output_dir={literal(grid.controls.folder)}",
        f"+task=range({len(tasks)})",
        "--multirun",
    ]
    ended: Future[None] = Future()

    def launch() -> None:
        try:
            grid.composer.run_hydra(lambda job: tasks[job.task].run(), arguments)
            ended.set_result(None)
        except Exception as error:
            ended.set_exception(error)

    # Launchers return only after their last job, and results should be logged as they come.
    threading.Thread(target=launch, daemon=True).start()
    try:
        while wait([ended], timeout=1).not_done:
            yield
    finally:
        if not ended.done():  # interrupted, and joblib's workers would train on
            for worker in multiprocessing.active_children():
                worker.terminate()
    yield
    if error := ended.exception():
        raise CellsFailedError(
            f"a job did not finish, and the same command picks up the rest: {error}"
        ) from error
