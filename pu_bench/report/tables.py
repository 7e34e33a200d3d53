"""One table, written as CSV, Markdown, LaTeX or terminal text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from pu_bench.metrics import Metric
from pu_bench.report import latex
from pu_bench.report.runs import UNFINISHED, Tally, has_own_labels
from pu_bench.report.spreadsheets import write_csv
from pu_bench.report.statistics import as_metric, summarise
from pu_bench.report.wording import BLANK, decimals, heading_of, spread

METHOD_ROWS = {"dataset": "Dataset", "method": "Method"}


@dataclass(frozen=True)
class Table:
    """One table, as numbers for programs and as text for people.

    Attributes
    ----------
    caption : str
    numbers : DataFrame
        What the CSV file holds.
    shown : DataFrame of str
        What every other format holds, under the headings to print.
    name : str, default=""
        The name of its files. A table without one is only shown.
    number : int or None, default=None
        Its number in the paper, which goes before the caption.
    remarks : sequence of sequences of str, default=()
        Small print under each entry of `shown`, row by row. Only a page has room for it.
    instead : str, default=""
        A sentence that a page prints in place of a table that has nothing to show.
    set_off : sequence of int, default=()
        The rows of `shown` to which the eye is drawn. Their first entry is bold.
    legend : str, default=""
        What the notes mean. LaTeX prints it under them, since a paper has no page beside it.
    label : str, default=""
        The name by which a LaTeX document refers to the table.

    Examples
    --------
    >>> numbers = pd.DataFrame({"accuracy": [91.25]})
    >>> print(Table("Heart.", numbers, numbers.map("{:.0f}%".format), number=3).text())
    Table 3. Heart.
    accuracy
    ----------
    91%
    """

    caption: str
    numbers: pd.DataFrame
    shown: pd.DataFrame
    name: str = ""
    number: int | None = None
    remarks: Sequence[Sequence[str]] = ()
    instead: str = ""
    set_off: Sequence[int] = ()
    legend: str = ""
    label: str = ""

    def __len__(self) -> int:
        return len(self.shown)

    @property
    def numbering(self) -> str:
        return f"Table {self.number}. " if self.number else ""

    @property
    def naming_columns(self) -> int:
        """How many of the first columns it takes to tell the rows apart."""
        counts = range(1, self.shown.shape[1])
        return next((n for n in counts if not self.shown.iloc[:, :n].duplicated().any()), 1)

    def text(self) -> str:
        return f"{self.numbering}{self.caption}\n{_tabulate(self.shown, 'simple')}"

    def markdown(self) -> str:
        escaped = self.shown.map(_escape_markdown).rename(columns=_escape_markdown)
        for row in self.set_off:
            escaped.iloc[row, 0] = f"**{escaped.iloc[row, 0]}**"
        return (
            f"{_escape_markdown(self.numbering + self.caption)}\n\n{_tabulate(escaped, 'pipe')}\n"
        )

    def latex(self) -> str:
        """Floats that fit a page, and need only the booktabs package. LaTeX numbers them."""
        return latex.floats(
            self.shown, self.naming_columns, self.caption, self.set_off, self.legend, self.label
        )

    def write(self, folder: Path) -> None:
        """Write `name`.csv, `name`.md and `name`.tex."""
        (folder / self.name).parent.mkdir(exist_ok=True)
        sizes = self.numbers.select_dtypes(float).abs().max()
        places = dict.fromkeys(sizes.index, 4) | dict.fromkeys(sizes.index[sizes < 0.01], 10)
        write_csv(self.numbers.round(places), folder / f"{self.name}.csv")
        (folder / f"{self.name}.md").write_text(self.markdown(), encoding="utf-8")
        (folder / f"{self.name}.tex").write_text(self.latex(), encoding="utf-8")


def departure(overrides: Sequence[str]) -> str:
    """A sentence to append, which says how the runs depart from the shipped experiment."""
    return f" Run with {' '.join(overrides)}." if overrides else ""


def summary_table(
    caption: str,
    summary: pd.DataFrame,
    headings: Mapping[str, str],
    metrics: Sequence[Metric | str],
) -> Table:
    """Lay out `statistics.summarise`. `headings` names the columns that it grouped by."""
    shown = {heading: summary[key].map(str) for key, heading in headings.items()}
    for metric in map(as_metric, metrics):
        shown[heading_of(metric)] = pd.Series(_spreads(summary, metric), summary.index)
    shown |= {"n": summary["n"].map(str), "Note": summary["note"]}
    return Table(caption, summary, pd.DataFrame(shown))


def _spreads(summary: pd.DataFrame, metric: Metric) -> list[str]:
    means, stds = summary[f"{metric.name}_mean"], summary[f"{metric.name}_std"]
    digits = decimals(means, metric)
    return [spread(mean, std, digits) for mean, std in zip(means, stds, strict=True)]


def wide_table(
    name: str,
    caption: str,
    runs: pd.DataFrame,
    rows: Mapping[str, str] = METHOD_ROWS,
    metric: Metric | str = "accuracy",
) -> Table:
    """One metric, with a column for each noise rate. `rows` gives the headings of the others."""
    by, seeds = [*rows, "noise.rate"], runs["seed"].nunique()
    summary = summarise(runs, by, [metric])
    counts = list(Tally.of_groups(runs, by).values())
    spreads = _spreads(summary, as_metric(metric))
    texts = [text + _footnotes(count, seeds) for text, count in zip(spreads, counts, strict=True)]
    legend = "* sees true labels; † some run predicts one class"
    if any(count.warnings for count in counts):
        legend += "; ‡ some run ranks backwards or calls too few rows positive"
    wide = summary.assign(text=texts).pivot_table(
        "text", list(rows), "noise.rate", "first", fill_value=BLANK, sort=False
    )
    heading = "Own labels" if has_own_labels(runs) else "η = {}"
    shown = wide.sort_index(axis=1).rename(columns=heading.format).reset_index().map(str)
    mean = "In percent: mean" if as_metric(metric).is_share else "Mean"
    caption += f" {mean} ± standard deviation, n = {seeds}. {legend}."
    return Table(caption, summary, shown.rename(columns=rows), name)


def _footnotes(counts: Tally, seeds: int) -> str:
    signs = {"*": counts.sees_true_labels, "†": counts.one_class, "‡": counts.warnings}
    text = "".join(sign for sign, applies in signs.items() if applies)
    if counts.finished == seeds:
        return text
    others = " or ".join(UNFINISHED[status] for status in counts.unfinished or ["missing"])
    return f"{text} (n = {counts.finished}, others {others})"


def _tabulate(cells: pd.DataFrame, style: str) -> str:
    return str(tabulate(cells.to_numpy().tolist(), list(cells), style, disable_numparse=True))


def _escape_markdown(text: str) -> str:
    # An underscore inside a word is plain text already.
    return re.sub(r"[\\`*|<>\[\]]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)
