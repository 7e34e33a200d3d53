"""The time of `pu-bench reproduce`: into an empty folder, and then again."""

import tempfile
from pathlib import Path

from scripts.benchmarks.commands import timed


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        # Untimed, so that the bytecode is compiled and the files are cached.
        timed(Path(name), "pu_bench", "reproduce dry_run=true")
        for work in ("reproduce", "reproduce again"):
            used = timed(Path(name), "pu_bench", "reproduce device=cpu")
            print(f"{work}: {used['ended']:.0f} s")


if __name__ == "__main__":
    main()
