"""Using the shipped leaderboard, in processor time, against a run of one cell."""

import os
import tempfile
from pathlib import Path

from scripts.benchmarks.commands import CHECKOUT, timed

ONE_CELL = "run dataset=heart device=cpu"
WORK = {
    "importing the board and ranking one method that it holds": [
        f"import {CHECKOUT / 'results/leaderboard.zip'}",
        "run experiment=leaderboard method=ramp",
    ],
    "reporting the whole board": ["report experiment=leaderboard"],
}


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["PU_BENCH_CACHE"] = name
        first = timed(folder, "pu_bench", f"{ONE_CELL} output_dir=first")["cpu"]
        cell = min(timed(folder, "pu_bench", f"{ONE_CELL} output_dir={n}")["cpu"] for n in "abc")
        print(
            f"one cell: {cell:.1f} CPU s, or {first:.1f} as a user's first, which makes a store anew"
        )
        for work, lines in WORK.items():
            seconds = sum(timed(folder, "pu_bench", line)["cpu"] for line in lines)
            print(
                f"{work}: {seconds:.1f} CPU s, {seconds / cell:.1f} or {seconds / first:.1f} times"
            )


if __name__ == "__main__":
    main()
