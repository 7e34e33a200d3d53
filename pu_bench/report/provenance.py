"""Where a report's runs came from, and which are lacking."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import pandas as pd

from pu_bench.report.runs import attempted, column, is_imported, where
from pu_bench.report.wording import counted


def mixed_modules(listings: Iterable[str]) -> list[str]:
    """The modules that have more than one hash in listings of the form "hash:name hash:name:part"."""
    entries = {entry for listing in set(listings) for entry in listing.split()}
    versions = Counter(entry.partition(":")[2] for entry in entries)
    return sorted(
        {name.partition(":")[0] for name, count in versions.items() if name and count > 1}
    )


def describe_runs(runs: pd.DataFrame) -> dict[str, Any]:
    """What a page says under "The runs"."""
    finished, tried = where(runs, {"status": "finished"}), runs[attempted(runs)]
    imported = is_imported(finished)
    here, there = (mixed_modules(finished["modules"][rows]) for rows in (~imported, imported))
    exports = tried[is_imported(tried)].groupby([column(tried, "imported"), "commit"])
    sources = ("commit", "device", "versions")
    return {
        "counts": runs["status"].value_counts().to_dict(),
        "failures": where(runs, {"status": "failed"}).to_dict("records"),
        "mixed_code": here,
        "mixed_imports": there,
        "changed_since_import": sorted(set(mixed_modules(finished["modules"])) - {*here, *there}),
        "imports": [{"file": file, "commit": at} | _size(own) for (file, at), own in exports],
        "trained_here": _size(tried[~is_imported(tried)]),
        "sources": {key: finished[key].value_counts().to_dict() for key in sources},
    }


def _size(runs: pd.DataFrame) -> dict[str, Any]:
    """How many runs there are, and of which methods."""
    return {"runs": counted(len(runs), "run"), "methods": sorted(set(map(str, runs["method"])))}


def left_out(runs: pd.DataFrame) -> list[str]:
    """A sentence for the runs that failed or were never run, or lack a metric, or are outdated."""
    sentences, counts = [], Counter(runs["status"])
    words = {"failed": "failed", "missing": "never ran"}
    if absent := " and ".join(f"{counts[key]} {words[key]}" for key in words if counts[key]):
        sentences.append(f"Of {counted(len(runs), 'run')}, {absent}; those are in no mean.")
    for names, n in column(runs, "lacks").value_counts().items():
        sentences.append(f"There is no value of {names} in {counted(n, 'finished run')}.")
    edited = column(runs, "edited_metric")
    for name, n in edited.value_counts().items():
        sentences.append(
            f"Left out as outdated: {counted(n, 'run')} measured by another version of {name}. "
            "Running the experiment again replaces them."
        )
    outdated = where(runs[edited.isna()], {"status": "outdated"})
    if len(outdated):
        files = column(outdated, "dataset.file")
        names = dict.fromkeys(
            f"{dataset} ({file})" if isinstance(file, str) and file else str(dataset)
            for dataset, file in zip(outdated["dataset"], files, strict=True)
        )
        sentences.append(
            f"Left out as outdated: {counted(len(outdated), 'run')} on an older content of the "
            f"data set {', '.join(names)}. Running the experiment again replaces them."
        )
    return sentences
