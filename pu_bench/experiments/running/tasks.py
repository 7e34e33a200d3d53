"""The unit of work: cells that share rows. A task saves its results, and never talks to MLflow."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pu_bench.correction.feature_maps import sharing_feature_maps
from pu_bench.experiments.running.execution import Outcome, Split
from pu_bench.experiments.running.outside_reads import opened_files
from pu_bench.experiments.running.plan import Step
from pu_bench.experiments.running.recording import Recorder
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.runs import now


@dataclass(frozen=True)
class Task:
    steps: Sequence[Step]
    recorder: Recorder
    folder: Path

    def run(self) -> None:
        started, first = now(), self.steps[0]
        dataset, _ = first.source.load(first.cell.seed, expected=first.hashes["data"])
        steps = {step.cell.key: step for step in self.steps}
        cells = [step.cell for step in self.steps]
        save = {kind for step in self.steps for kind in step.save}
        metrics = {name: each for step in self.steps for name, each in step.metrics.items()}
        with sharing_feature_maps(), opened_files().noting():
            for cell, outcome in Split(first.cell, dataset, save, metrics).outcomes(cells):
                self.save(steps[cell.key], outcome, started)

    def save(self, step: Step, outcome: Outcome, started: int) -> None:
        pending.save(self.recorder.run(step, outcome, started), self.folder)

    def cut(self, size: int) -> list["Task"]:
        firsts = range(0, len(self.steps), size)
        return [replace(self, steps=self.steps[first : first + size]) for first in firsts]
