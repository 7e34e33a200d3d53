"""The saved model. Loading it builds only the classes named here, and runs no code from the file."""

import hashlib
import json
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pu_bench.arrays import Matrix, Scores
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.checked import Adjustment
from pu_bench.data.tables.cautions import Caution
from pu_bench.data.tables.codes import emptied_cells, unused_codes
from pu_bench.data.tables.columns import typed
from pu_bench.data.tables.encoding import Encoder
from pu_bench.data.tables.frames import RawTable, listed
from pu_bench.data.tables.options import ReadOptions
from pu_bench.data.tables.suspects import value_cautions
from pu_bench.errors import InputError
from pu_bench.scoring import ranking_scores
from pu_bench.tabular import skops_files
from pu_bench.tabular.shift import Profile
from pu_bench.tabular.writing import MANIFEST

FORMAT = 3
CONTENT = "model.skops"


@dataclass(frozen=True)
class Model:
    """All that is needed to score new rows. Its fields are those of the saved format."""

    method: str
    kinds: dict[str, str]  # of the columns that it reads
    options: ReadOptions  # how the fitted table wrote its numbers and dates
    encoder: Encoder
    estimator: BaseEstimator
    calibration: Calibration
    has_signal: bool
    # Format 1 has neither of these.
    profile: Profile | None = None  # of the fitted columns, to compare new ones with
    adjustment: Adjustment | None = None  # from checked rows

    def read(self, table: RawTable, options: ReadOptions) -> pd.DataFrame:
        """The model's columns of a new table, typed as the fitted ones were."""
        return typed(table, self.kinds, options, self.options)[0]

    def probabilities(self, values: pd.DataFrame) -> np.ndarray:
        X = self.encoder.transform(values)
        return self.probabilities_of(ranking_scores(self.estimator, X), X)

    def probabilities_of(self, scores: Scores, X: Matrix) -> np.ndarray:
        if self.adjustment is None:
            return self.calibration.probabilities(scores)
        logits = self.adjustment.logits(self.calibration.logits(scores), X)
        return Calibration(1.0, 0.0).probabilities(logits)

    def columns_for(self, probabilities: np.ndarray) -> dict[str, np.ndarray]:
        """What is added to the user's rows. With no signal, no row is called positive."""
        called = (probabilities > 0.5) & self.has_signal
        return {"pu_probability": probabilities, "pu_prediction": called.astype(int)}

    def cautions(
        self, table: RawTable, values: pd.DataFrame, options: ReadOptions
    ) -> list[Caution]:
        """Reasons to distrust the scores of these new rows."""
        codes = replace(options, missing=(*self.options.missing, *options.missing))
        found = value_cautions(table, self.kinds, values, codes, is_fit=False)
        written = replace(options, decimal=options.decimal or self.options.decimal)
        found += unused_codes(emptied_cells(table, values, written), self.options.missing)
        if self.profile:
            found += self.profile.cautions(values)
        elif len(values) >= 10 and (strange := self.encoder.unfamiliar(values)):
            found.append(
                Caution("shifted", f"most values of {listed(strange)} are unlike those fitted")
            )
        if not self.has_signal:
            found.append(
                Caution("no_signal", "this model found no signal, so its scores mean nothing")
            )
        return found

    def save(self, folder: Path) -> None:
        """Write the two files, unless `load_model` would refuse them."""
        try:
            content = skops_files.dumps(self)
            skops_files.loads(content)
        except Exception as error:  # skops passes on whatever a user's object raises
            raise InputError(
                f"cannot save {self.method}: {error}. A saved model runs no code of its own, so "
                "use scikit-learn's or pu-bench's estimators, or pickle the result yourself"
            ) from error
        manifest = {
            "format": FORMAT,
            "method": self.method,
            "columns": self.kinds,
            "sha256": hashlib.sha256(content).hexdigest(),
            "versions": {name: version(name) for name in ("pu-bench", "scikit-learn", "skops")},
        }
        if pretrained := self.encoder and self.encoder.pretrained:
            manifest["encoder"] = {"name": pretrained.name, "hash": pretrained.expected_hash}
        (folder / CONTENT).write_bytes(content)
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def load_model(folder: Path) -> Model:
    """The model that `Model.save` wrote in this folder, in any format so far."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} has no {MANIFEST}; give the folder that pu-bench fit wrote")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        content = (folder / CONTENT).read_bytes()
        if manifest["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"it has format {manifest['format']}, and this pu-bench reads up to {FORMAT}"
            )
        if manifest["sha256"] != hashlib.sha256(content).hexdigest():
            raise InputError(f"{CONTENT} is damaged")
        model = _loaded(content, manifest)
        if not isinstance(model, Model):
            raise InputError("it is not one of pu-bench's")
    except Exception as error:
        reason = error if isinstance(error, InputError) else f"it is damaged ({error!r})"
        raise InputError(f"cannot load the model in {folder}: {reason}") from error
    return model


def _loaded(content: bytes, manifest: dict[str, Any]) -> object:
    """The checksum has matched, so the likely cause of a failure is another scikit-learn."""
    try:
        return skops_files.loads(content)
    except (TypeError, ValueError) as error:
        saved_by, installed = manifest["versions"]["scikit-learn"], version("scikit-learn")
        if isinstance(error, InputError) or saved_by == installed:
            raise
        raise InputError(
            f"scikit-learn {saved_by} saved it, and {installed} cannot read it ({error}). "
            f"Install scikit-learn {saved_by}, or fit the model again"
        ) from error
