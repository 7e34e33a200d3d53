"""`pu-bench fit` on a million rows of 30 columns, and on a tenth as many."""

import json
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from scripts.benchmarks.commands import timed


def write_table(rows: int, path: Path) -> None:
    """25 numbers and 5 categories. A fifth of the rows are positive, and half of those marked."""
    rng = np.random.default_rng(0)
    for first in range(0, rows, 50_000):
        y = rng.random(50_000) < 0.2
        numbers = rng.normal(size=(len(y), 25)) + np.outer(y, np.arange(25) < 8)
        part = pd.DataFrame(numbers.round(4)).add_prefix("number")
        for index in range(5):
            part[f"kind{index}"] = np.array(list("abcdefg"))[
                rng.integers(6, size=len(y)) + y * (index == 0)
            ]
        part["mark"] = (y & (rng.random(len(y)) < 0.5)).astype(int)
        part.to_csv(path, mode="a", header=not first, index=False)


def main() -> None:
    seconds = []
    with tempfile.TemporaryDirectory() as name:
        for rows in (100_000, 1_000_000):
            write_table(rows, Path(name, f"{rows}.csv"))
            moments = timed(Path(name), "pu_bench", f"fit {rows}.csv --label mark --out {rows}")
            seconds.append(moments["ended"])
            found = json.loads(Path(name, str(rows), "summary.json").read_text())
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
            print(
                f"{rows:>9,} rows: {seconds[-1]:.0f} s, "
                f"{peak * (1 if sys.platform == 'darwin' else 1024) / 1e9:.1f} GB; "
                f"{found['method']}, prior {found['prior']:.3f} against a true 0.2"
            )
    print(f"Ten times the rows took {seconds[1] / seconds[0]:.1f} times as long")


if __name__ == "__main__":
    main()
