"""A cell's outcome as a run, with all that is needed to trace and repeat it."""

import json
from dataclasses import dataclass, replace

import yaml

from pu_bench.components import Given, leaves
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import RUN_CONTROLS, Request
from pu_bench.experiments.running.evidence import evidence
from pu_bench.experiments.running.execution import Outcome
from pu_bench.experiments.running.outside_reads import opened_files
from pu_bench.experiments.running.plan import Step
from pu_bench.experiments.store.records import swept_keys
from pu_bench.experiments.store.runs import CONFIG, RISK, TEST_BY_EPOCH, Run, environment, now
from pu_bench.training.devices import resolve_device


@dataclass(frozen=True)
class Recorder:
    request: Request
    tags: dict[str, str]  # those that the sweep's runs share
    swept: list[str]

    @classmethod
    def of(cls, grid: Grid, sweep: str) -> "Recorder":
        tags = environment() | {"sweep": sweep, "experiment": grid.experiment or "none"}
        return cls(replace(grid.request, objects={}), tags, swept_keys(grid.cells))

    def run(self, step: Step, outcome: Outcome, started: int) -> Run:
        cell, condition = step.cell, step.cell.condition
        on_device = condition.method.takes("device")
        config = _config_as_yaml(cell)
        tags = outcome.tags | self.tags | step.hashes
        tags |= {
            "cell": cell.key,
            "command": self._command(cell),
            "config": config,
            "device": resolve_device(cell.config.device) if on_device else "cpu",
            "sees_true_labels": str(condition.sees_true_labels).lower(),
        }
        if read := opened_files().tag(step.hashes["modules"]):
            tags["files"] = read
        if cell.portable_key != cell.key:
            tags["portable_cell"] = cell.portable_key
        if outcome.error:
            reason = " ".join(str(outcome.error).split())
            tags["error"] = f"{type(outcome.error).__name__}: {reason}"
        else:
            tags["one_class"] = str("one_class" in outcome.faults).lower()
            tags["warnings"] = ",".join(kind for kind in outcome.faults if kind != "one_class")
            tags |= (
                {"diagnosis": "; and it ".join(outcome.faults.values())} if outcome.faults else {}
            )
        metrics = outcome.metrics | {"train/seconds": outcome.seconds}
        name, files = cell.named_by(self.swept), {CONFIG: config.encode(errors="replace")}
        ended = max(now(), step.after + 1)
        if outcome.error:
            return Run(name, "FAILED", started, ended, cell.params, metrics, tags, {}, files)
        saved, saved_tags = evidence(outcome, step.save)
        curves, files, tags = _curves(outcome, step.save), files | saved, tags | saved_tags
        return Run(name, "FINISHED", started, ended, cell.params, metrics, tags, curves, files)

    def _command(self, cell: Cell) -> str:
        condition = cell.condition
        if condition.has_objects:
            return "pu_bench.sweep(...) in Python, with objects that no command can name"
        lines = [
            line
            for key, line in condition.overrides.items()
            if key.split(".")[0] not in RUN_CONTROLS and condition.is_reached_by(key)
        ]
        if self.tags["experiment"] != "none":  # for its settings, and not for its grid
            lines += [f"experiment={self.tags['experiment']}", "hydra.mode=RUN"]
        return self.request.command("run", [*lines, f"seed={cell.seed}"])


def _curves(outcome: Outcome, save: list[str]) -> dict[str, list[float]]:
    curves = {RISK: outcome.risk_by_epoch}
    # A run that stopped early goes on being tested while others in its stack train.
    for epoch in range(1, len(outcome.risk_by_epoch) + 1) if "curves" in save else ():
        for name, value in outcome.test_by_epoch.get(epoch, {}).items():
            curves.setdefault(TEST_BY_EPOCH + name, []).append(value)
    return curves


def _config_as_yaml(cell: Cell) -> str:
    config = cell.config.model_dump(exclude=set(RUN_CONTROLS)) | {"seed": cell.seed}
    if any(isinstance(value, Given) for _, value in leaves(config)):
        config = json.loads(json.dumps(config, default=repr))
    return yaml.dump(config, Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)
