"""A fit's figures, for `summary.json` and for MLflow."""

import uuid
from typing import Any

from pu_bench.data.tables.labelled import LabelledTable
from pu_bench.experiments.store.runs import Run, environment, now
from pu_bench.experiments.store.tracking import Store
from pu_bench.tabular.analysis import Analysis
from pu_bench.tabular.validation import TOP_SHARES


def summary(read: LabelledTable, analysis: Analysis) -> dict[str, Any]:
    """With no signal the estimates are None."""
    found, best = analysis.estimates, analysis.best
    return {
        "rows": len(read.marks),
        "labelled": int(read.marks.sum()),
        "method": best.name,
        "signal": found is not None,
        "prior": found and found.prior,
        "prior_interval": found and found.prior_interval,
        "noise_rate": found and found.noise_rate,
        "noise_rate_interval": found and found.noise_interval,
        "pu_auc": best.auc,
        "marks_in_top": {
            f"{share:.0%}": n for share, n in zip(TOP_SHARES, best.found, strict=True)
        },
    }


def log_fit(
    store: Store, read: LabelledTable, analysis: Analysis, settings: dict[str, Any], started: int
) -> None:
    """The run has no `cell` tag, so no report counts it."""
    figures = summary(read, analysis)
    names = {
        "rows": "data/rows",
        "labelled": "data/labelled",
        "prior": "prior/used",
        "noise_rate": "noise/estimated",
        "pu_auc": "validation/pu_auc",
    }
    metrics = {name: figures[key] for key, name in names.items() if figures[key] is not None}
    params = settings | {"file": read.table.path, "label": read.label, "method": figures["method"]}
    params["columns"] = ", ".join(read.values)
    name = f"fit {read.table.path.name}"[:200]
    texts = {key: str(value) for key, value in params.items()}
    run = Run(name, "FINISHED", started, now(), texts, metrics, environment())
    store.log({uuid.uuid4().hex: run}, resume=False)
