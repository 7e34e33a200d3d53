"""Infer a table's schema, parse it, and find its marks: all that comes before the learning."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import pandas as pd
from scipy.special import logit

from pu_bench.arrays import Mask, RowWeights
from pu_bench.checks import Scenario
from pu_bench.columns.frames import find_column, origin
from pu_bench.columns.labels import read_label
from pu_bench.columns.messages import Caution, joined, listed, setting
from pu_bench.columns.options import USED, Notation
from pu_bench.columns.schema import Schema
from pu_bench.correction.rates import TINY
from pu_bench.data.marks import population
from pu_bench.data.weights import read_weights
from pu_bench.errors import InputError
from pu_bench.tables import positives, suspects

# What an earlier fit wrote beside the user's columns. It was computed from the marks.
OUR_COLUMNS = (
    *("pu_probability", "pu_prediction", "pu_hidden_positive", "pu_wrong_mark"),
    *("pu_row", "pu_is_positive", "pu_key", "pu_answer", "pu_reasons"),
)


@dataclass(frozen=True)
class MarkSource:
    """Where the marks are: in the column `label`, or in the table `positives`."""

    label: Hashable = None
    positive: Sequence[str] = ()  # values of the label, or tests such as ">0"
    negative: Sequence[str] = ()
    positives: pd.DataFrame | None = None
    key: Hashable = None  # the column by which `positives` names rows
    scenario: Scenario = "single_set"

    def __post_init__(self) -> None:
        label, second = setting("label"), setting("positives")
        if self.scenario not in get_args(Scenario):
            choices = listed(get_args(Scenario))
            raise InputError(f"{setting('scenario', self.scenario)} should be one of {choices}")
        if (self.label is None) == (self.positives is None):
            raise InputError(
                f"give either {label}, the column that holds the marks, or {second}, which lists "
                "them, but not both"
            )
        if self.label is None and (self.positive or self.negative):
            given = setting("positive" if self.positive else "negative")
            raise InputError(f"{given} names values of {label}, so it does not go with {second}")
        if self.positives is None and self.key is not None:
            raise InputError(
                f"{setting('key')} goes with {second}; to leave a column out, give {setting('ignore')}"
            )


@dataclass(frozen=True)
class MarkedTable:
    """What a fit learns from, beside the cells as the user gave them."""

    frame: pd.DataFrame  # with a separate sample of positives, if there is one, as its last rows
    schema: Schema  # of every column, with "label" and "ignored" among the kinds
    values: pd.DataFrame  # the columns that are learnt from, typed
    label: str | None
    labelled: Mask  # True where the row is marked as positive
    negative: Mask  # True where the row is known not to be positive
    scenario: Scenario
    notes: list[str]  # how the table was read, and how the marks were found
    cautions: list[Caution]

    @property
    def name(self) -> str:
        return origin(self.frame).name

    @property
    def unknown(self) -> Mask:
        return ~self.labelled & ~self.negative

    @property
    def population(self) -> Mask:
        """The rows among which the prior is the share of positives."""
        return population(self.labelled, self.scenario)

    def shift_to_population(self, hidden: float, right_marks: float) -> float:
        """What turns log-odds among the marked and unknown rows into those of the population."""
        counted = right_marks if self.scenario == "single_set" else 0
        shares = [
            (hidden + right_marks) / (~self.negative).sum(),
            (hidden + counted) / self.population.sum(),
        ]
        return float(np.diff(logit(np.clip(shares, TINY, 1 - TINY)))[0])

    def description(self) -> Iterator[str]:
        """The lines that tell the user how the table was read."""
        yield from self.notes
        marks, negatives = self.labelled.sum(), self.negative.sum()
        known = f", {negatives:,} known to be negative" if negatives else ""
        unknown = self.unknown.sum()
        yield f"{len(self.frame):,} rows: {marks:,} marked{known} and {unknown:,} unknown"
        for kind in dict.fromkeys(self.schema.kinds.values()):
            names = (name for name, its in self.schema.kinds.items() if its == kind)
            heading = kind if kind in (*USED, "label") else f"left out, {kind}"
            yield f"  {heading}: {joined(names, 60)}"


def mark_table(
    frame: pd.DataFrame,
    source: MarkSource,
    notation: Notation,
    ignore: Sequence[Hashable],
    kinds: Mapping[Hashable, str],
) -> MarkedTable:
    """Read a tidy DataFrame. `kinds` are those that the user gave."""
    if unknown := [str(kind) for kind in kinds.values() if kind not in USED]:
        raise InputError(f"{setting('kind')} has {listed(unknown)}; choose from {listed(USED)}")
    given = {name: "ignored" for name in OUR_COLUMNS if name in frame}
    given |= {find_column(frame, name, setting("kind")): kind for name, kind in kinds.items()}
    given |= {find_column(frame, name, "to be left out"): "ignored" for name in ignore}
    label = None if source.label is None else find_column(frame, source.label, "the label")
    key = None if source.key is None else find_column(frame, source.key, setting("key"))
    given |= {name: kind for name, kind in ((label, "label"), (key, "identifier")) if name}

    schema = Schema.infer(frame, notation, given)
    values, cautions = schema.parse(frame)
    if source.positives is None:
        marks = read_label(frame[label], source.positive, source.negative, schema.notation)
    else:
        main = positives.Parsed(frame, schema, values)
        (frame, schema, values), marks = positives.join(
            main, source.positives, key, source.scenario
        )
    if values.empty:
        raise InputError(f"{setting('positives')} leaves no column to learn from")

    inferred = replace(schema, kinds={n: k for n, k in schema.kinds.items() if n not in given})
    emptied, unused = suspects.emptied_cells(frame, schema, schema.notation.missing)
    cautions += [
        *unused,
        *suspects.of_values(frame, values),
        *suspects.of_kinds(frame, inferred, values),
    ]
    notes = [*origin(frame).notes, *marks.notes, *emptied]
    return MarkedTable(
        frame,
        schema,
        values,
        label,
        marks.labelled,
        marks.negative,
        source.scenario,
        notes,
        [*marks.cautions, *cautions],
    )


def row_weights(table: MarkedTable, name: Hashable) -> RowWeights | None:
    """The numbers in a column of weights, as the methods take them."""
    column = table.frame[find_column(table.frame, name, setting("weight"))]
    schema = Schema({column.name: "number"}, table.schema.notation).for_table(
        table.frame, Notation()
    )
    weights = np.asarray(schema.parse_column(column, "number")[0])
    if not (is_usable := weights >= 0).all():
        raise InputError(
            f"{setting('weight', name)} needs a number, at least 0, in every row, but "
            f"{np.sum(~is_usable):,} rows have none, such as data row {is_usable.argmin() + 1}"
        )
    if not (weights[table.labelled].any() and weights[table.unknown].any()):
        raise InputError(f"{setting('weight', name)} is 0 for every mark, or for every unknown row")
    return read_weights(weights, len(weights))
