"""Values that were read as written, but probably mean something else."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from pu_bench.columns import cells
from pu_bench.columns.codes import codes_in
from pu_bench.columns.features import one_hots
from pu_bench.columns.frames import match_columns, origin
from pu_bench.columns.kinds import RECENT, SAMPLE, is_named_as_id
from pu_bench.columns.messages import Caution, joined, listed, setting
from pu_bench.columns.schema import Schema

FULL_BYTE = 255
WILD, MOST_WILD = 100, 0.01  # times the size of all the other values; and their share of the cells
MOST_POOLED = 0.15  # of the rows
MOST_COMPARED = 500  # of a column's levels, the commonest
FEWEST_AMOUNTS = 20  # different numbers, below which a column does well enough as a category
UNIT = r"(\d)( \pL[^\s\d]{0,7}\d?|[a-zµμ°*]{1,3}|°[CF])$"  # as in 9.5 U and 12mm, but not seat 12A
# Signs that tell levels apart, as in A+, A-, C# and 1.5, are not among these.
STRAY_SIGNS = re.compile(
    r"[\0-\x1f\u0300-\u036f]|(?<!\d)[\s.,;:_'’\"!]|[\s.,;:_'’\"!](?!\d)|(?<=\D)-(?=\D)"
)


def of_values(frame: pd.DataFrame, values: pd.DataFrame) -> list[Caution]:
    """Warnings about the typed `values` of `frame`, whether it is fitted or scored."""
    numbers = values.select_dtypes(float)
    return [
        *_far_numbers(numbers, origin(frame).rows_before),
        *_not_detected(frame, numbers),
        *_near_twins(values.select_dtypes("category")),
    ]


def of_kinds(frame: pd.DataFrame, inferred: Schema, values: pd.DataFrame) -> list[Caution]:
    """Warnings about how columns are learnt from, which only a new fit can change."""
    return [
        *_words_among_numbers(frame, inferred),
        *_date_serials(values.select_dtypes(float)),
        *_pooled_levels(values),
    ]


def emptied_cells(
    frame: pd.DataFrame, schema: Schema, codes: Sequence[str]
) -> tuple[list[str], list[Caution]]:
    """A note of where each code occurs, since it applies to every column; and a warning if nowhere."""
    places: dict[str, list[str]] = {code: [] for code in codes}
    for name, column in frame.items() if codes else ():
        text = cells.stripped(column)
        for code in codes:
            if count := cells.holds_code(text, [code], schema.notation.decimal).sum():
                places[code].append(f"{count:,} in {name!r}")
    notes = [
        f"Cells emptied by {setting('missing', c)}: {joined(p, 20)}" for c, p in places.items() if p
    ]
    unused = [code for code in codes if not places[code]]
    text = (
        f"No cell holds {listed(unused)}, which {setting('missing')} names. Check how the table "
        "writes it. It takes a code alone, and applies it to every column."
    )
    return notes, [Caution("unused_missing_code", text)] if unused else []


def _far_numbers(numbers: pd.DataFrame, rows_before: int) -> Iterator[Caution]:
    """Warn of the usual codes for a missing value, and of other values far beyond the rest."""
    coded, wild = defaultdict(list), []
    for name, column in numbers.items():
        array = column.to_numpy()
        for code in (codes := codes_in(array)):
            coded[code].append(name)
        if len(rows := _wild_rows(np.where(np.isin(array, codes), np.nan, array))):
            shown = joined(
                (f"{array[row]:g} in data row {rows_before + row + 1}" for row in rows), 5
            )
            wild.append(f"{name!r} has {shown}")
    if (numbers.max() == FULL_BYTE).sum() > len(coded[FULL_BYTE]):  # among pixels, it is a value
        coded[FULL_BYTE].clear()
    for code, names in coded.items():
        shown, count = str(code).removesuffix(".0"), (numbers[names] == code).to_numpy().sum()
        if names:
            yield Caution(
                "missing_code",
                f"The value {shown} fills {count:,} of the cells of {listed(names)}, and lies far "
                "from the other values. It looks like a code for a missing one. If it is, run "
                f"again with {setting('missing', shown)}.",
            )
    if wild:
        yield Caution(
            "wild_values",
            f"Some values are over {WILD} times as large as all the rest: {joined(wild, 5, '; ')}. "
            "The model takes them as merely large. If they are mistakes, mend or empty them.",
        )


def _wild_rows(numbers: np.ndarray) -> np.ndarray:
    """The rows whose numbers lie past a wide gap among the largest."""
    sizes = np.abs(numbers)
    largest = np.unique(sizes[sizes > 0])
    if len(largest) < FEWEST_AMOUNTS:  # such as a few prices, which may rightly be far apart
        return np.zeros(0, int)
    largest = largest[-2 - int(MOST_WILD * len(numbers)) :]
    past_gap = largest[1:][largest[1:] / WILD > largest[:-1]]
    return np.flatnonzero(sizes >= past_gap.min(initial=np.inf))


def _not_detected(frame: pd.DataFrame, numbers: pd.DataFrame) -> Iterator[Caution]:
    """Warn of ND, which laboratories write for "not detected", and others for "no data"."""
    found = {}
    for name, source in match_columns(frame, numbers).items():
        lowest = frame[source][numbers[name].to_numpy() <= 0]
        if lowest.dtype.kind == "O" and len(lowest):
            text = cells.stripped(lowest)
            if words := text.filter(cells.matches(text, r"(?i)n\.?d\.?")).to_pylist():
                found[name] = word = words[0]
    if found:
        yield Caution(
            "not_detected",
            f"{word!r} in {listed(found)} was read as 'not detected', that is, as the lowest "
            f"value. If it means 'no data', run again with {setting('missing', word)}.",
        )


def _words_among_numbers(frame: pd.DataFrame, inferred: Schema) -> Iterator[Caution]:
    """Warn of amounts that so many words or units kept from being numbers."""
    for name, kind in inferred.kinds.items():
        if kind not in ("category", "text", "identifier") or is_named_as_id(name):
            continue
        distinct = cells.stripped(frame[name].iloc[:: 1 + len(frame) // SAMPLE]).unique()
        bare = pc.replace_substring_regex(distinct, UNIT, r"\1")
        amounts = bare.filter(~cells.are_words(bare))
        if len(amounts) < max(FEWEST_AMOUNTS, len(distinct) / 2):
            continue
        words = inferred.identities(frame[name]).dropna()
        words = words[cells.are_words(cells.as_text(words))].value_counts()
        if (
            len(words) and cells.matches(distinct, r"0\d+|\d{5,}").sum() < len(amounts) / 2
        ):  # not postcodes
            fate = "left out as an identifier" if kind == "identifier" else f"read as a {kind}"
            yield Caution(
                "words_among_numbers",
                f"The column {name!r} looks like numbers, but {words.sum():,} of its cells are not "
                f"({listed(words.index, 3)}). So it was {fate}, and nothing was learnt from the "
                "sizes of its values. Write those cells as plain numbers, or as limits such as "
                f"<0.5, and run again; name a word that means an empty cell with {setting('missing')}. "
                f"If the values are names, give the column the kind category with {setting('kind')}.",
            )


def _date_serials(numbers: pd.DataFrame) -> Iterator[Caution]:
    first, last = (day.timestamp() / 86_400 + cells.EXCEL_DAYS_TO_1970 for day in RECENT)
    recent = numbers.loc[:, (numbers.min() >= first) & (numbers.max() <= last)]
    found = [
        n for n, c in recent.items() if c.nunique() > 10 and not (c % 1).any() and (c % 10).any()
    ]
    if found:
        yield Caution(
            "date_serials",
            f"The numbers in {listed(found)}, such as {numbers[found[0]].max():.0f}, look like "
            "dates as a spreadsheet counts them, but were read as plain numbers. If they are "
            f"dates, give the column the kind date with {setting('kind')}.",
        )


def _near_twins(categories: pd.DataFrame) -> Iterator[Caution]:
    pairs = []
    for name, column in categories.items():
        counts = column.value_counts().head(MOST_COMPARED).to_dict()
        pairs += [
            f"{rare[:40]!r} ({counts[rare]:,}) beside {common[:40]!r} ({counts[common]:,}) "
            f"in {name!r}"
            for rare, common in _twins(counts)
        ]
    if pairs:
        yield Caution(
            "near_twin",
            "Values that are nearly alike were read as different ones, in this many rows: "
            f"{joined(pairs, 5, '; ')}. If they mean the same, spell them alike and run again.",
        )


def _twins(counts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Levels that differ from a commoner one by signs or accents, or are a rare slip of it."""
    first: dict[str, str] = {}
    slips: dict[str, str] = {}
    for level, count in counts.items():  # the commonest come first
        letters = STRAY_SIGNS.sub("", unicodedata.normalize("NFD", level))
        if not count or not re.search(r"[^\W\d]", letters):
            continue
        if first.setdefault(letters, level) != level:
            yield level, first[letters]
        elif level in slips and count <= min(3, counts[slips[level]] / 20):
            yield level, slips[level]
        elif count >= 20:
            slips |= dict.fromkeys(_slips(level), level)


def _slips(level: str) -> Iterator[str]:
    """With a letter dropped, doubled or swapped, inside a word of five letters or more."""
    for word in re.finditer(r"[^\W\d_]{5,}", level[:60]):
        for at in range(word.start() + 1, word.end() - 1):
            yield level[:at] + level[at + 1 :]
            yield level[: at + 1] + level[at:]
            yield level[:at] + level[at + 1] + level[at] + level[at + 2 :]


def _pooled_levels(values: pd.DataFrame) -> Iterator[Caution]:
    for name, one_hot in one_hots(values).items():
        pooled = values[name][~values[name].isin(one_hot.levels)]
        if len(pooled) > MOST_POOLED * len(values):
            yield Caution(
                "pooled_levels",
                f"The column {name!r} has {values[name].nunique():,} different values. The rarest "
                f"{pooled.nunique():,}, in {len(pooled) / len(values):.0%} of the rows, were treated "
                "as one, so nothing was learnt from how they differ. If the column matters, merge "
                f"its values into broader groups; if not, leave it out with {setting('ignore', name)}.",
            )
