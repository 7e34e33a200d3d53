"""Match cells to their stored runs, and lay them out as the table that reports read."""

from collections.abc import Iterable, Sequence

import pandas as pd

from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.store.runs import PLACES, Run

COLUMNS = ("dataset", "method", "noise", "noise.rate", "prior", "seed")
TAGS = ("error", "code", "modules", "data", "commit", "device", "versions", "command")


def latest(runs: Iterable[Run]) -> dict[str, Run]:
    """The run that stands for each cell key, of `runs` given oldest first.

    It is the newest, but a failure never displaces a success of the same code on the same data.
    """
    chosen: dict[str, Run] = {}
    for run in runs:
        held = chosen.get(run.tags["cell"])
        same = held and all(held.tags[tag] == run.tags[tag] for tag in ("code", "data"))
        if not (held and same and held.status == "FINISHED" and run.status == "FAILED"):
            chosen[run.tags["cell"]] = run
    return chosen


def swept_keys(cells: Sequence[Cell]) -> list[str]:
    """The overridden keys, bar the seed, in which the cells differ."""
    keys = dict.fromkeys(key for cell in cells for key in cell.overrides if key != "seed")
    return [key for key in keys if len({cell.value(key) for cell in cells}) > 1]


def run_table(cells: Sequence[Cell], runs: dict[str, Run]) -> pd.DataFrame:
    """One row a cell. Its status is finished, failed or missing; only the first has metrics."""
    keys = dict.fromkeys([*COLUMNS, *(key for cell in cells for key in cell.overrides)])
    keys = {key: None for key in keys if key.split(".")[0] not in PLACES}
    rows = []
    for cell in cells:
        run = runs.get(cell.key)
        row = {key: cell.value(key) for key in keys}
        row |= {"part": cell.part, "cell": cell.key, "sees_true_labels": cell.told_truth}
        row |= {"status": run.status.lower() if run else "missing"}
        row |= {"run_id": run.run_id if run else ""}
        row |= {tag: run.tags.get(tag, "") if run else "" for tag in TAGS}
        rows.append(row | (run.metrics if run and run.status == "FINISHED" else {}))
    return pd.DataFrame(rows)
