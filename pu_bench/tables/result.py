"""What a fit found, as DataFrames and as a saved folder."""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pu_bench.columns.frames import tidy
from pu_bench.columns.options import Notation
from pu_bench.correction.shares import IntervalEstimate
from pu_bench.drafts import drafting
from pu_bench.tables import page, to_check, writing
from pu_bench.tables.analysis import Analysis
from pu_bench.tables.answer import Answer
from pu_bench.tables.marking import MarkedTable
from pu_bench.tables.validation import TOP_SHARES


class TableFit:
    """The result of `pu_bench.fit_table`: every row's score, the estimates, and the model.

    Attributes
    ----------
    scores : DataFrame
        The table with its own index, and two more columns. `pu_probability` is the chance that the
        row is positive, from a model that did not see it. `pu_prediction` is 1 above one half.
    candidates : DataFrame
        The unknown rows, likeliest first. `pu_hidden_positive` is the chance of being positive,
        given that the row has no label. It is empty if no signal was found.
    doubtful_marks : DataFrame
        The labelled rows, by `pu_wrong_mark`, the chance that the label is wrong. It is empty if
        no signal was found.
    to_check : DataFrame
        A random sample of rows, without their labels. Fill in `pu_is_positive` with "yes" or "no",
        and fit again with it as `checked`.
    summary : dict
        What summary.json holds: `hidden_positives`, `prior`, `noise_rate`, their intervals,
        `warnings`, `trust`, `method`, `pu_auc` and more.
    findings : list of str
        The result in three sentences.
    cautions : list of str
        What may be wrong with the table or the result, and what to do about it.

    Examples
    --------
    >>> from pu_bench import fit_table
    >>> frame = pd.DataFrame({"spend": np.linspace(0, 99.5, 200)})
    >>> frame["is_client"] = (frame["spend"] > 60) & (frame.index % 2 == 0)
    >>> found = fit_table(frame, "is_client", method="weighted_logistic", log=False, progress=False)
    >>> found.predict(pd.DataFrame({"spend": [10, 90]}))["pu_prediction"].tolist()
    [0, 1]
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        table: MarkedTable,
        analysis: Analysis,
    ) -> None:
        self._frame, self.table, self.analysis = frame.copy(deep=False), table, analysis
        self._model, self._probabilities = analysis.model, analysis.probabilities
        self._lists = self._ranked()
        cautions, chances = (
            [*analysis.cautions, *table.cautions],
            self._lists["candidates"].to_numpy(),
        )
        self._answer = Answer(table, analysis, cautions, chances)

    def __repr__(self) -> str:
        verdict = self._answer.verdict
        lines = [f"Method: {self._model.method}", *self.findings, verdict.heading]
        return "\n".join([*lines, *(f"  {reason}" for reason in verdict.reasons)])

    @property
    def scores(self) -> pd.DataFrame:
        return _beside(self._frame, self._model.columns_for(self._probabilities))

    @property
    def candidates(self) -> pd.DataFrame:
        return self._listed(self._lists["candidates"])

    @property
    def doubtful_marks(self) -> pd.DataFrame:
        return self._listed(self._lists["doubtful_marks"])

    @property
    def to_check(self) -> pd.DataFrame:
        theirs, ours = self._to_check(self._frame)
        joined = _beside(theirs, ours).astype({to_check.ANSWER: object})
        return joined[[*ours, *joined.columns[: -len(ours)]]]

    @property
    def summary(self) -> dict[str, Any]:
        answer, best, counts = self._answer, self.analysis.best, self.analysis.estimates.counts
        rates, tops = counts and counts.rates, answer.in_top()
        return {
            "rows": len(self.table.labelled),
            "labelled": int(self.table.labelled.sum()),
            "known_negatives": int(self.table.negative.sum()),
            "checked": answer.checked,
            "method": best.name,
            "signal": self._model.has_signal,
            "prior": rates and rates.prior,
            "prior_interval": rates and rates.prior_interval and list(rates.prior_interval),
            "noise_rate": rates and rates.noise_rate,
            "noise_rate_interval": rates and list(rates.noise_rate_interval),
            "hidden_positives": counts and round(counts.hidden.value),
            "hidden_positives_interval": counts and _whole(counts.hidden),
            "positives_in_top": {
                str(size): {"expected": round(count.value), "interval": _whole(count)}
                for size, count in tops.items()
            },
            "pu_auc": best.auc,
            "marks_in_top": {
                f"{share:.0%}": n for share, n in zip(TOP_SHARES, best.found, strict=True)
            },
            "trust": answer.verdict.level,
            "warnings": [{"kind": c.kind, "text": c.text} for c in answer.cautions],
        }

    @property
    def findings(self) -> list[str]:
        return self._answer.sentences

    @property
    def cautions(self) -> list[str]:
        return [caution.text for caution in self._answer.cautions]

    def predict(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Score new rows. It warns of columns that have shifted or emptied since the fit.

        Parameters
        ----------
        frame : DataFrame
            It needs the columns that were learnt from, in any order, and no label.

        Returns
        -------
        DataFrame
            A copy of `frame` with `pu_probability` and `pu_prediction`.
        """
        added, cautions = self._model.score(tidy(frame), Notation())
        for caution in cautions:
            warnings.warn(caution.text, stacklevel=2)
        return _beside(frame, added)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the folder that `pu-bench fit` writes, and that `pu-bench predict` opens.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder.
        overwrite : bool, default=False
            Whether to replace a model that is there. Other files beside it stay, and so does a
            `to_check.csv` in which someone has written.

        Raises
        ------
        InputError
            If the folder cannot be used, or the estimator is not scikit-learn's or pu-bench's.
        """
        folder, cells, lists = Path(folder).expanduser(), self.table.frame, self._lists
        writing.check_folder(folder, overwrite)
        with drafting(folder) as draft:
            self._model.save(draft)
            scored = self._model.columns_for(self._probabilities)
            writing.write_rows(cells, scored, draft / "scores.csv")
            for name, ranked in lists.items():
                rows = cells.iloc[ranked.index]
                writing.write_rows(rows, self._list_columns(ranked), draft / f"{name}.csv")
            if not to_check.was_edited(folder / to_check.FILE, self.table):
                writing.write_rows(*self._to_check(cells), draft / to_check.FILE, ours_first=True)
            page.write_page(self._answer, lists, draft / "report.html")
            (draft / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")

    def _to_check(self, frame: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, np.ndarray]]:
        """The user's columns of the rows to check, and ours."""
        table, choices = self.table, self.analysis.choices
        rows = to_check.draw(table, choices.seed)
        ours = to_check.own_columns(table, rows, choices.checked)
        return frame.iloc[rows, to_check.shown_columns(table)], ours

    def _ranked(self) -> dict[str, pd.Series]:
        """For each kind of row, the chance that its label or lack of one misleads, by position."""
        s, positive = self.table.labelled, self.analysis.estimates.positive
        order = np.lexsort((-self._probabilities, -positive))
        order = order if self._model.has_signal else order[:0]
        unknown, labelled = order[~(s | self.table.negative)[order]], order[s[order]][::-1]
        return {
            "candidates": pd.Series(positive[unknown], unknown, name="pu_hidden_positive"),
            "doubtful_marks": pd.Series(1 - positive[labelled], labelled, name="pu_wrong_mark"),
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


def _whole(count: IntervalEstimate) -> list[int]:
    return [int(np.floor(count.low)), int(np.ceil(count.high))]


def _beside(frame: pd.DataFrame, added: dict[str, np.ndarray]) -> pd.DataFrame:
    """A copy of the user's columns, then ours."""
    return frame.set_axis(writing.apart_from(frame.columns, added), axis=1).assign(**added)
