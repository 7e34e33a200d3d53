"""Record a fit of a user's table as an MLflow run."""

import json
import os
import uuid
from dataclasses import asdict
from pathlib import Path
from typing import Any

import yaml

from pu_bench.data.datasets import Dataset
from pu_bench.experiments.store.data_hash import data_hash
from pu_bench.experiments.store.runs import CONFIG, Run, environment, now
from pu_bench.experiments.store.tracking import Store
from pu_bench.tables.result import TableFit

METRICS = {  # MLflow's names for the summary's figures
    "rows": "data/rows",
    "labelled": "data/labelled",
    "prior": "prior/used",
    "noise_rate": "noise/estimated",
    "pu_auc": "validation/pu_auc",
    "hidden_positives": "data/hidden_positives",
    "hidden_positives_at_most": "data/hidden_positives_at_most",
    "checked": "review/checked",
    "found": "review/found",
    "found_share": "review/found_share",
}


def open_store(tracking_uri: str | None) -> Store:
    """The store that sweeps in this folder use too."""
    return Store(tracking_uri or os.environ.get("MLFLOW_TRACKING_URI"), Path("outputs").absolute())


def log_fit(store: Store, found: TableFit, command: str, started: int) -> None:
    """Record a fit, with none of its rows. The run has no `cell` tag, so no report counts it."""
    table, choices = found.table, found.choices
    settings: dict[str, Any] = {
        "prior": choices.prior,
        "group": choices.group,
        "seed": choices.seed,
    }
    settings |= {"method": found.summary["method"], "file": table.name, "label": table.label}
    settings |= {"columns": ", ".join(table.values), "scenario": table.scenario}
    if choices.blocks:
        settings["block"] = ", ".join(choices.blocks)
    if pretrained := choices.pretrained:
        settings |= {"encoder": pretrained.name, "encoder_hash": pretrained.expected_hash}
        settings["encoder_revision"] = pretrained.revision()
    figures = found.summary
    metrics = {name: figures[key] for key, name in METRICS.items() if figures[key] is not None}
    params = {key: str(value) for key, value in settings.items()}
    resolved = settings | {"columns": table.schema.kinds, "reading": asdict(table.schema.notation)}
    plain = json.loads(json.dumps(resolved, default=str))
    config = yaml.safe_dump(plain, sort_keys=False, allow_unicode=True)
    data = data_hash(Dataset(table.values, table.labelled))
    tags = environment() | {"command": command, "config": config, "data": data}
    # A warning's text may quote the user's cells, so its kind alone is logged.
    figures["warnings"] = [{"kind": warning["kind"]} for warning in figures["warnings"]]
    tags |= {
        "trust": figures["trust"],
        "warnings": ",".join(w["kind"] for w in figures["warnings"]),
    }
    files = {CONFIG: config.encode(), "summary.json": json.dumps(figures, indent=2).encode()}
    name = f"fit {Path(params['file']).name}"[:200]
    run = Run(name, "FINISHED", started, now(), params, metrics, tags, files=files)
    store.log({uuid.uuid4().hex: run}, resume=False)
