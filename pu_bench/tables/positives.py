"""Positives that are kept apart from the table: a list of IDs, or a second table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from pu_bench.checks import Scenario
from pu_bench.columns import cells, files, formats
from pu_bench.columns.frames import match_columns, origin
from pu_bench.columns.labels import ASSENTS, DENIALS, Label, Marks
from pu_bench.columns.messages import Caution, joined, listed, setting
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.columns.schema import stacked
from pu_bench.errors import InputError
from pu_bench.tables.matching import Parsed, find_rows

HEADING = re.compile(r"(?i)(.*[\W_])?(id|name|key|code|number|symbol|positive)s?")
MOST_OUTCOMES = 6  # different values in a column of results, such as yes, no and pending


def read_positives(path: Path, table: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    """Read the file that lists `table`'s positives, in the encoding of the main file's `options`."""
    own, names = ReadOptions(options.encoding, sheet=options.sheet), list(table)
    own = own if formats.sheet_count(path) > 1 else replace(own, sheet=None)
    lines = formats.top_lines(path, own)
    if _occur(lines, table).any():  # whole lines are IDs, though they may hold commas
        own, names = replace(own, separator="\t", header_row=1), []
    header, body, notes = files.read_rows(path, own, names)
    is_heading = any(not name.isdigit() for name in match_columns(table, header))
    if pd.api.types.is_integer_dtype(body.columns):  # a format that need not name its columns
        is_heading |= not options.no_header and any(
            map(_is_unlike, header, body[:100].T.to_numpy())
        )
        if not is_heading or (len(header) == 1 and _occur(header, table).any()):
            header, body, notes = files.read_rows(path, replace(own, no_header=True), ())
        elif not match_columns(table, header):
            notes.append(f"its first line, {listed(header)}, was taken as a heading")
    return files.as_frame(path, header, body, notes)


def _is_unlike(first: str, rest: np.ndarray) -> bool:
    """Whether a column's first cell is a usual heading, or alone in having no digit."""
    has_digit = pd.Series([first, *rest]).str.contains(r"\d")
    is_alone = not has_digit[0] and has_digit[1:].mean() >= 0.9
    return bool(first and (is_alone or HEADING.fullmatch(first)))


def _occur(texts: list[str], table: pd.DataFrame) -> np.ndarray:
    """Which of some texts are cells of the table, in any case."""
    sought, found = [text.strip().lower() for text in texts], set()
    for _, column in table.items():
        text = cells.stripped(column)
        found |= set(text.filter(cells.is_among(text, sought)).unique().to_pylist())
    return np.isin(sought, [cell.lower() for cell in found if cell])


def join(
    main: Parsed, positives: pd.DataFrame, key: str | None, scenario: Scenario
) -> tuple[Parsed, Marks]:
    """The table to learn from, and the marks that the second table gives it."""
    name, shared = origin(positives).name, match_columns(positives, main.frame.columns)
    is_sample = _is_sample(main, shared, positives.shape[1])
    if is_sample and scenario == "case_control":
        table, marks = _appended(main, positives, shared)
    else:
        table, marks = _matched(main, positives, shared, key, is_sample)
    marks.notes[:0] = [f"{name}: {note}" for note in origin(positives).notes]
    marks.cautions.extend(_listed_negatives(positives.drop(columns=list(shared.values())), name))
    return table, marks


def _is_sample(main: Parsed, shared: dict[str, str], width: int) -> bool:
    """Whether the second table has columns to learn from, and is more than an annotated list."""
    features, common = main.values.shape[1], len(main.values.columns.intersection(list(shared)))
    has_ids = any(main.schema.kinds[name] == "identifier" for name in shared)
    return common > 0 and (width > 1 or features == 1) and (2 * common >= features or not has_ids)


def _appended(
    main: Parsed, positives: pd.DataFrame, shared: dict[str, str]
) -> tuple[Parsed, Marks]:
    """Add the positives below the background, and leave out a column that only one of them fills."""
    second = positives.rename(columns={theirs: ours for ours, theirs in shared.items()})
    frame = pd.concat([main.frame, second], ignore_index=True)
    frame.attrs = main.frame.attrs
    lacking = [name for name in frame if not (_fills(main.frame, name) and _fills(second, name))]
    schema = replace(main.schema, kinds=main.schema.kinds | dict.fromkeys(lacking, "ignored"))
    values, cautions = schema.for_table(second, Notation()).parse(second)
    values = stacked(main.values[list(values)], values)
    notes = [
        f"the {len(second):,} positives are a separate sample, added as the marks after the "
        f"{len(main.frame):,} rows of the background"
    ]
    if lacking:
        notes.append(f"only one of the two tables has {listed(lacking)}: left out of the learning")
    labelled = np.arange(len(frame)) >= len(main.frame)
    return Parsed(frame, schema, values), Marks(labelled, np.zeros_like(labelled), notes, cautions)


def _fills(frame: pd.DataFrame, name: str) -> bool:
    return name in frame and not cells.is_among(cells.stripped(frame[name]), [""]).all()


def _matched(
    main: Parsed, positives: pd.DataFrame, shared: dict[str, str], key: str | None, is_sample: bool
) -> tuple[Parsed, Marks]:
    """Mark the rows that the second table lists. The column that names them is not learnt from."""
    match, name = find_rows(main, positives, shared, key), origin(positives).name
    found, total, rows = match.found.sum(), len(match.found), match.rows.sum()
    lost = listed(match.names[~match.found], 5)
    target = "a whole row" if match.key is None else f"a row of {match.key!r}"
    if is_sample and found < total / 2:
        advice = f"if they are a separate sample, give {setting('scenario', 'case_control')}"
    elif match.key is None:
        advice = f"name the column that identifies a row with {setting('key')}"
    else:
        examples = listed(main.schema.identities(main.frame[match.key][:3]).dropna())
        advice = f"check that they are written as its values are, such as {examples}"
    if not found:
        raise InputError(
            f"none of the {total:,} positives in {name} ({lost}) matches {target}; {advice}"
        )
    if match.rows.all():
        raise InputError(
            f"all of the {rows:,} rows are marked, since {name} lists every one; "
            f"{setting('positives')} should hold the known positives alone"
        )
    note = f"{found:,} of the {total:,} positives matched {target}"
    marks = Marks(match.rows, np.zeros_like(match.rows))
    marks.notes.append(note if rows == found else f"{note}, and mark {rows:,} rows")
    if found < total:
        text = f"{total - found:,} of the {total:,} positives in {name} ({lost}) did not match"
        marks.cautions.append(Caution("unmatched_positives", f"{text} {target}; {advice}."))
    if match.key is not None:
        schema = replace(main.schema, kinds=main.schema.kinds | {match.key: "identifier"})
        main = Parsed(main.frame, schema, main.values[list(schema.used)])
    return main, marks


def _listed_negatives(own_columns: pd.DataFrame, name: str) -> Iterator[Caution]:
    """Warn if a column that the second table alone has looks like test results, and says no."""
    said = []
    for _, column in own_columns.items():
        label = Label(column, Notation())
        denials = label.among([*DENIALS, "not detected"])
        # 0, -1, N and F deny only beside a yes, since they may be a count, north or female.
        is_plain = (denials & np.isnan(label.numbers) & ~label.among(["n", "f"])).any()
        is_paired = label.among(ASSENTS).any() and not (np.abs(label.numbers) > 1).any()
        if denials.any() and (is_plain or is_paired) and len(set(label.levels)) <= MOST_OUTCOMES:
            rows = f"{label.rows(denials):,} of its {len(column):,} rows"
            said.append(f"{column.name!r} is {label.shown(denials, 3)} in {rows}")
    if said:
        yield Caution(
            "listed_negatives",
            f"Every row of {name} was taken as a positive, though {joined(said, 5)}. If those rows "
            "are not positive, delete them from it and run again. If such a column is about "
            "something else, delete the column.",
        )
