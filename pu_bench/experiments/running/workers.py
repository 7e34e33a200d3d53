"""Run tasks side by side, each in a fork of this process, which has paid for the imports."""

import gc
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import joblib
import torch
from threadpoolctl import threadpool_limits

from pu_bench.experiments.running.execution import Outcome
from pu_bench.experiments.running.tasks import Task
from pu_bench.experiments.store.runs import now

MOST_WORKERS = 8  # by default, since each holds a copy of its data


@dataclass(frozen=True)
class _Worker:
    task: Task
    process: BaseProcess
    started: int


def in_workers(tasks: Sequence[Task], workers: int | None = None) -> Generator[None, None, None]:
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
    torch.set_num_threads(threads)
    try:
        with threadpool_limits(threads):
            task.run()
        writer.send(None)
    except OSError as error:
        writer.send(str(error))


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _collect(reader: Connection, worker: _Worker) -> list[Task]:
    """What is left to do. If a worker crashed, halving its task finds the cell at fault."""
    worker.process.join()
    task = worker.task
    with reader:
        try:
            disk_error = reader.recv()
        except EOFError:
            if len(task.cells) > 1:
                return task.cut((len(task.cells) + 1) // 2)
            error = ChildProcessError(f"its process ended with code {worker.process.exitcode}")
            task.save(task.cells[0], Outcome(error=error), worker.started)
            return []
    if disk_error:
        raise OSError(disk_error)
    return []
