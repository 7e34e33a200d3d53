"""What a fit found, as DataFrames and as a saved folder."""

import copy
import json
import warnings
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import logit

from pu_bench.arrays import Rows
from pu_bench.columns.messages import Caution
from pu_bench.errors import TableWarning
from pu_bench.tables import page, reuse, writing
from pu_bench.tables.analysis import Analysis, Choices
from pu_bench.tables.findings import Findings
from pu_bench.tables.folder import replacing
from pu_bench.tables.model import TableModel
from pu_bench.tables.reasons import Reasons
from pu_bench.tables.review import sheet
from pu_bench.tables.review.lines import ANSWER, ANSWERED, FILE, LISTED_ANSWER
from pu_bench.tables.review.progress import Review
from pu_bench.tables.review.rounds import Rounds


class TableFit:
    """The result of `pu_bench.fit_table`: every row's score, the rows to answer, and the model.

    Attributes
    ----------
    scores : DataFrame
        The table with its own index, and two more columns. `pu_probability` ranks the rows, from a
        model that did not see their marks. Answers make it the chance that a row is positive.
        `pu_prediction`, the best guess, is 1 above one half.
    candidates : DataFrame
        The unknown rows, likeliest first, with `pu_reasons` and `pu_answer`. `pu_hidden_positive`
        is the chance of being positive, given that the row has no label, or NaN until answers fix
        it. There is no row if no signal was found.
    doubtful_marks : DataFrame
        The same for the labelled rows, with `pu_wrong_mark`, the chance that the label is wrong.
    to_check : DataFrame
        The earlier answers, and below them the next rows to answer, without their labels. Fill in
        `pu_is_positive` with "yes" or "no", and fit again with it as `checked`.
    summary : dict
        What summary.json holds: `hidden_positives_at_most`, `hidden_positives`, `found_share`,
        `can_stop`, `warnings`, `trust`, `method`, `pu_auc` and more.
    findings : list of str
        The result in a few sentences, of which the last says what to do next.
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
        choices: Choices,
        analysis: Analysis,
        rounds: Rounds,
        batch_size: int,
        cautions: list[Caution],
    ) -> None:
        self._frame, self.table = frame.copy(deep=False), rounds.finder.table
        self.choices, self.analysis = choices, analysis
        model, scores = analysis.model, analysis.best.scores
        self._X = model.featurizer.transform(self.table.values)
        logits = model.calibration.logits(scores)
        self._review = Review.of(rounds, logits, self._X, batch_size, choices.seed)
        model = replace(model, adjustment=self._review.adjustment)
        self._probabilities = model.probabilities(scores, self._X)
        self._findings = Findings(
            self.table, analysis, self._review, choices.prior, self._probabilities, cautions
        )

    @cached_property
    def _model(self) -> TableModel:
        model, scores = self.analysis.model, logit(self._probabilities)
        return replace(
            model,
            adjustment=self._review.adjustment,
            has_signal=self._findings.has_signal,
            knows_chances=self._review.knows_chances,
            reasons=Reasons.of(model.featurizer, self._X, scores, self.choices.seed),
        )

    def __repr__(self) -> str:
        verdict, (*findings, next_step) = self._findings.verdict, self.findings
        reasons = (f"  {reason}" for reason in verdict.reasons)
        lines = [
            f"Method: {self.analysis.best.name}",
            *findings,
            verdict.heading,
            *reasons,
            next_step,
        ]
        return "\n".join(lines)

    @property
    def scores(self) -> pd.DataFrame:
        return writing.beside(self._frame, self._model.columns_for(self._probabilities))

    @property
    def candidates(self) -> pd.DataFrame:
        return self._beside_rows(self._candidates)

    @property
    def doubtful_marks(self) -> pd.DataFrame:
        return self._beside_rows(self._doubtful_marks)

    @property
    def to_check(self) -> pd.DataFrame:
        review = self._review
        ours, theirs = sheet.lay_out(review.lines, self._frame, review.rounds.finder)
        joined = writing.beside(theirs, ours).astype({ANSWER: object})
        return joined[[*ours, *joined.columns[: -len(ours)]]]

    @property
    def summary(self) -> dict[str, Any]:
        return copy.deepcopy(self._findings.summary)

    @property
    def findings(self) -> list[str]:
        return list(self._findings.sentences)

    @property
    def cautions(self) -> list[str]:
        return [caution.text for caution in self._findings.cautions]

    def predict(self, frame: pd.DataFrame, **options: Any) -> pd.DataFrame:
        """Score new rows, as the model that `pu_bench.load` opens does.

        Parameters
        ----------
        frame : DataFrame
            It needs the columns that were learnt from, in any order, and no label.
        **options
            `top`, `reasons`, `miss_cost` and `false_alarm_cost`, as for `TableModel.predict`.

        Returns
        -------
        DataFrame
            A copy of `frame` with `pu_probability` and `pu_prediction`.
        """
        return self._model.predict(frame, **options)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write the folder that `pu-bench fit` writes, and that `pu-bench predict` opens.

        Parameters
        ----------
        folder : str or Path
            A new or empty folder.
        overwrite : bool, default=False
            Whether to replace a model that is there. Other files beside it stay, and so does
            any that holds an answer or a note which this fit was not given.

        Raises
        ------
        InputError
            If the folder cannot be used, or the estimator is not scikit-learn's or pu-bench's.
        """
        folder, cells, review = Path(folder).expanduser(), self.table.frame, self._review
        writing.check_folder(folder, overwrite)
        lists = {"candidates": self._candidates, "doubtful_marks": self._doubtful_marks}
        with replacing(folder) as draft:
            writing.check_folder(folder, overwrite)  # another fit may have ended since
            self._model.save(draft)
            reuse.save(reuse.fingerprint(self.table, self.choices), self.analysis, draft)
            scored = self._model.columns_for(self._probabilities)
            writing.write_rows(cells, scored, draft / "scores.csv")
            for name, ours in lists.items():
                writing.write_rows(cells.iloc[ours.index], _arrays(ours), draft / f"{name}.csv")
            asked, theirs = sheet.lay_out(review.lines, cells, review.rounds.finder)
            writing.write_rows(theirs, asked, draft / FILE, ours_first=True)
            page.write_page(self._findings, lists, draft / "report.html")
            (draft / "summary.json").write_text(json.dumps(self.summary, indent=2) + "\n")
            for name in sheet.files_with_other_work(folder, review):
                (draft / name).unlink()
                text = f"{folder / name} holds work that this fit was not given, so it is kept"
                warnings.warn(text, TableWarning, stacklevel=2)
            sheet.keep_if_misread(folder / FILE, review.lines)

    @cached_property
    def _candidates(self) -> pd.DataFrame:
        rows, featurizer = self._findings.candidates, self._model.featurizer
        assert self._model.reasons
        reasons = self._model.reasons.explain(
            featurizer, self._X[rows], self.table.frame.iloc[rows]
        )
        listed = self._listed(rows, "pu_hidden_positive", self._review.positive[rows])
        return listed.assign(pu_reasons=reasons)

    @cached_property
    def _doubtful_marks(self) -> pd.DataFrame:
        rows = self._findings.doubtful_marks
        return self._listed(rows, "pu_wrong_mark", 1 - self._review.positive[rows])

    def _listed(self, rows: Rows, name: str, chances: np.ndarray) -> pd.DataFrame:
        """Our columns of a list, indexed by position. A chance that is not known is left empty."""
        review = self._review
        truths, is_known = review.rounds.truths[rows], review.knows_chances | review.answered[rows]
        columns = {
            "pu_row": rows + 1,
            "pu_probability": self._probabilities[rows],
            name: np.where(is_known, chances, np.nan),
            LISTED_ANSWER: np.select(
                [truths == 1, truths == 0], [f"{ANSWERED}yes", f"{ANSWERED}no"], ""
            ),
        }
        return pd.DataFrame(columns, rows)

    def _beside_rows(self, ours: pd.DataFrame) -> pd.DataFrame:
        return writing.beside(self._frame.iloc[ours.index], _arrays(ours))


def _arrays(frame: pd.DataFrame) -> dict[str, np.ndarray]:
    return {name: column.to_numpy() for name, column in frame.items()}
