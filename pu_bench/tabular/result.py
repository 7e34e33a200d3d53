"""What a fit found, as DataFrames and as a saved folder."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from pu_bench.correction.rates import chance_label_is_wrong
from pu_bench.data.tables.frames import RawTable
from pu_bench.data.tables.labelled import LabelledTable
from pu_bench.data.tables.options import ReadOptions, setting
from pu_bench.tabular import page, writing
from pu_bench.tabular.analysis import Analysis
from pu_bench.tabular.validation import TOP_SHARES


class TableFit:
    """The result of `pu_bench.fit_table`: every row's score, the estimates, and the model.

    Attributes
    ----------
    scores : DataFrame
        The table with its own index, and two more columns. `pu_probability` is the chance that the
        row is positive, from a model that did not see it. `pu_prediction` is 1 above one half.
    candidates : DataFrame
        The unlabelled rows, likeliest first. `pu_hidden_positive` is the chance of being positive,
        given that the row has no label. It is empty if no signal was found, as is the next.
    doubtful_marks : DataFrame
        The labelled rows, by `pu_wrong_mark`, the chance that the label is wrong.
    summary : dict
        What summary.json holds: `prior`, `noise_rate`, their intervals, `method`, `pu_auc` and more.
    findings : list of str
        The result in a few sentences.
    cautions : list of str
        What may be wrong with the table.

    Examples
    --------
    >>> from pu_bench import fit_table
    >>> frame = pd.DataFrame({"spend": np.linspace(0, 99.5, 200)})
    >>> frame["is_client"] = (frame["spend"] > 60) & (frame.index % 2 == 0)
    >>> found = fit_table(frame, "is_client", method="weighted_logistic", log=False, progress=False)
    >>> found.predict(pd.DataFrame({"spend": [10, 90]}))["pu_prediction"].tolist()
    [0, 1]
    """

    def __init__(self, frame: pd.DataFrame, read: LabelledTable, analysis: Analysis) -> None:
        self._frame, self._read, self._analysis = frame.copy(deep=False), read, analysis
        self._model = analysis.model
        self._probabilities = self._model.calibration.probabilities(analysis.best.scores)

    def __repr__(self) -> str:
        return "\n".join([f"Method: {self._model.method}", *self.findings])

    @property
    def scores(self) -> pd.DataFrame:
        return _beside(self._frame, self._model.columns_for(self._probabilities))

    @property
    def candidates(self) -> pd.DataFrame:
        return self._listed(self._ranked()["candidates"])

    @property
    def doubtful_marks(self) -> pd.DataFrame:
        return self._listed(self._ranked()["doubtful_marks"])

    @property
    def summary(self) -> dict[str, Any]:
        found, best = self._analysis.estimates, self._analysis.best
        return {
            "rows": len(self._read.labelled),
            "labelled": int(self._read.labelled.sum()),
            "method": best.name,
            "signal": found is not None,
            "prior": found and found.prior,
            "prior_interval": found and found.prior_interval and list(found.prior_interval),
            "noise_rate": found and found.noise_rate,
            "noise_rate_interval": found and list(found.noise_rate_interval),
            "pu_auc": best.auc,
            "marks_in_top": {
                f"{share:.0%}": n for share, n in zip(TOP_SHARES, best.found, strict=True)
            },
        }

    @property
    def findings(self) -> list[str]:
        return page.findings(self._read, self._analysis)

    @property
    def cautions(self) -> list[str]:
        return [
            f"The column {name!r} alone gives the label away. If it was filled in because of the "
            f"mark, fit again with {setting('ignore')} on it."
            for name in self._analysis.giveaways
        ]

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Score new rows. It warns of columns whose values are unlike those fitted.

        Parameters
        ----------
        frame : DataFrame
            It needs the columns that were learnt from, in any order, and no label.

        Returns
        -------
        DataFrame
            A copy of `frame` with `pu_probability` and `pu_prediction`.
        """
        values = self._model.read(RawTable.of(frame), ReadOptions())
        for doubt in self._model.doubts(values):
            warnings.warn(doubt, stacklevel=2)
        return _beside(frame, self._model.columns_for(self._model.probabilities(values)))

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the folder that `pu-bench fit` writes, and that `pu-bench predict` opens.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder.
        overwrite : bool, default=False
            Whether to replace a model that is there. Other files beside it stay.

        Raises
        ------
        InputError
            If the folder cannot be used, or the estimator is not scikit-learn's or pu-bench's.
        """
        folder, cells, lists = Path(folder).expanduser(), self._read.table.cells, self._ranked()
        writing.check_folder(folder, overwrite)
        with writing.drafting(folder) as draft:
            self._model.save(draft)
            scored = self._model.columns_for(self._probabilities)
            writing.write_rows(cells, scored, draft / "scores.csv")
            for name, ranked in lists.items():
                rows = cells.iloc[ranked.index]
                writing.write_rows(rows, self._list_columns(ranked), draft / f"{name}.csv")
            page.write_page(self._read, self._analysis, lists, self.cautions, draft / "report.html")
            (draft / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")

    def _ranked(self) -> dict[str, pd.Series]:
        """For each kind of row, the chance that its label or lack of one misleads, by position."""
        s, found = self._read.labelled, self._analysis.estimates
        order, wrong = np.zeros(0, int), self._probabilities[:0]
        if found:
            order = np.argsort(-self._probabilities, kind="stable")
            logits = logit(self._probabilities)
            wrong = chance_label_is_wrong(logits, s, found.prior, found.noise_rate)
        unlabelled, labelled = order[~s[order]], order[s[order]][::-1]
        return {
            "candidates": pd.Series(wrong[unlabelled], unlabelled, name="pu_hidden_positive"),
            "doubtful_marks": pd.Series(wrong[labelled], labelled, name="pu_wrong_mark"),
        }

    def _list_columns(self, ranked: pd.Series) -> dict[str, np.ndarray]:
        rows = ranked.index.to_numpy()
        return {
            "pu_row": rows + 1,
            "pu_probability": self._probabilities[rows],
            ranked.name: ranked.to_numpy(),
        }

    def _listed(self, ranked: pd.Series) -> pd.DataFrame:
        return _beside(self._frame.iloc[ranked.index], self._list_columns(ranked))


def _beside(frame: pd.DataFrame, added: dict[str, np.ndarray]) -> pd.DataFrame:
    """A copy of the user's columns, then ours."""
    return frame.set_axis(writing.apart_from(frame.columns, added), axis=1).assign(**added)
