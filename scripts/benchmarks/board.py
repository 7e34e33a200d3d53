"""Using the shipped leaderboard, in processor time, against a run of one cell."""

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
        cell = min(timed(folder, "pu_bench", f"{ONE_CELL} output_dir={n}")["cpu"] for n in "abc")
        print(f"one cell: {cell:.1f} CPU s")
        for work, lines in WORK.items():
            seconds = sum(timed(folder, "pu_bench", line)["cpu"] for line in lines)
            print(f"{work}: {seconds:.1f} CPU s, {seconds / cell:.1f} times that")


if __name__ == "__main__":
    main()
