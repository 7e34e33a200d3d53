"""A table as LaTeX that fits a page of the article class.

Long texts are broken, and notes go under the table. Columns that still do not fit follow in a
second block, under the same names, and rows that do not fit follow in a second float.
"""

import re
import textwrap
from collections.abc import Sequence
from string import ascii_lowercase

import pandas as pd

from pu_bench.report.wording import PUBLISHED

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"${character}$" for character in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"η": r"$\eta$", "τ": r"$\tau$", "π": r"$\pi$", "±": r"$\pm$", "−": "$-$", "–": "--"}
    | {"†": r"$\dagger$", "‡": r"$\ddagger$", "↓": r"$\downarrow$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after \\, these would be read as its options
)
PAGE_WIDTH, PAGE_LINES = 345, 52  # in points, and in lines of \scriptsize under a caption
# The widths of Computer Modern at 7 points, rounded up. Any other character is taken to be wide.
WIDTHS = {
    character: width
    for characters, width in {
        "il.,:;'[]|!": 2.27,
        " fj-": 2.7,
        "rst()I": 3.2,
        "cez_": 3.56,
        "0123456789ago/*–†‡": 3.99,
        "bdhknpquvxyηSJ": 4.42,
        "=+±−<>wABCDEFGHKLNOPRTUVXYZ": 6.25,
    }.items()
    for character in characters
}
WIDE, BOLD, ITALIC, MARK = 7.2, 1.17, 1.05, 4.0
LONGEST_WORD = 36

Lines = list[str]


def floats(
    shown: pd.DataFrame, naming: int, caption: str, set_off: Sequence[int], legend: str, label: str
) -> str:
    """The first `naming` columns tell the rows apart. `Table` describes the other arguments."""
    cells = shown.drop(columns="Note", errors="ignore")
    names = (
        _cell_lines(str(max(cells.iloc[:, n], key=_length, default=""))) for n in range(naming)
    )
    headed = map(_heading_lines, cells.columns)
    if sum(map(max, map(_width, names), map(_width, headed))) > 0.6 * PAGE_WIDTH:
        # Names that would fill each block are given once, and a number stands for them.
        numbers = pd.Series(range(1, len(cells) + 1), cells.index, name="Row")
        cells, naming = pd.concat([numbers, cells], axis=1), 1
    notes = list(shown.get("Note", [""] * len(cells)))
    marks = {
        note: rf"\textsuperscript{{{ascii_lowercase[place % 26] * (place // 26 + 1)}}}"
        for place, note in enumerate(dict.fromkeys(filter(None, notes)))
    }
    # A note counts runs, so its mark goes on their number n, or failing that on the row's name.
    marked = list(cells).index("n") if "n" in cells else naming - 1
    headings = [_heading_lines(heading) for heading in cells.columns]
    rows = [[_cell_lines(str(text)) for text in row] for row in cells.to_numpy()]
    gap = 3 if cells.shape[1] < 10 else 1.8

    def width(column: int) -> float:
        style = ITALIC if cells.columns[column] == PUBLISHED else 1
        widths = [style * _width(headings[column])]
        for place, row in enumerate(rows):
            own = _width(row[column]) * (BOLD if column == 0 and place in set_off else style)
            widths.append(own + MARK * bool(column == marked and notes[place]))
        return max(widths) + 2 * gap

    def entry(column: int, lines: Lines, aligned: str) -> str:
        text = _stacked(lines, aligned)
        return rf"\textit{{{text}}}" if cells.columns[column] == PUBLISHED else text

    def body(place: int, columns: Sequence[int]) -> str:
        texts = [entry(column, lines, "t") for column, lines in enumerate(rows[place])]
        texts[0] = rf"\textbf{{{texts[0]}}}" if place in set_off else texts[0]
        texts[marked] += marks.get(notes[place], "")
        return " & ".join(texts[column] for column in columns) + r" \\"

    def tabular(places: Sequence[int], columns: Sequence[int]) -> str:
        head = " & ".join(entry(column, headings[column], "b") for column in columns) + r" \\"
        begin = rf"\begin{{tabular}}{{@{{}}{'l' * len(columns)}@{{}}}}"
        lines = [begin, r"\toprule", head, r"\midrule", *(body(p, columns) for p in places)]
        return "\n".join([*lines, r"\bottomrule", r"\end{tabular}"])

    blocks = _blocks(list(map(width, range(len(headings)))), naming, PAGE_WIDTH + 2 * gap)
    heights = [sum(max(len(row[c]) for c in block) for block in blocks) for row in rows]
    room = PAGE_LINES - 4 * len(blocks) - len(caption) // 60 - len(marks) - len(legend) // 90
    parts: list[str] = []
    for places in _filled(range(len(rows)), heights, room):
        title = rf"\caption{{{_breakable(caption)}}}" + (rf"\label{{{label}}}" if label else "")
        lines = [
            r"\begin{table}[ht]" if not parts else r"\begin{table}[htp]",
            rf"\centering\scriptsize\setlength{{\tabcolsep}}{{{gap:g}pt}}",
            r"Table \thetable, continued\par\smallskip" if parts else rf"{title}\smallskip",
            "\n\\par\\medskip\n".join(tabular(places, columns) for columns in blocks),
        ]
        if used := dict.fromkeys(notes[place] for place in places if notes[place]):
            lines += [r"\par\smallskip", *(_note(marks[note], note) for note in used)]
        if legend:
            lines.append(rf"\par\smallskip {legend.translate(ESCAPES)}")
        parts.append("\n".join([*lines, r"\end{table}", ""]))
    return "".join(parts)


def _blocks(widths: Sequence[float], naming: int, room: float) -> list[list[int]]:
    """The columns of each block. Each starts with the naming ones."""
    others = _filled(range(naming, len(widths)), widths, room - sum(widths[:naming]))
    return [[*range(naming), *columns] for columns in others]


def _filled(items: Sequence[int], sizes: Sequence[float], room: float) -> list[list[int]]:
    """The items in order, in groups that each fit the room."""
    groups: list[list[int]] = [[]]
    for item in items:
        if groups[-1] and sum(sizes[each] for each in (*groups[-1], item)) > room:
            groups.append([])
        groups[-1].append(item)
    return groups


def _length(cell: object) -> int:
    return len(str(cell))


def _width(lines: Lines) -> float:
    return max((sum(WIDTHS.get(letter, WIDE) for letter in line) for line in lines), default=0)


def _cell_lines(text: str) -> Lines:
    text = text.replace(" ± ", "±")
    letters = 28 if len(text) <= 28 else min(max(20, len(text) // 2 + 3), 48)
    lines = textwrap.wrap(text, letters, break_long_words=False)
    return [part for line in lines for part in textwrap.wrap(line, max(letters, LONGEST_WORD))] or [
        ""
    ]


def _heading_lines(heading: str) -> Lines:
    halves = [heading] if len(heading) < 10 else heading.split(" ", 1)
    return [line for half in halves for line in _cell_lines(half)]


def _stacked(lines: Lines, aligned: str) -> str:
    """Lines in one cell, with the top or the bottom one level with its row."""
    joined = r"\\".join(line.translate(ESCAPES) for line in lines)
    if len(lines) < 2:
        return joined
    return rf"\begin{{tabular}}[{aligned}]{{@{{}}l@{{}}}}{joined}\end{{tabular}}"


def _note(mark: str, note: str) -> str:
    text = mark + note.translate(ESCAPES)
    return rf"\mbox{{{text}}}\quad" if _width([note]) < PAGE_WIDTH - 20 else rf"{text}\quad"


def _breakable(caption: str) -> str:
    """TeX cannot break an override such as `a.b=c,d`, so a caption that has any is set ragged."""
    if not re.search(r"\S{24,}|\w\.\w+=", caption):
        return caption.translate(ESCAPES)
    pieces = re.findall(r".*?(?:[,=/_](?=\S)|$)", caption)
    text = r"\allowbreak{}".join(piece.translate(ESCAPES) for piece in pieces if piece)
    return rf"\protect\raggedright {text}"
