"""`fit_table`, which `pu-bench fit` also calls."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pu_bench import components
from pu_bench.api.table_runs import log_fit, open_store
from pu_bench.checks import Scenario
from pu_bench.columns.frames import find_column, tidy
from pu_bench.columns.messages import setting
from pu_bench.columns.options import Notation
from pu_bench.console import quietly, say, stages
from pu_bench.correction.folds import FOLDS
from pu_bench.data.pretrained import Pretrained
from pu_bench.errors import InputError, NoSignalWarning, StoreError, TableWarning
from pu_bench.experiments.store.runs import now
from pu_bench.tables import reuse
from pu_bench.tables.analysis import Analysis, Choices, analyse
from pu_bench.tables.candidates import make_candidates, within_reach
from pu_bench.tables.grouping import repeating_identifier
from pu_bench.tables.marking import MarkedTable, MarkSource, mark_table, row_weights
from pu_bench.tables.result import TableFit
from pu_bench.tables.review.identity import RowFinder
from pu_bench.tables.review.reading import read_answers
from pu_bench.tables.review.rounds import close_rounds


def fit_table(
    frame: pd.DataFrame,
    label: Hashable = None,
    *,
    positive: object = None,
    negative: object = None,
    positives: pd.DataFrame | Iterable[object] | None = None,
    key: Hashable = None,
    scenario: Scenario = "single_set",
    missing: object = None,
    ignore: list[Hashable] | Hashable = None,
    kind: Mapping[Hashable, str] | None = None,
    group: Hashable = None,
    block: list[Hashable] | Hashable = None,
    weight: Hashable = None,
    check: int = 200,
    checked: pd.DataFrame | list[pd.DataFrame] | None = None,
    method: str | BaseEstimator | None = None,
    encoder: str | Path | None = None,
    prior: float | None = None,
    seed: int = 0,
    decimal: Literal[".", ","] | None = None,
    date_order: Literal["dmy", "mdy"] | None = None,
    tracking_uri: str | None = None,
    log: bool = True,
    progress: bool = True,
) -> TableFit:
    """Find the likely positives in a table where some rows are labelled and the rest are unknown.

    It compares methods by cross-validation, and scores each row with a model that did not see it, as
    `pu-bench fit` does. Counts come from answers: fill in the result's `to_check`, and call it again.

    Parameters
    ----------
    frame : DataFrame
        Numbers, dates, categories and text, with any index. It is not changed. Identifiers and
        constant columns are left out.
    label : column name, default=None
        1, True or "yes" where a row is known to be positive; 0, -1, False, "no" or empty elsewhere.
    positive : object or list, default=None
        The label's positive values, for any other coding. ">0" marks every count above 0.
    negative : object or list, default=None
        The label's values for rows that are known to be negative. They are never candidates.
    positives : DataFrame, list or None, default=None
        In place of `label`: the positive rows, or their IDs. These are sought in the columns, so
        call `reset_index()` if they are in the index.
    key : column name, default=None
        The column by which `positives` are matched. None takes the one that plainly serves.
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are one sample, or the labelled rows were collected apart from the others,
        as sightings are from random sites. `positives` then adds its rows to `frame`.
    missing : object or list, default=None
        Codes, such as -9999, that mean an empty cell.
    ignore : column name or list of them, default=None
        Columns to leave out.
    kind : dict or None, default=None
        Columns to read as "number", "date", "category" or "text", whatever they look like.
    group : column name, default=None
        Rows with one value here stay in one fold. None takes an identifier that repeats, if any.
    block : column name or list of them, default=None
        Numbers or dates, such as latitude and longitude. Rows that lie close in them share a fold.
    weight : column name, default=None
        How much each row counts in training. The counts that are reported are of rows.
    check : int, default=200
        How many new rows `to_check` has, below the earlier answers.
    checked : DataFrame, list of them or None, default=None
        An earlier result's `to_check`, with answers filled in; or any rows, with a column
        `pu_is_positive`, and their IDs or `pu_row`.
    method : str, classifier or None, default=None
        A name in `list_methods()`, or a scikit-learn classifier, which is copied and trained on
        labelled against unlabelled rows. None compares five methods, or four on a large table.
    encoder : str, path or None, default=None
        A pretrained model that embeds the text columns: "minilm", a name on Hugging Face, or a
        folder. It needs the extra `pu-bench[encoders]`. None takes tf-idf of the words.
    prior : float or None, default=None
        The share of positives among all rows, or under case-control among the unlabelled ones. It is
        an assumption, which the figures that rest on it name, and which answers replace.
    seed : int, default=0
        Fixes the folds and the models.
    decimal : {".", ","} or None, default=None
        The decimal mark of numbers held as strings, where they do not show it.
    date_order : {"dmy", "mdy"} or None, default=None
        Whether dates held as strings have the day or the month first, where they do not show it.
    tracking_uri : str or None, default=None
        The MLflow store. None means MLFLOW_TRACKING_URI, or else outputs/mlflow.db.
    log : bool, default=True
        Whether to record the fit in the MLflow store. With False, nothing is written.
    progress : bool, default=True
        Whether to show how the columns were read, and each stage of the work.

    Returns
    -------
    TableFit
        With `scores`, `summary`, `predict(frame)` and `save(folder)`.

    Notes
    -----
    docs/own-data.md describes each step.

    Examples
    --------
    >>> frame = pd.DataFrame({"spend": [n / 2 for n in range(200)]})
    >>> frame["is_client"] = (frame["spend"] > 60) & (frame.index % 2 == 0)  # half of the clients
    >>> found = fit_table(frame, "is_client", method="weighted_logistic", log=False, progress=False)
    >>> found.summary["hidden_positives"], bool(found.candidates["spend"][:30].min() > 60)
    (None, True)
    >>> sheet = found.to_check
    >>> sheet["pu_is_positive"] = sheet["spend"] > 60  # in practice, someone looks at these rows
    >>> found = fit_table(
    ...     frame, "is_client", checked=sheet, method="weighted_logistic", log=False, progress=False
    ... )
    >>> found.summary["hidden_positives"], found.summary["can_stop"]
    (40, True)
    """
    started, store = now(), open_store(tracking_uri) if log else None
    estimators, pretrained = make_candidates(method, prior, seed), _pretrained(encoder)
    if not (isinstance(check, Integral) and check >= 0):
        raise InputError(f"{setting('check', check)} should be a whole number of rows")
    second = None if positives is None else tidy(_as_table(positives), setting("positives"))
    source = MarkSource(label, _texts(positive), _texts(negative), second, key, scenario)
    notation, left_out = (
        Notation(decimal, date_order, _texts(missing)),
        _several(ignore) + _several(group) + _several(weight),
    )
    table = mark_table(tidy(frame), source, notation, left_out, kind or {})
    choices = Choices(
        within_reach(estimators, table.values),
        seed,
        None if prior is None else float(prior),
        pretrained,
        repeating_identifier(table)
        if group is None
        else find_column(table.frame, group, setting("group")),
        tuple(find_column(table.frame, name, setting("block")) for name in _several(block)),
        None if weight is None else row_weights(table, weight),
    )
    sheets, finder = [tidy(s, setting("checked")) for s in _several(checked)], RowFinder(table)
    lines, unmatched = read_answers(sheets, finder, seed)
    with quietly(not progress):
        _describe(table, choices, is_group_given=group is not None)
        analysis = _analysis(table, choices, may_reuse=bool(lines))
    frame = frame if len(frame) == len(table.frame) else table.frame
    rounds, cautions = close_rounds(lines, finder), [*unmatched, *table.cautions]
    found = TableFit(frame, choices, analysis, rounds, int(check), cautions)
    for caution in found.cautions:
        warnings.warn(caution, TableWarning, stacklevel=2)
    if not found.summary["signal"]:
        warnings.warn(found.findings[0], NoSignalWarning, stacklevel=2)
    try:
        if store:
            log_fit(store, found, "pu_bench.fit_table(...) in Python", started)
    except (StoreError, OSError) as error:
        warnings.warn(f"the fit is not logged: {error}", stacklevel=2)
    return found


def _describe(table: MarkedTable, choices: Choices, is_group_given: bool) -> None:
    say("\n".join(table.description()))
    if choices.group and not is_group_given:
        other = setting("group")
        say(f"Rows with one {choices.group!r} stay in one fold; {other} names another column")


def _analysis(table: MarkedTable, choices: Choices, may_reuse: bool) -> Analysis:
    key = reuse.fingerprint(table, choices)
    if may_reuse and (analysis := reuse.recall(key)):
        say("The table and its marks are unchanged, so only the answers are learnt anew")
        return analysis
    with stages(FOLDS * (len(choices.estimators) + 2 + bool(table.negative.any())) + 4) as stage:
        analysis = analyse(table, choices, stage)
    reuse.remember(key, analysis)
    return analysis


def _several(given: Any) -> list[Any]:
    """An argument that takes one value or several, as a list."""
    is_many = isinstance(given, list | tuple | set | range | np.ndarray | pd.Index | pd.Series)
    return [name for name in (given if is_many else [given]) if name is not None]


def _texts(given: object) -> tuple[str, ...]:
    """Values as a table's cells show them."""
    return tuple(
        str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in _several(given)
    )


def _as_table(positives: object) -> pd.DataFrame:
    if isinstance(positives, pd.DataFrame):
        return positives
    if isinstance(positives, str | Path) or not isinstance(positives, Iterable):
        raise InputError(f"{setting('positives')} takes a DataFrame, or a list of IDs")
    ids = pd.DataFrame(list(positives))
    if list(ids.dtypes) == [bool]:
        raise InputError(
            f"{setting('positives')} takes IDs; add a mask as a column, and name it as the label"
        )
    return ids


def _pretrained(encoder: str | Path | None) -> Pretrained | None:
    """The model that a short name, a name on Hugging Face or a folder means, with its files at hand."""
    if encoder is None or encoder == "none":
        return None
    if not (encoder and isinstance(encoder, str | Path)) or encoder == "suggested":
        raise InputError(
            f"{setting('encoder', encoder)} should be minilm, a name on Hugging Face or a folder"
        )
    name = str(encoder.absolute()) if isinstance(encoder, Path) else encoder
    if name in components.options("encoder"):
        name = components.standalone("encoder", name)["name"]
    return Pretrained(name).pinned()
