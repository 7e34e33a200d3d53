"""Keep what was learnt from the marks, so that a later round only has the answers to learn."""

import json
from contextlib import suppress
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import joblib
import pandas as pd

from pu_bench.errors import InputError
from pu_bench.saved import container
from pu_bench.tables.analysis import Analysis, Choices
from pu_bench.tables.marking import MarkedTable
from pu_bench.tables.model import load

FILE = "analysis.zip"
_latest: dict[str, Analysis] = {}  # one at most, by its fingerprint


def fingerprint(table: MarkedTable, choices: Choices) -> str:
    """A hash of all that an analysis depends on."""
    splitters = [name for name in (choices.group, *choices.blocks) if name]
    cells = pd.concat([table.values, table.frame[splitters].astype(str)], axis=1)
    settings = {name: estimator.get_params() for name, estimator in choices.estimators.items()}
    described = [
        table.schema,
        table.scenario,
        settings,
        replace(choices, estimators={}, weights=None),
    ]
    rows = pd.util.hash_pandas_object(cells, index=False).to_numpy()
    arrays = [rows, table.labelled, table.negative, choices.weights]
    return str(joblib.hash([version("pu-bench"), json.dumps(described, default=repr), *arrays]))


def remember(key: str, analysis: Analysis) -> None:
    _latest.clear()
    _latest[key] = analysis


def recall(key: str) -> Analysis | None:
    return _latest.get(key)


def save(key: str, analysis: Analysis, folder: Path) -> None:
    """Write all but the model, which the folder has already."""
    (folder / FILE).write_bytes(container.dumps([key, vars(analysis) | {"model": None}]))


def remember_folder(folder: Path) -> None:
    """Remember the analysis that `save` wrote. It only saves time, so one that fails is left."""
    with suppress(InputError, OSError, BadZipFile, TypeError):
        key, fields = container.loads((folder / FILE).read_bytes())
        remember(key, Analysis(**fields | {"model": load(folder)}))
