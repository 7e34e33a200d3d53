"""One table, written as CSV, Markdown, LaTeX or terminal text."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from pu_bench.report.spreadsheets import write_csv
from pu_bench.report.statistics import METRICS, Estimate, summarise

BLANK = "–"
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"${character}$" for character in "<>|"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"η": r"$\eta$", "τ": r"$\tau$", "π": r"$\pi$", "±": r"$\pm$", "−": "$-$", "–": "--"}
    | {"†": r"$\dagger$"}
    | {"[": "{[}", "]": "{]}", "*": "{*}"}  # after \\, these would be read as its options
)


@dataclass(frozen=True)
class Table:
    caption: str
    numbers: pd.DataFrame  # for the CSV file
    shown: pd.DataFrame  # for people: headings and text

    def noting(self, overrides: Sequence[str]) -> "Table":
        """The same with its caption naming the overrides, since the files travel without the page."""
        return replace(self, caption=self.caption + departure(overrides))

    def text(self) -> str:
        return f"{self.caption}\n{self._tabulate(self.shown, 'simple')}"

    def markdown(self) -> str:
        escaped = self.shown.map(_escape_markdown).rename(columns=_escape_markdown)
        return f"{_escape_markdown(self.caption)}\n\n{self._tabulate(escaped, 'pipe')}\n"

    def latex(self) -> str:
        """A float that needs only the booktabs package."""
        head, *body = (
            " & ".join(str(cell).translate(LATEX) for cell in row) + r" \\"
            for row in [self.shown.columns, *self.shown.to_numpy()]
        )
        caption = re.sub(r"^Table \d\. ", "", self.caption)  # LaTeX numbers its tables
        lines = [
            r"\begin{table}[ht]",
            r"\centering\scriptsize\setlength{\tabcolsep}{3pt}",
            rf"\caption{{{caption.translate(LATEX)}}}",
            rf"\begin{{tabular}}{{{'l' * self.shown.shape[1]}}}",
            *[r"\toprule", head, r"\midrule", *body, r"\bottomrule"],
            r"\end{tabular}",
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def write(self, folder: Path, name: str) -> None:
        write_csv(self.numbers.round(4), folder / f"{name}.csv")
        (folder / f"{name}.md").write_text(self.markdown(), encoding="utf-8")
        (folder / f"{name}.tex").write_text(self.latex(), encoding="utf-8")

    @staticmethod
    def _tabulate(cells: pd.DataFrame, style: str) -> str:
        return str(tabulate(cells.to_numpy().tolist(), list(cells), style, disable_numparse=True))


def departure(overrides: Sequence[str]) -> str:
    return f" Run with {' '.join(overrides)}." if overrides else ""


def spread(mean: float, std: float) -> str:
    if pd.isna(mean):
        return BLANK
    return f"{mean:.1f}" if pd.isna(std) else f"{mean:.1f} ± {std:.1f}"


def signed(points: float, digits: int = 1) -> str:
    return (
        BLANK if pd.isna(points) else f"{round(points, digits) + 0:+.{digits}f}".replace("-", "−")
    )


def with_interval(gap: Estimate, digits: int = 1) -> str:
    mean, low, high = (signed(value, digits) for value in (gap.mean, gap.low, gap.high))
    return f"{mean} ({low}, {high})" if gap.n > 1 else mean


def summary_table(
    caption: str, summary: pd.DataFrame, headings: Mapping[str, str], metrics: Sequence[str]
) -> Table:
    """Lay out `statistics.summarise`. `headings` names the columns that it grouped by."""
    shown = {heading: summary[key].map(str) for key, heading in headings.items()}
    for metric in metrics:
        pairs = zip(summary[f"{metric}_mean"], summary[f"{metric}_std"], strict=True)
        shown[METRICS[metric]] = [spread(mean, std) for mean, std in pairs]
    shown |= {"n": summary["n"].map(str), "Note": summary["note"]}
    return Table(caption, summary, pd.DataFrame(shown))


def wide_table(caption: str, runs: pd.DataFrame, rows: Mapping[str, str], metric: str) -> Table:
    """One metric, with a column for each noise rate. `rows` gives the headings of the others."""
    summary = summarise(runs, [*rows, "noise.rate"], [metric])
    seeds = runs["seed"].nunique()
    texts = [
        spread(mean, std)
        + "*" * ("true labels" in note)
        + "†" * ("one-class" in note)
        + f" (n = {n}, {'others failed' if 'failed' in note else 'others not run'})" * (n < seeds)
        for mean, std, n, note in summary.iloc[:, -4:].itertuples(index=False)
    ]
    wide = summary.assign(text=texts).pivot_table(
        "text", list(rows), "noise.rate", "first", fill_value=BLANK, sort=False
    )
    shown = wide.sort_index(axis=1).rename(columns="η = {}".format).reset_index().map(str)
    return Table(
        f"{caption} In percent: mean ± standard deviation, n = {seeds}. "
        "* sees true labels; † some run predicts one class.",
        summary,
        shown.rename(columns=rows),
    )


def _escape_markdown(text: str) -> str:
    # An underscore inside a word is plain text already.
    return re.sub(r"[\\`*|<>\[\]]|(?<!\w)_|_(?!\w)", r"\\\g<0>", text)
