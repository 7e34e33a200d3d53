"""Where a user's projects share what is slow to make."""

import os
from pathlib import Path


def cache_folder() -> Path:
    return Path(os.environ.get("PU_BENCH_CACHE") or "~/.cache/pu-bench").expanduser().absolute()
