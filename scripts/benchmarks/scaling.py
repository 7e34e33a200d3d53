"""How time grows with the cells and the rows; a report over 10,000 runs; and --help."""

import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

import pu_bench
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.request import Request
from pu_bench.experiments.store.tracking import Store
from scripts.benchmarks.commands import timed

SWEEP = "run -m method=upu,nnpu,ramp,trunc_logistic noise.rate=0,0.2,0.4,0.6"


def growth(folder: Path, what: str, template: str, size: int) -> None:
    small, large = (
        timed(folder, "pu_bench", f"{SWEEP} {template.format(n)} output_dir={what}{n}")
        for n in (size, 10 * size)
    )
    ratio = large["ended"] / small["ended"]
    after = (large["ended"] - large["Cells:"]) / (small["ended"] - small["Cells:"])
    print(
        f"Ten times the {what}: {small['ended']:.1f} s, then {large['ended']:.1f} s: "
        f"{ratio:.1f} times, or {after:.1f} without the start-up"
    )


def large_report(folder: Path, overrides: str = "seed=range(0,27)") -> None:
    """The store is filled with copies of real runs, one for each cell, since only time is measured."""
    grid = {"dataset": "heart", "method": ["nnpu", "noise_aware"], "workers": 0}
    # The store is named, so that MLFLOW_TRACKING_URI cannot send these runs to a real one.
    grid["tracking.uri"] = str(folder / "large" / "mlflow.db")
    pu_bench.sweep(grid, folder / "large", progress=False)
    store = Store(None, folder / "large")
    like = {run.params["method"]: store.whole(run, ()) for run in store.runs()}
    cells = Grid(Request(("experiment=paper", *overrides.split()), multirun=True)).cells
    copies = {}
    for key, cell in {cell.key: cell for cell in cells}.items():
        run = like["noise_aware" if cell.condition.part == "ours" else "nnpu"]
        copies[uuid.uuid4().hex] = replace(run, tags=run.tags | {"cell": key})
    store.log(copies, resume=False)
    seconds = timed(folder, "pu_bench", f"report {overrides} output_dir=large")["ended"]
    print(f"A report over {len(copies):,} runs: {seconds:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for words in ("--help", "run --help"):
            print(f"pu-bench {words}: {timed(folder, 'pu_bench', words)['ended']:.2f} s")
        large_report(folder)
        growth(folder, "cells", "seed=range(0,{})", 10)
        growth(folder, "rows", "seed=0,1 +dataset.rows={}", 20_000)


if __name__ == "__main__":
    main()
