"""Decide which cells to train. It writes nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from threadpoolctl import threadpool_limits

from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.config.metrics import AT_K, MetricFunction, read_metrics
from pu_bench.experiments.running.execution import Split, group_by_split
from pu_bench.experiments.running.fingerprints import CodeHasher
from pu_bench.experiments.running.outside_reads import changed_file
from pu_bench.experiments.running.preflight import Preflight
from pu_bench.experiments.running.sources import Source
from pu_bench.experiments.store import pending
from pu_bench.experiments.store.records import latest
from pu_bench.experiments.store.runs import Run
from pu_bench.experiments.store.tracking import Store
from pu_bench.metrics import BUILT_IN
from pu_bench.report.provenance import mixed_modules
from pu_bench.training.devices import resolve_device


@dataclass(frozen=True)
class Step:
    cell: Cell
    source: Source
    hashes: dict[str, str]  # the tags `data`, `source`, `code`, `modules` and `metrics`
    reason: str | None  # why the cell is to be trained; None if its run is reused
    save: list[str]  # what was asked for, and what the run that it replaces had
    metrics: dict[str, MetricFunction]  # the same, but of that run's only the built-in ones
    imported_code: str | None = None  # the tag `code` of the imported run that it reuses
    # When the run that it replaces ended. Its own must end later, whatever the two clocks say.
    after: int = 0


def make_plan(cells: Sequence[Cell], store: Store, force: bool) -> list[Step]:
    """A step for each distinct cell key, those with the most data first."""
    for device in {cell.config.device for cell in cells}:
        resolve_device(device)
    # Of the cells that share a key, the first stands for all.
    unique = list({cell.key: cell for cell in reversed(cells)}.values())[::-1]
    undelivered = filter(None, map(pending.read, pending.waiting(store.pending)))
    stored = latest([*undelivered, *store.runs({cell.key for cell in unique})])
    hasher, sources, preflight = CodeHasher(), dict[str, Source](), Preflight()
    code_tags, steps = cache(hasher.tags), []
    with threadpool_limits(1):
        for group in group_by_split(unique):
            name = digest(group[0].condition.settings["dataset"])
            source = sources[name] = sources.get(name) or Source.of(group[0])
            dataset, content = source.load(group[0].seed)
            split = Split(group[0], dataset)
            for cell in group:
                split.sample(cell)  # labels that cannot be drawn are refused before any training
                hashes = {"data": content, "source": source.hash} | code_tags(cell.condition)
                run, save = stored.get(cell.key), list[str](cell.config.save)
                reason = _why_train(run, hashes, save, force)
                theirs = run.tags["code"] if run and run.is_imported and not reason else None
                save += run.saved if run else []
                after = run.ended if run and not run.is_imported else 0
                metrics = _built_in_metrics_of(run) | cell.condition.metrics
                step = Step(cell, source, hashes, reason, save, metrics, theirs, after)
                steps.append((dataset.X.size, step))
            preflight.check([step.cell for _, step in steps[-len(group) :] if step.reason], split)
    return [step for _, step in sorted(steps, key=lambda sized: -sized[0])]


def _built_in_metrics_of(run: Run | None) -> dict[str, MetricFunction]:
    logged = (key.removeprefix("test/") for key in (run.metrics if run else ()))
    return read_metrics([name for name in logged if name in BUILT_IN or AT_K.fullmatch(name)])


def _why_train(run: Run | None, hashes: dict[str, str], save: list[str], force: bool) -> str | None:
    if run is None:
        return "new"
    if force:
        return "forced"
    if any(run.tags.get(tag, hashes[tag]) != hashes[tag] for tag in ("data", "source")):
        return "whose data changed"
    if not run.is_imported:  # another's runs stand as they were made, whatever was edited since
        if run.tags["code"] != hashes["code"]:
            edited = mixed_modules([run.tags["modules"], hashes["modules"]])
            return "whose code changed" + (f" in {' and '.join(edited[:3])}" if edited else "")
        if file := changed_file(run.tags.get("files", "")):
            return f"whose file {file} changed"
        if run.status == "FAILED":
            return "that failed before"
    # Each entry is a metric's name, and for a user's the hash of its code.
    for entry in hashes.get("metrics", "").split() if run.status == "FINISHED" else ():
        name, _, code = entry.partition(":")
        if f"test/{name}" not in run.metrics and entry not in run.tags.get("metrics", "").split():
            return f"with no {name}"
        if code and entry not in run.tags.get("metrics", "").split():
            return f"whose metric {name} changed"
    lacking = [kind for kind in dict.fromkeys(save) if kind not in run.saved]
    return f"with no saved {' or '.join(lacking)}" if lacking else None


def describe(steps: Sequence[Step]) -> str:
    counts = Counter(step.reason for step in steps)
    why = ", ".join(f"{n} {reason}" for reason, n in counts.items() if reason)
    reused = counts[None]
    text = f"Cells: {reused} reused, {len(steps) - reused} to train"
    if why:
        text += f" ({why})"
    if other := sum(step.imported_code not in (None, step.hashes["code"]) for step in steps):
        text += f". {other} imported runs come from other code; force=true trains them again"
    return text
