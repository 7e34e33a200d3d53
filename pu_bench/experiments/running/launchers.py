"""Hand tasks to a Hydra launcher, such as joblib's or submitit's, one job for each."""

import multiprocessing
import threading
from collections.abc import Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import chdir
from functools import partial

from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig

from pu_bench.errors import CellsFailedError
from pu_bench.experiments.running.tasks import Task


def has_launcher(config: DictConfig) -> bool:
    return not config.hydra.launcher._target_.endswith("BasicLauncher")


def by_launcher(
    context: HydraContext, config: DictConfig, tasks: Sequence[Task]
) -> Generator[None, None, None]:
    launcher = Plugins.instance().instantiate_launcher(
        hydra_context=context, task_function=partial(_job, tasks), config=config
    )
    # A job's own config only places its logs. What it trains travels in its task.
    overrides = [
        [line for key, line in task.cells[0].overrides.items() if key == "output_dir"]
        for task in tasks
    ]
    ended: Future[None] = Future()

    def launch() -> None:
        try:
            for job in launcher.launch(overrides, initial_job_idx=0):
                job.return_value  # noqa: B018 (raises what the job raised)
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


def _job(tasks: Sequence[Task], _: DictConfig) -> None:
    hydra = HydraConfig.get()
    with chdir(hydra.runtime.cwd):  # relative paths mean the same under hydra.job.chdir=true
        tasks[hydra.job.num].run()
