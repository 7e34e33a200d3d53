"""How time grows with the cells and the rows; a report over 10,000 runs; and --help."""

import tempfile
import uuid
from dataclasses import replace
from pathlib import Path

from hydra import initialize_config_module
from hydra.core.global_hydra import GlobalHydra

from pu_bench.benchmarks.commands import timed
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.store.tracking import Store

SWEEP = "run -m method=upu,nnpu,ramp,trunc_logistic noise.rate=0,0.2,0.4,0.6"
MANY_SEEDS = "seed=range(0,27)"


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


def large_report(folder: Path) -> None:
    """The store is filled with copies of real runs, one for each cell, since only time is measured."""
    timed(folder, "pu_bench", "run -m dataset=heart method=nnpu,noise_aware output_dir=large")
    store = Store(None, folder / "large")
    like = {
        r.params["method"]: replace(r, risk_by_epoch=store.risk_by_epoch(r.run_id))
        for r in store.runs()
    }
    with initialize_config_module("pu_bench.configs", version_base="1.3"):
        cells = Grid(GlobalHydra.instance().config_loader(), "config").cells(
            ["experiment=paper", MANY_SEEDS]
        )
    copies = {}
    for key, cell in {cell.key: cell for cell in cells}.items():
        run = like["noise_aware" if cell.part == "ours" else "nnpu"]
        copies[uuid.uuid4().hex] = replace(run, tags=run.tags | {"cell": key})
    store.log(copies, resume=False)
    seconds = timed(folder, "pu_bench", f"report {MANY_SEEDS} output_dir=large")["ended"]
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
