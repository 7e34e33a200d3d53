"""The unit of work: cells that share rows. A task saves its results, and never talks to MLflow."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.running.execution import Outcome, Split
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.runs import make_run, now

MOST_CELLS_A_TASK = 160


@dataclass(frozen=True)
class Task:
    cells: Sequence[Cell]
    tags: dict[str, dict[str, str]]  # by cell key
    flags: list[str]  # those that a command needs to find the cells' configs
    folder: Path

    def run(self) -> None:
        started = now()
        for cell, outcome in Split(self.cells[0]).outcomes(self.cells):
            self.save(cell, outcome, started)

    def save(self, cell: Cell, outcome: Outcome, started: int) -> None:
        pending.save(make_run(cell, outcome, started, self.tags[cell.key], self.flags), self.folder)

    def cut(self, size: int) -> list["Task"]:
        firsts = range(0, len(self.cells), size)
        return [replace(self, cells=self.cells[first : first + size]) for first in firsts]


# Runs tasks, and yields whenever there may be new results to deliver.
Executor = Callable[[Sequence[Task]], Generator[None, None, None]]


def in_this_process(tasks: Sequence[Task]) -> Generator[None, None, None]:
    for task in tasks:
        task.run()
        yield
