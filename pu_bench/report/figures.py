"""Panels of lines or bars, in one style.

A *series* is the runs of one line. One that sees true labels gets a star after its name.
"""

from __future__ import annotations

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pu_bench.report.colours import colours_of
from pu_bench.report.runs import percent
from pu_bench.report.statistics import METRICS
from pu_bench.report.wording import starred

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

BANDS = "Lines are means over seeds, and bands one standard deviation."
BARS = "means over seeds, with one standard deviation."
LETTER, LINE = 0.075, 0.19  # the room that small text takes, in inches

MARKERS = {
    "upu": "v",
    "nnpu": "s",
    "nnpu_rectified": "P",
    "ramp": "o",
    "trunc_logistic": "D",
    "naive": "x",
    "supervised": "*",
    "noise_aware": "X",
    "noise_aware_known": "^",
}
SPARE_MARKERS = "^<>phXd8"


@dataclass(frozen=True)
class Chart:
    """A figure on a page, which saves it as `name`.png and `name`.pdf."""

    name: str
    figure: Figure
    caption: str


def styles(names: Sequence[Any]) -> dict[Any, tuple[str, str]]:
    """A colour and a marker for each series."""
    spare = cycle(SPARE_MARKERS)
    return {name: (c, MARKERS.get(name) or next(spare)) for name, c in colours_of(names).items()}


def new_figure(width: float, height: float) -> Figure:
    from matplotlib.figure import Figure  # it is slow to load, and most commands draw nothing

    return Figure((width, height), layout="constrained")


def plain_axes(ax: Axes, title: str, x_label: str) -> None:
    """Name a panel and its x axis, and keep only its left and lower edges."""
    ax.set_title(title, fontsize=10, parse_math=False)
    ax.set(xlabel=x_label, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)


def draw_lines(ax: Axes, points: pd.DataFrame, looks: Mapping[Any, tuple[str, str]]) -> None:
    """Mean `y` against `x` for each `series`, in a band of one standard deviation."""
    for name, series in points.groupby("series", sort=False):
        colour, marker = looks[name]
        curve = series.groupby("x")["y"].agg(["mean", "std"])
        if curve["mean"].notna().any():
            label = starred(name, series["sees_true_labels"].any())
            ax.plot(curve["mean"], color=colour, marker=marker, markersize=4.5, label=label)
            low, high = curve["mean"] - curve["std"], curve["mean"] + curve["std"]
            ax.fill_between(curve.index, low, high, color=colour, alpha=0.15, linewidth=0)
    if 0 < points["x"].nunique() <= 10:
        ax.set_xticks(sorted(points["x"].unique()))


def draw_dots(ax: Axes, points: pd.DataFrame, looks: Mapping[Any, tuple[str, str]]) -> None:
    """The same as dots with error bars, where `x` only numbers some names."""
    for index, (name, (colour, marker)) in enumerate(looks.items()):
        series = points[points["series"] == name]
        dots = series.groupby("x")["y"].agg(["mean", "std"])
        if dots["mean"].notna().any():
            x = dots.index - 0.3 + 0.6 * (index + 0.5) / len(looks)
            label = starred(name, series["sees_true_labels"].any())
            ax.plot(x, dots["mean"], marker, color=colour, markersize=4.5, label=label)
            ax.errorbar(x, dots["mean"], dots["std"], fmt="none", color=colour, linewidth=0.8)
    ax.set_xlim(-0.5, points["x"].max() + 0.5 if len(points) else 0.5)


def draw_bars(ax: Axes, points: pd.DataFrame, looks: Mapping[Any, tuple[str, str]]) -> None:
    """The same as clustered bars, with error bars."""
    places = sorted(points["x"].unique())
    width = 0.8 / max(len(looks), 1)
    for index, (name, (colour, _)) in enumerate(looks.items()):
        series = points[points["series"] == name]
        bars = series.groupby("x")["y"].agg(["mean", "std"]).reindex(places)
        if bars["mean"].notna().any():
            left = np.arange(len(places)) - 0.4 + (index + 0.5) * width
            label = starred(name, series["sees_true_labels"].any())
            ax.bar(left, bars["mean"], width, color=colour, label=label)
            ax.errorbar(left, bars["mean"], bars["std"], fmt="none", color="0.2", linewidth=0.8)
    ax.set_xticks(range(len(places)), [str(place) for place in places])


def panels(
    runs: pd.DataFrame,
    y: pd.Series,
    y_label: str,
    x: str = "noise.rate",
    x_label: str = "Noise rate η",
    series: str = "method",
    panel: str = "dataset",
    draw: Callable[..., None] = draw_lines,
    only: list[str] | None = None,
) -> Figure:
    """Each run's `y`, as lines or bars. `x`, `series` and `panel` name columns of `runs`.

    With `only`, just those series are drawn.
    """
    points = runs.assign(x=runs[x], y=y, series=runs[series])
    looks = styles(only or points["series"].unique())
    groups = list(points.groupby(panel, sort=False)) or [("", points)]
    columns = 2 if len(groups) == 4 else min(len(groups), 3)
    rows = math.ceil(len(groups) / columns)
    figure = new_figure(max(3.6 * columns, 6), 3.1 * rows + 0.5)
    for place, (title, group) in enumerate(groups):
        ax = figure.add_subplot(rows, columns, place + 1)
        plain_axes(ax, title, x_label)
        ax.set_ylabel(y_label if place % columns == 0 else "")
        ax.grid(axis="y", color="0.9")
        draw(ax, group[group["series"].isin(looks)], looks)
        if not ax.has_data():
            ax.text(0.5, 0.5, "No finished runs", ha="center", transform=ax.transAxes)
    return figure


def dot_panels(runs: pd.DataFrame, by: str, metric: str) -> Figure:
    """For more series than lines can show: a row for each, best first, and a dot a noise rate."""
    points = runs.assign(y=percent(runs, metric))
    order = points.groupby(by)["y"].mean().sort_values(na_position="first").index
    groups = dict(list(points.groupby("dataset", sort=False)))
    figure = new_figure(2.2 + 2.2 * len(groups), 1.6 + 0.27 * len(order))
    axes = figure.subplots(1, len(groups), sharey=True, squeeze=False)[0]
    looks = styles(sorted(points["noise.rate"].unique()))
    for ax, (dataset, group) in zip(axes, groups.items(), strict=True):
        for index, (rate, (colour, marker)) in enumerate(looks.items()):
            at_rate = group[group["noise.rate"] == rate]
            dots = at_rate.groupby(by)["y"].agg(["mean", "std"]).reindex(order).astype(float)
            height = np.arange(len(order)) + 0.3 - 0.6 * (index + 0.5) / len(looks)
            ax.errorbar(dots["mean"], height, xerr=dots["std"], fmt="none", color=colour, lw=0.7)
            ax.plot(dots["mean"], height, marker, color=colour, markersize=4, label=f"η = {rate}")
        plain_axes(ax, dataset, f"{METRICS[metric]} (%)")
        ax.set_xlim(max(ax.get_xlim()[0], 0), min(ax.get_xlim()[1], 101))
        ax.grid(color="0.92")
    labels = [starred(name, runs["sees_true_labels"][runs[by] == name].any()) for name in order]
    axes[0].set_yticks(range(len(order)), labels, fontsize=9, parse_math=False)
    return figure


def keep_to_percent(figure: Figure) -> None:
    """Cut each y axis near 0 and 100. A band may reach past them, where no score can lie."""
    for ax in figure.axes:
        low, high = ax.get_ylim()
        ax.set_ylim(max(low, 0), min(high, 100 + 0.03 * (100 - low)))


def save(figure: Figure, folder: Path, name: str) -> None:
    """Add one legend for all panels, if anything in them has a label, and write a PNG and a PDF."""
    entries: dict[str, Any] = {}
    for ax in figure.axes:
        handles, labels = ax.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        _add_legend(figure, entries)
    _lay_out(figure)
    figure.savefig(folder / f"{name}.png", dpi=140)
    figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})


def _add_legend(figure: Figure, entries: Mapping[str, Any]) -> None:
    """Put a legend under the panels, in as many columns as fit. The figure grows to hold it."""
    names = [*entries, *(label.get_text() for label in figure.axes[0].get_yticklabels())]
    width, handle = figure.get_figwidth(), 0.75
    labels = [textwrap.fill(label, int((width - handle) / LETTER)) for label in entries]
    fitting = int(width / (handle + LETTER * max(map(len, labels))))
    columns = max(min(len(labels), fitting), 1)
    legend = figure.legend(
        list(entries.values()),
        labels,
        loc="outside lower left",  # where a narrow screen starts to show the figure
        alignment="left",
        ncols=columns,
        frameon=False,
        title="* sees true labels" if any(name.endswith("*") for name in names) else None,
        fontsize=9,
        title_fontsize=9,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    lines = math.ceil(sum(label.count("\n") + 1 for label in labels) / columns)
    figure.set_figheight(figure.get_figheight() + LINE * (lines - 1))


def _lay_out(figure: Figure) -> None:
    """Place the panels, once for both files. Matplotlib leaves the width of titles out of that."""
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    layout = ConstrainedLayoutEngine()
    layout.execute(figure)
    if added := max(map(_wrap_title, figure.axes)):
        rows = len({round(ax.get_position().y0, 3) for ax in figure.axes})
        figure.set_figheight(figure.get_figheight() + LINE * added * rows)
        layout.execute(figure)
    figure.set_layout_engine(None)


def _wrap_title(ax: Axes) -> int:
    """Break the title until it is no wider than its panel. Returns how many lines that adds."""
    lines = ax.get_title().split("\n")
    for letters in range(min(max(map(len, lines)), 100), 0, -1):
        if ax.title.get_window_extent().width <= ax.get_window_extent().width:
            break
        ax.title.set_text("\n".join(textwrap.fill(line, letters) for line in lines))
    return ax.get_title().count("\n") + 1 - len(lines)
