"""A cell's outcome as a run, with all that is needed to trace and repeat it."""

import json
from dataclasses import dataclass, replace

import pandas as pd
import yaml

from pu_bench.components import Given, leaves
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import RUN_CONTROLS, Request
from pu_bench.experiments.running.execution import Outcome
from pu_bench.experiments.running.outside_reads import opened_files
from pu_bench.experiments.running.own_files import OwnFiles
from pu_bench.experiments.running.plan import Step
from pu_bench.experiments.store import code
from pu_bench.experiments.store.models import model_files
from pu_bench.experiments.store.records import swept_keys
from pu_bench.experiments.store.runs import (
    CONFIG,
    RISK,
    SCORES,
    TEST_BY_EPOCH,
    Run,
    environment,
    now,
)
from pu_bench.secrets import concealed
from pu_bench.training.devices import resolve_device


@dataclass(frozen=True)
class Recorder:
    request: Request
    tags: dict[str, str]  # those that the sweep's runs share
    swept: list[str]
    own_files: dict[str, dict[str, str]]  # the tags that name them, by a condition's place

    @classmethod
    def of(cls, grid: Grid, sweep: str) -> "Recorder":
        tags = environment() | {"sweep": sweep, "experiment": grid.experiment or "none"}
        files, conditions = OwnFiles(grid), dict.fromkeys(cell.condition for cell in grid.cells)
        own = {c.place: named for c in conditions if (named := code.tags_for(files.of(c)))}
        return cls(replace(grid.request, objects={}), tags, swept_keys(grid.cells), own)

    def run(self, step: Step, outcome: Outcome, started: int) -> Run:
        cell, config = step.cell, _config_as_yaml(step.cell)
        run = Run(
            name=cell.named_by(self.swept),
            status="FAILED" if outcome.error else "FINISHED",
            started=started,
            ended=max(now(), step.after + 1),
            params=cell.params,
            metrics=outcome.metrics | {"train/seconds": outcome.seconds},
            tags=outcome.tags | self.tags | self._tags_of(step) | {"config": config},
            files={CONFIG: config.encode(errors="replace")},
        )
        if outcome.error:
            run.tags["error"] = f"{type(outcome.error).__name__}: {_one_line(outcome.error)}"
        else:
            _add_diagnosis(run, outcome.faults)
            _add_evidence(run, outcome, step.save)
        for tag in run.tags.keys() & {*outcome.tags, "error", "model_not_saved"}:
            run.tags[tag] = concealed(run.tags[tag])  # the user's code wrote these
        return run

    def _tags_of(self, step: Step) -> dict[str, str]:
        """The tags that tie a run to its cell, its data and its code."""
        cell, condition = step.cell, step.cell.condition
        on_device = condition.method.takes("device")
        tags = step.hashes | {
            "cell": cell.key,
            "command": self._command(cell),
            "device": resolve_device(cell.config.device) if on_device else "cpu",
            "sees_true_labels": str(condition.sees_true_labels).lower(),
        }
        tags |= self.own_files.get(condition.place, {})
        if read := opened_files().tag(step.hashes["modules"]):
            tags["files"] = read
        if revision := condition.pretrained and condition.pretrained.revision():
            tags["encoder_revision"] = revision
        if cell.portable_key != cell.key:
            tags["portable_cell"] = cell.portable_key
        return tags

    def _command(self, cell: Cell) -> str:
        condition = cell.condition
        if condition.has_objects:
            return "pu_bench.sweep(...) in Python, with objects that no command can name"
        lines = [line for key, line in condition.overrides.items() if condition.is_reached_by(key)]
        if self.tags["experiment"] != "none":  # for its settings, and not for its grid
            lines += [f"experiment={self.tags['experiment']}", "hydra.mode=RUN"]
        return self.request.command("run", [*lines, f"seed={cell.seed}"])


def _add_diagnosis(run: Run, faults: dict[str, str]) -> None:
    run.tags["one_class"] = str("one_class" in faults).lower()
    run.tags["warnings"] = ",".join(kind for kind in faults if kind != "one_class")
    if faults:
        run.tags["diagnosis"] = "; and it ".join(faults.values())


def _add_evidence(run: Run, outcome: Outcome, save: list[str]) -> None:
    """Add the training risk's curve, and the curves and files that `save=[...]` asks for."""
    run.curves[RISK] = outcome.risk_by_epoch
    if save:
        run.tags["saved"] = ",".join(sorted(set(save)))
    if "curves" in save:
        # A run that stopped early goes on being tested while others in its stack train.
        for epoch in range(1, len(outcome.risk_by_epoch) + 1):
            for name, value in outcome.test_by_epoch.get(epoch, {}).items():
                run.curves.setdefault(TEST_BY_EPOCH + name, []).append(value)
        if accuracies := run.curves.get(TEST_BY_EPOCH + "accuracy"):
            run.metrics["best_epoch/accuracy"] = max(accuracies)
    if "scores" in save:
        run.files[SCORES] = pd.DataFrame(outcome.test_rows).to_csv(index=False).encode()
    if "model" in save and outcome.model:
        try:
            run.files.update(model_files(*outcome.model))
        except Exception as error:  # a user's object may raise anything
            run.tags["model_not_saved"] = _one_line(error)


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split())


def _config_as_yaml(cell: Cell) -> str:
    config = cell.config.model_dump(exclude=set(RUN_CONTROLS)) | {"seed": cell.seed}
    if any(isinstance(value, Given) for _, value in leaves(config)):
        config = json.loads(json.dumps(config, default=repr))
    return yaml.dump(config, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
