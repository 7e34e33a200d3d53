"""`pu-bench fit` on a million rows of 30 columns."""

import json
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
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_table(1_000_000, folder / "a.csv")
        used = timed(folder, "pu_bench", "fit a.csv --label mark --out model")
        found = json.loads((folder / "model" / "summary.json").read_text())
    print(
        f"{used['ended']:.0f} s, {used['cpu']:.0f} CPU s, {used['memory'] / 1e9:.1f} GB; "
        f"{found['method']}, AUC {found['pu_auc']:.4f}, "
        f"prior at most {found['prior_at_most']:.3f} against a true 0.2"
    )


if __name__ == "__main__":
    main()
