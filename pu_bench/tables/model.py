"""The model that `fit` keeps, and its two files."""

import hashlib
import json
import warnings
from dataclasses import asdict, dataclass
from importlib.metadata import version
from numbers import Integral, Real
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pu_bench.arrays import Matrix, Rows, Scores
from pu_bench.columns.features import EmbeddedText, Featurizer
from pu_bench.columns.frames import tidy
from pu_bench.columns.messages import Caution, setting
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import Schema
from pu_bench.columns.tally import Tally
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.checked import Adjustment
from pu_bench.errors import InputError
from pu_bench.saved import container, migrate
from pu_bench.scoring import ranking_scores
from pu_bench.tables import suspects
from pu_bench.tables.drift import Profile, drift
from pu_bench.tables.folder import finish
from pu_bench.tables.reasons import Reasons
from pu_bench.tables.writing import MANIFEST, beside

FORMAT = 4


@dataclass(frozen=True)
class Wanted:
    """What `predict` is asked for. `TableModel.predict` describes each."""

    top: int | None = None
    reasons: bool = False
    miss_cost: float | None = None
    false_alarm_cost: float | None = None

    def __post_init__(self) -> None:
        if self.top is not None and not (isinstance(self.top, Integral) and self.top > 0):
            raise InputError(f"{setting('top', self.top)} should be a whole number, at least 1")
        costs = self.miss_cost, self.false_alarm_cost
        if self.has_costs and not all(isinstance(c, Real) and 0 < c < np.inf for c in costs):
            raise InputError(
                f"give both {setting('miss_cost')} and {setting('false_alarm_cost')}, as numbers "
                "above 0"
            )

    @property
    def has_costs(self) -> bool:
        return (self.miss_cost, self.false_alarm_cost) != (None, None)

    @property
    def threshold(self) -> float:
        """The chance above which taking a row costs less than leaving it."""
        miss, false_alarm = self.miss_cost or 1, self.false_alarm_cost or 1
        return false_alarm / (miss + false_alarm)


class Scored(NamedTuple):
    rows: Rows  # those to keep
    added: dict[str, np.ndarray]  # our columns for them
    cautions: list[Caution]  # any cause for distrust


@dataclass(frozen=True)
class TableModel:
    """A model that `fit` made, as `pu_bench.load` gives it. `predict` scores new rows.

    Attributes
    ----------
    method : str
        The method that was chosen.
    knows_chances : bool
        Whether answers have made `pu_probability` a chance. If not, it only ranks the rows.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import pu_bench
    >>> frame = pd.DataFrame({"spend": np.linspace(0, 99.5, 200)})
    >>> frame["is_client"] = (frame["spend"] > 60) & (frame.index % 2 == 0)
    >>> found = pu_bench.fit_table(frame, "is_client", method="boosting", log=False, progress=False)
    >>> with TemporaryDirectory() as folder:
    ...     found.save(folder)
    ...     model = pu_bench.load(folder)
    >>> model.predict(pd.DataFrame({"spend": [10, 90]}), top=1, reasons=True)["pu_reasons"].tolist()
    ['spend = 90 (high)']
    """

    # These fields are those of the saved format.
    method: str
    featurizer: Featurizer
    estimator: BaseEstimator
    calibration: Calibration
    adjustment: Adjustment | None  # from the answers
    has_signal: bool
    profiles: dict[str, Profile]  # of the fitted columns, to compare new ones with
    knows_chances: bool = False
    reasons: Reasons | None = None

    def predict(
        self,
        frame: pd.DataFrame,
        *,
        top: int | None = None,
        reasons: bool = False,
        miss_cost: float | None = None,
        false_alarm_cost: float | None = None,
    ) -> pd.DataFrame:
        """Score new rows. It warns of columns that have shifted or emptied since the fit.

        Parameters
        ----------
        frame : DataFrame
            It needs the columns that were learnt from, in any order, and no label.
        top : int or None, default=None
            Keep only so many rows, the highest first. None keeps all, in their order.
        reasons : bool, default=False
            Whether to add `pu_reasons`: the columns, values and words that raised each score.
        miss_cost, false_alarm_cost : float or None, default=None
            The costs of leaving a positive, and of taking a negative. `pu_prediction` is then 1
            where taking the row costs less. They need a model that `knows_chances`.

        Returns
        -------
        DataFrame
            A copy of `frame` with `pu_probability` and `pu_prediction`.
        """
        wanted = Wanted(top, reasons, miss_cost, false_alarm_cost)
        schema = self.featurizer.schema.for_table(table := tidy(frame), Notation())
        rows, added, cautions = self.score(table, schema, wanted)
        for caution in cautions:
            warnings.warn(caution.text, stacklevel=2)
        return beside(frame.iloc[rows], added)

    def score(
        self, frame: pd.DataFrame, schema: Schema, wanted: Wanted, tally: Tally | None = None
    ) -> Scored:
        """Score a tidy DataFrame, which `schema` parses."""
        if wanted.has_costs and not self.knows_chances:
            raise InputError(
                f"{setting('miss_cost')} needs chances, and this model's scores only rank; answer "
                f"the rows in its to_check.csv and fit again, or give {setting('top')}"
            )
        if wanted.reasons and not self.reasons:
            raise InputError(
                f"this model holds nothing for {setting('reasons', True)}; fit it again"
            )
        values, cautions = schema.parse(frame, tally)
        fitted_codes = self.featurizer.schema.notation.missing
        new_codes = [code for code in schema.notation.missing if code not in fitted_codes]
        cautions += suspects.emptied_cells(frame, schema, new_codes)[1]
        cautions += [*suspects.of_values(frame, values), *drift(self.profiles, values)]
        if not self.has_signal:
            text = "this model found no signal, so its scores mean nothing"
            cautions.append(Caution("no_signal", text))
        X = self.featurizer.transform(values)
        probabilities = self.probabilities(ranking_scores(self.estimator, X), X)
        rows = np.arange(len(frame))
        if wanted.top is not None:
            rows = np.argsort(-probabilities, kind="stable")[: wanted.top]
        added = self.columns_for(probabilities[rows], wanted.threshold)
        if wanted.reasons and self.reasons:
            added["pu_reasons"] = self.reasons.explain(self.featurizer, X[rows], frame.iloc[rows])
        return Scored(rows, added, cautions)

    def probabilities(self, scores: Scores, X: Matrix) -> np.ndarray:
        if self.adjustment is None:
            return self.calibration.probabilities(scores)
        logits = self.adjustment.logits(self.calibration.logits(scores), X)
        return Calibration(1.0, 0.0).probabilities(logits)

    def columns_for(
        self, probabilities: np.ndarray, threshold: float = 0.5
    ) -> dict[str, np.ndarray]:
        """What is added to the user's rows. With no signal, no row is called positive."""
        called = (probabilities > threshold) & self.has_signal
        return {"pu_probability": probabilities, "pu_prediction": called.astype(int)}

    def save(self, folder: Path) -> None:
        """Write the two files, unless `load` would refuse them."""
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
                    "revision": step.pretrained.revision(),
                }
        (folder / container.FILE).write_bytes(content)
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n", encoding="utf-8")


def load(folder: str | Path) -> TableModel:
    """Open the model that `pu-bench fit` or `TableFit.save` wrote. No code in it is run.

    Parameters
    ----------
    folder : str or Path
        The folder that holds `model.json`.

    Returns
    -------
    TableModel
        Its `predict(frame)` gives the scores of `pu-bench predict`.

    Examples
    --------
    >>> import pu_bench
    >>> pu_bench.load("nowhere")
    Traceback (most recent call last):
    pu_bench.errors.InputError: nowhere has no model.json; give the folder that pu-bench fit wrote
    """
    finish(folder := Path(folder).expanduser())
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
