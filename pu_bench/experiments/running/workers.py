"""Run tasks side by side, each in a fork of this process, which has paid for the imports."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import joblib
import torch
from threadpoolctl import threadpool_limits

from pu_bench.errors import InputError
from pu_bench.experiments.running.execution import Outcome
from pu_bench.experiments.running.tasks import Task
from pu_bench.experiments.store.runs import now

MOST_WORKERS = 8  # by default, since each holds a copy of its data


@dataclass(frozen=True)
class _Worker:
    task: Task
    process: BaseProcess
    started: int


def can_fork() -> bool:
    """Whether a fork of this process can train.

    On a machine with any accelerator, autograd starts threads at its first use, even on the CPU, and
    then refuses to run in a fork. torch does not say whether it has, so a fork tries.
    """
    if sys.platform != "linux" or torch.cuda.is_initialized():
        return False
    trial = multiprocessing.get_context("fork").Process(target=_take_a_gradient)
    trial.start()
    trial.join()
    return trial.exitcode == 0


def _take_a_gradient() -> None:
    try:
        with torch.inference_mode(False), torch.enable_grad():
            (2 * torch.ones((), device="cpu", requires_grad=True)).backward()
    except RuntimeError:
        os._exit(1)
    os._exit(0)


def in_workers(tasks: Sequence[Task], workers: int | None) -> Generator[None, None, None]:
    cores = joblib.cpu_count()
    workers = min(workers or min(cores, MOST_WORKERS), len(tasks))
    threads = max(1, min(cores // workers, torch.get_num_threads()))
    queue, running = deque(tasks), dict[Connection, _Worker]()
    context = multiprocessing.get_context("fork")
    try:
        while queue or running:
            while queue and len(running) < workers:
                task, (reader, writer) = queue.popleft(), context.Pipe(duplex=False)
                process = context.Process(target=_work, args=(task, threads, writer))
                process.start()
                writer.close()
                running[reader] = _Worker(task, process, now())
            yield
            for reader in set(running).intersection(wait(list(running), timeout=1)):
                queue.extend(_collect(reader, running.pop(reader)))
    finally:
        for worker in running.values():
            worker.process.kill()
            worker.process.join()


def _work(task: Task, threads: int, writer: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()  # or a collection would walk, and so copy, all the parent's objects
    try:
        # OpenMP's threads belong to the thread that started them, and a fork waits for them for
        # ever. A notebook may well have started some, so the work gets a thread of its own.
        with ThreadPoolExecutor(1) as fresh:
            fresh.submit(_run_with_threads, task, threads).result()
        writer.send(None)
    except (InputError, OSError) as error:  # these would meet every other task too
        writer.send((InputError if isinstance(error, InputError) else OSError)(str(error)))


def _run_with_threads(task: Task, threads: int) -> None:
    torch.set_num_threads(threads)
    with threadpool_limits(threads):
        task.run()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _collect(reader: Connection, worker: _Worker) -> list[Task]:
    """The tasks that an ended worker leaves to do. If it crashed, halving finds the cell at fault."""
    worker.process.join()
    task = worker.task
    with reader:
        try:
            fatal = reader.recv()
        except EOFError:
            if len(task.steps) > 1:
                return task.cut((len(task.steps) + 1) // 2)
            error = ChildProcessError(f"its process ended with code {worker.process.exitcode}")
            task.save(task.steps[0], Outcome(error=error), worker.started)
            return []
    if fatal:
        raise fatal
    return []
