"""What the default artifacts, and the data set as an input, add to the paper's 240 cells.

Two whole sweeps differ by more than this from chance alone. So the sweep is timed once, and its runs
are then saved and logged again, with these and without.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

from pu_bench.experiments.store import pending
from pu_bench.experiments.store.runs import CONFIG, Run
from pu_bench.experiments.store.tracking import Store
from scripts.benchmarks.commands import timed
from scripts.benchmarks.sweep import GRID, RATES


def seconds_to_log(runs: list[Run], folder: Path) -> float:
    store = Store(None, folder)
    pending.prepare(store.pending)
    store.experiment_id  # noqa: B018 (making the store is not timed)
    start = time.perf_counter()
    for run in runs:
        pending.save(run, store.pending)
    pending.deliver(store)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        whole = timed(folder, "pu_bench", f"run -m {GRID} noise.rate={RATES} device=cpu")["ended"]
        store = Store(None, folder / "outputs")
        runs = [store.whole(run, [CONFIG]) for run in store.runs()]
        # A run that names no data set gets no input.
        bare = [replace(run, files={}, params=run.params | {"dataset": ""}) for run in runs]
        added = seconds_to_log(runs, folder / "with") - seconds_to_log(bare, folder / "without")
    print(f"{len(runs)} cells: {whole:.1f} s, of which artifacts take {added:.2f} s")
    print(f"Time against a sweep without them: {whole / (whole - added):.3f}")


if __name__ == "__main__":
    main()
