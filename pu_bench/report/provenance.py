"""Where a report's runs came from."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from pu_bench.report.runs import where
from pu_bench.report.spreadsheets import write_csv


def mixed_modules(listings: Iterable[str]) -> list[str]:
    """The modules that have more than one hash in listings of the form "hash:name hash:name"."""
    entries = {entry for listing in set(listings) for entry in listing.split()}
    versions = Counter(entry.partition(":")[2] for entry in entries)
    return sorted(name for name, count in versions.items() if name and count > 1)


def describe_runs(runs: pd.DataFrame) -> dict[str, Any]:
    """What a page says under "The runs"."""
    finished = where(runs, {"status": "finished"})
    sources = ("commit", "device", "versions")
    return {
        "counts": runs["status"].value_counts().to_dict(),
        "failures": where(runs, {"status": "failed"}).to_dict("records"),
        "mixed_code": mixed_modules(finished["modules"]),
        "sources": {key: finished[key].value_counts().to_dict() for key in sources},
    }


def write_runs(runs: pd.DataFrame, path: Path) -> None:
    """Write the table of runs, less the two columns that are too long to read."""
    write_csv(runs.drop(columns=["modules", "risk_by_epoch"], errors="ignore"), path)
