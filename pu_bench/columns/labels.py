"""Which rows a label column marks as positive, and which as known negatives."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from pu_bench.arrays import Mask
from pu_bench.columns import cells
from pu_bench.columns.codes import codes_in
from pu_bench.columns.messages import Caution, listed, setting
from pu_bench.columns.options import Notation
from pu_bench.errors import InputError

# As `level_of` spells them, so "yes" is also 1 and true, and "no" is also 0 and false.
DENIALS = ("no", "-1", "n", "f", "neg", "negative", "absent", "absence", "rejected", "nein", "non")
ASSENTS = ("yes", "y", "t", "pos", "positive", "present", "presence", "confirmed", "ja", "oui")
COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}


@dataclass(frozen=True)
class Marks:
    """What is known of each row's class. A row in neither mask is unknown."""

    labelled: Mask
    negative: Mask
    notes: list[str] = field(default_factory=list)
    cautions: list[Caution] = field(default_factory=list)


class Label:
    """A label column's distinct values. Every mask here is over those, and not over rows."""

    def __init__(self, column: pd.Series, notation: Notation) -> None:
        distinct = cells.stripped(column).dictionary_encode()
        text, self.places = distinct.dictionary, np.asarray(distinct.indices)
        self.name, self.decimal = column.name, notation.decimal
        self.typed = np.array(text.to_pylist(), object)
        self.is_code = cells.holds_code(text, notation.missing, self.decimal)
        self.blank = self.is_code | cells.is_among(text, cells.EMPTY)
        self.numbers, self.levels = self._read(text)
        self.numbers[self.is_code] = np.nan

    def _read(self, text: pa.Array) -> tuple[np.ndarray, np.ndarray]:
        """Each value as a number or NaN, and in one spelling. A band such as <30 is no number."""
        point, comma = (cells.read_numbers(text, mark)[0] for mark in (".", ","))
        first, second = (comma, point) if self.decimal == "," else (point, comma)
        numbers = np.where(np.isnan(first), second, first)
        numbers[cells.matches(text, r"[<>≤≥].*|\D*")] = np.nan
        is_exact = np.abs(numbers) < 2**53
        spelled = np.where(is_exact, numbers.astype(str), text.to_pylist())
        return numbers, np.array([cells.level_of(value) for value in spelled], object)

    def among(self, levels: Sequence[str]) -> Mask:
        return np.isin(self.levels, levels) & ~self.is_code

    def equal_to(self, values: Sequence[str]) -> Mask:
        return np.isin(self.levels, self._read(pa.array(values, pa.string()))[1])

    def named(self, values: Sequence[str]) -> Mask:
        """The values that a user means: those given, or else those that pass a test like >0."""
        found = self.equal_to(values)
        for value in values:
            test = re.fullmatch(r"([<>]=?) ?(.+)", cells.plain(value))
            if test and not self.equal_to([value]).any():  # '>50K' is a class in some tables
                found |= COMPARISONS[test[1]](self.numbers, self._read(pa.array([test[2]]))[0])
        return found

    def rows(self, which: Mask) -> int:
        return int(which[self.places].sum())

    def shown(self, which: Mask | slice = slice(None), most: int = 12) -> str:
        """One spelling of each of these values."""
        spellings = dict(zip(self.levels[which], self.typed[which], strict=True))
        return listed(spellings.values(), most).replace("''", "empty")


def read_label(
    column: pd.Series, positive: Sequence[str], negative: Sequence[str], notation: Notation
) -> Marks:
    """The marks in a column. Which value is one is never guessed: by default it is 1, true or yes."""
    label = Label(column, notation)
    denied = label.named(negative)
    marked = label.named(positive) if positive else _plainly_marked(label, denied)
    _require_usable(label, marked, denied, positive)
    unknown = ~marked & ~denied
    cautions = [
        *_unused(label, "positive", positive),
        *_unused(label, "negative", negative),
        *_missing_codes(label, (marked | denied) & ~label.equal_to([*positive, *negative]), marked),
        *_misread_counts(label, positive, marked, unknown),
        *([] if negative else _possible_negatives(label, unknown)),
    ]
    notes = [
        f"{label.rows(which):,} rows are {what}, where {label.name!r} is {label.shown(which)}"
        for what, which, least in (
            ("marked", marked, 2),
            ("known negatives", denied, 1),
            ("unknown", unknown, 2),
        )
        if len(set(label.levels[which])) >= least
    ]
    return Marks(marked[label.places], denied[label.places], notes, cautions)


def _plainly_marked(label: Label, denied: Mask) -> Mask:
    if (label.among(["yes", "no", "-1"]) | label.blank | denied).all():
        return label.among(["yes"])
    advice = (
        f"say which is the mark with {setting('positive')}, and which, if any, is known to be "
        f"negative with {setting('negative')}"
    )
    if (label.numbers == 0).any() and (label.numbers > 0).any():  # with no 0, they name classes
        advice += f"; or mark every count above 0 with {setting('positive', '>0')}"
    raise InputError(f"the label {label.name!r} has the values {label.shown()}; {advice}")


def _require_usable(label: Label, marked: Mask, denied: Mask, positive: Sequence[str]) -> None:
    if (marked & denied).any():
        raise InputError(
            f"in the label {label.name!r}, {label.shown(marked & denied)} would be both a mark and "
            f"a known negative; change {setting('positive')} or {setting('negative')}"
        )
    if marked.all() or not marked.any():
        asked = f", and {setting('positive')} is {listed(positive)}" if positive else ""
        raise InputError(
            f"{'all' if marked.any() else 'none'} of the {len(label.places):,} rows are marked: "
            f"the label {label.name!r} has the values {label.shown()}{asked}"
        )
    if (marked | denied).all():
        raise InputError(
            f"every row is a mark or a known negative ({label.shown(denied)}), so none is left to "
            f"rank; if some of those rows may be positive, leave out {setting('negative')}"
        )


def _unused(label: Label, name: str, values: Sequence[str]) -> Iterator[Caution]:
    if unused := [value for value in values if not label.named([value]).any()]:
        yield Caution(
            "unused_label_value",
            f"No row of the label {label.name!r} has {listed(unused)}, which {setting(name)} names. "
            f"Check the spelling against its values: {label.shown()}.",
        )


def _missing_codes(label: Label, by_test: Mask, marked: Mask) -> Iterator[Caution]:
    """Warn of codes such as 999 that passed a test such as >0."""
    for code in codes_in(np.r_[0, label.numbers[label.places]]):  # a count's 0 may be left empty
        if (which := by_test & (label.numbers == code)).any():
            shown = label.typed[which][0]
            yield Caution(
                "missing_code",
                f"The label {label.name!r} is {shown} in {label.rows(which):,} rows, which were "
                f"taken as {'marks' if marked[which].any() else 'known negatives'}. That lies far "
                "from its other values, and looks like a code for a missing one. If it is, run "
                f"again with {setting('missing', shown)}.",
            )


def _misread_counts(
    label: Label, positive: Sequence[str], marked: Mask, unknown: Mask
) -> Iterator[Caution]:
    """Warn of a label of counts in which higher counts, or words, are left unknown."""
    could_count = ((label.numbers == 0) | label.blank).any() and (label.numbers[marked] == 1).any()
    if could_count and (higher := unknown & (label.numbers > 1)).any():
        yield Caution(
            "higher_counts",
            f"The label {label.name!r} looks like a count, and {label.rows(higher):,} rows with "
            f"higher counts ({label.shown(higher, 5)}) are taken as unknown, though a count of 1 "
            f"is a mark. To mark every count above 0, give {setting('positive', '>0')}.",
        )
    words = unknown & np.isnan(label.numbers) & ~label.blank & ~label.among(DENIALS)
    if positive and (marked & ~label.equal_to(positive)).any() and words.any():
        yield Caution(
            "words_among_counts",
            f"In {label.rows(words):,} rows the label {label.name!r} is not a number "
            f"({label.shown(words, 5)}), so they are taken as unknown. "
            f"If they are positive, add {setting('positive', label.typed[words][0])}.",
        )


def _possible_negatives(label: Label, unknown: Mask) -> Iterator[Caution]:
    """Warn of a label that has one way to say no, and another to say that nobody knows."""
    denials = unknown & label.among(DENIALS)
    others = unknown & ~denials & (label.blank | np.isnan(label.numbers))
    if not others.any():
        denials, others = denials & label.among(["-1"]), denials & label.among(["no"])
    if denials.any() and others.any():
        yield Caution(
            "possible_negatives",
            f"The {label.rows(denials):,} rows where {label.name!r} is {label.shown(denials, 3)} "
            f"are taken as unknown, like the {label.rows(others):,} where it is "
            f"{label.shown(others, 3)}, so they can be candidates. If they are known not to be "
            f"positive, give {setting('negative', label.typed[denials][0])}.",
        )
