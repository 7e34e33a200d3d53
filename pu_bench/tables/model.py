"""The model that `fit` keeps, and its two files."""

import hashlib
import json
from dataclasses import asdict, dataclass
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pu_bench.arrays import Matrix, Scores
from pu_bench.columns.features import EmbeddedText, Featurizer
from pu_bench.columns.messages import Caution
from pu_bench.columns.options import Notation
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.checked import Adjustment
from pu_bench.errors import InputError
from pu_bench.saved import container, migrate
from pu_bench.scoring import ranking_scores
from pu_bench.tables import suspects
from pu_bench.tables.drift import Profile, drift
from pu_bench.tables.writing import MANIFEST

FORMAT = 4


@dataclass(frozen=True)
class TableModel:
    """All that is needed to score new rows. Its fields are those of the saved format."""

    method: str
    featurizer: Featurizer
    estimator: BaseEstimator
    calibration: Calibration
    adjustment: Adjustment | None  # from checked rows
    has_signal: bool
    profiles: dict[str, Profile]  # of the fitted columns, to compare new ones with

    def score(
        self, frame: pd.DataFrame, notation: Notation
    ) -> tuple[dict[str, np.ndarray], list[Caution]]:
        """The columns to add to a tidy DataFrame, and the reasons to distrust them."""
        fitted = self.featurizer.schema
        schema = fitted.for_table(frame, notation)
        values, cautions = schema.parse(frame)
        new_codes = [code for code in notation.missing if code not in fitted.notation.missing]
        cautions += suspects.emptied_cells(frame, schema, new_codes)[1]
        cautions += [*suspects.of_values(frame, values), *drift(self.profiles, values)]
        if not self.has_signal:
            text = "this model found no signal, so its scores mean nothing"
            cautions.append(Caution("no_signal", text))
        X = self.featurizer.transform(values)
        return self.columns_for(self.probabilities(ranking_scores(self.estimator, X), X)), cautions

    def probabilities(self, scores: Scores, X: Matrix) -> np.ndarray:
        if self.adjustment is None:
            return self.calibration.probabilities(scores)
        logits = self.adjustment.logits(self.calibration.logits(scores), X)
        return Calibration(1.0, 0.0).probabilities(logits)

    def columns_for(self, probabilities: np.ndarray) -> dict[str, np.ndarray]:
        """What is added to the user's rows. With no signal, no row is called positive."""
        called = (probabilities > 0.5) & self.has_signal
        return {"pu_probability": probabilities, "pu_prediction": called.astype(int)}

    def save(self, folder: Path) -> None:
        """Write the two files, unless `load_model` would refuse them."""
        try:
            content = container.dumps(self)
            container.loads(content)
        except Exception as error:  # a user's object may raise anything
            raise InputError(
                f"cannot save {self.method}: {error}. A saved model runs no code of its own, so "
                "use scikit-learn's or pu-bench's estimators, or pickle the result yourself"
            ) from error
        manifest = {
            "format": FORMAT,
            "method": self.method,
            "columns": self.featurizer.schema.kinds,
            "notation": asdict(self.featurizer.schema.notation),
            "sha256": hashlib.sha256(content).hexdigest(),
            "versions": {name: version(name) for name in ("pu-bench", "scikit-learn")},
        }
        for step in self.featurizer.steps.values():
            if isinstance(step, EmbeddedText):
                manifest["encoder"] = {
                    "name": step.pretrained.name,
                    "hash": step.pretrained.expected_hash,
                }
        (folder / container.FILE).write_bytes(content)
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def load_model(folder: Path) -> TableModel:
    """The model that `TableModel.save` wrote in this folder."""
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} has no {MANIFEST}; give the folder that pu-bench fit wrote")
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] not in range(1, FORMAT + 1):
            raise InputError(
                f"it has format {manifest['format']}, and this pu-bench reads up to {FORMAT}"
            )
        file = folder / migrate.model_file(manifest["format"])
        if manifest["sha256"] != hashlib.sha256(content := file.read_bytes()).hexdigest():
            raise InputError(f"{file.name} is damaged")
        model = container.loads(content)
        if not isinstance(model, TableModel):
            raise InputError("it is not one of pu-bench's")
    except Exception as error:
        reason = error if isinstance(error, InputError) else f"it is damaged ({error!r})"
        raise InputError(f"cannot load the model in {folder}: {reason}") from error
    return model
