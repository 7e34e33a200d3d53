"""The leaderboard's figures. Each has a row for each entrant, which stays readable with dozens."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from pu_bench.metrics import Metric
from pu_bench.report import ranks, significance
from pu_bench.report.entrants import references
from pu_bench.report.figures import LETTER, Chart, new_figure, plain_axes
from pu_bench.report.studies.leaderboard.board import Board, Standing
from pu_bench.report.studies.leaderboard.tables import ALL_NEGATIVE, heading
from pu_bench.report.wording import decimals, in_words, number

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BLUE, ORANGE = "#0072B2", "#D55E00"
ROW = 0.21  # inches
FULL_SHADE = 20  # points behind the best
DIAGRAM = (
    "Critical-difference diagram by {}. A bar joins neighbours among which no pair differs "
    "significantly, after Holm's correction for all pairs."
)
SCORES = (
    "Mean {} on each data set, over noise rates and seeds. The darker, the further behind the best "
    "without true labels{}. * sees true labels."
)


def draw_ranks(board: Board, axis: str | None = None) -> Chart:
    """Mean ranks with their intervals, in the board's order.

    There is a panel for each metric, or for each value of an `axis` such as the labelling.
    """
    order, metric = list(board.main.ranks.index), board.main.metric
    panels = {heading(each.metric): each.ranks for each in board.standings.values()}
    name, by = board.asked.name, "by each measure"
    if axis:
        groups = board.ranked.groupby(axis, sort=False)
        panels = {f"{axis}={value}": ranks.mean_ranks(runs, metric) for value, runs in groups}
        name, by = board.asked.file(f"by_{axis}"), f"by {in_words(metric)} under each {axis}"
    figure = new_figure(max(9, 2 + 1.8 * len(panels)), 1.1 + ROW * len(order))
    axes = figure.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
    for ax, (title, found) in zip(axes, panels.items(), strict=True):
        found = found.reindex(order)
        ax.hlines(range(len(order)), found["low"], found["high"], _colours(board, order))
        _draw_dots(ax, board, found["rank"], title)
    _name_rows(axes[0], board, order)
    return Chart(name, figure, f"Mean rank {by}, with its 95% interval.")


def draw_differences(board: Board, standing: Standing) -> Chart:
    """A critical-difference diagram turned on its side, so that no line crosses another."""
    metric = standing.metric
    order = list(standing.ranks.index)
    bars = significance.bars(order, standing.pairs)
    figure = new_figure(9, 1.3 + ROW * len(order))
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=[20, max(len(bars), 12)])
    _draw_dots(left, board, standing.ranks["rank"], f"By {in_words(metric)}")
    for row, rank in enumerate(standing.ranks["rank"]):
        left.annotate(f"{rank:.1f}", (rank, row), (6, -3), textcoords="offset points", fontsize=8)
    left.margins(x=0.15)
    for place, (first, last) in enumerate(bars):
        right.plot([place, place], [first - 0.2, last + 0.2], color="0.15", linewidth=3.5)
    right.set(xticks=[], xlim=(-1, max(len(bars), 6)), axisbelow=True, frame_on=False)
    right.tick_params(left=False)
    right.grid(axis="y", color="0.88")
    title = "No significant difference within a bar"
    right.set_title(title if standing.can_test_all else "Too few data sets to test", fontsize=10)
    _name_rows(left, board, order)
    return Chart(
        board.asked.file(f"differences_{metric.name}"), figure, DIAGRAM.format(in_words(metric))
    )


def draw_scores(board: Board, runs: pd.DataFrame, metric: Metric) -> Chart:
    """A grid of each entrant's mean on each data set, shaded by how far it is behind the best."""
    for key in board.further_axes:
        runs = runs.assign(dataset=runs["dataset"] + ", " + runs[key].map(str))
    means = ranks.by_dataset(ranks.scores(runs, metric)).T
    means = means.reindex([entrant for entrant in board.order if entrant in means.index])
    rivals = means.drop(index=list(references(runs)), errors="ignore")
    best = (metric.sign * (rivals if len(rivals) else means)).max()
    style = f".{decimals(means, metric)}f"
    if (floor := ranks.by_dataset(ranks.all_negative(runs, metric))).notna().any():
        means.loc[ALL_NEGATIVE] = floor
    behind = (best - metric.sign * means).clip(0).to_numpy(float)
    full = FULL_SHADE if metric.is_share else np.nanmax(behind, initial=0) or 1
    across, down = (LETTER * max(map(len, names)) for names in means.axes)
    size = max(0.6 + across + 0.42 * means.shape[1], 5), 0.5 + 0.8 * down + ROW * len(means)
    figure = new_figure(*size)
    ax = figure.subplots()
    # The darkest part of the colour map would hide the numbers.
    ax.imshow(behind.clip(0, full), cmap="Oranges", vmin=0, vmax=2.2 * full, aspect="auto")
    _write_in_cells(ax, means.map(lambda mean: number(mean, style)).to_numpy(str))
    ax.xaxis.tick_top()
    ax.set_xticks(range(means.shape[1]), means.columns, fontsize=9, parse_math=False)
    for label in ax.get_xticklabels():
        label.set(rotation=45, ha="left", rotation_mode="anchor")
    ax.set(xlabel=f"{heading(metric)} (%)" if metric.is_share else heading(metric), frame_on=False)
    _name_rows(ax, board, list(means.index))
    limit = f", up to {FULL_SHADE} points" if metric.is_share else ""
    name = board.asked.file("auc" if metric.name == "roc_auc" else metric.name)
    return Chart(name, figure, SCORES.format(in_words(metric).removeprefix("the "), limit))


def _write_in_cells(ax: Axes, texts: np.ndarray) -> None:
    """Each character is a marker, since to lay out hundreds of texts takes seconds."""
    from matplotlib.collections import PathCollection
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath, text_to_path
    from matplotlib.transforms import Affine2D

    font = FontProperties(size=8)
    width = cache(lambda letter: text_to_path.get_text_width_height_descent(letter, font, False)[0])
    places = defaultdict(list)  # by the character, and how far it starts from the cell's middle
    for (row, column), text in np.ndenumerate(texts):
        widths = list(map(width, text))
        for at, letter in enumerate(text):
            places[letter, round(sum(widths[:at]) - sum(widths) / 2, 1)].append((column, row))
    in_points = Affine2D().scale(1 / 72) + ax.figure.dpi_scale_trans
    for (letter, start), cells in places.items():
        shapes = PathCollection(
            [TextPath((start, -3), letter, prop=font)], facecolors="black", linewidths=0
        )
        shapes.set(
            offsets=cells, offset_transform=ax.transData, transform=in_points, in_layout=False
        )
        ax.add_collection(shapes, autolim=False)


def _colours(board: Board, order: Sequence[str]) -> list[str]:
    newcomers = board.newcomers
    return [ORANGE if name in newcomers else BLUE for name in order]


def _draw_dots(ax: Axes, board: Board, mean_ranks: pd.Series, title: str) -> None:
    ax.scatter(mean_ranks, range(len(mean_ranks)), 16, _colours(board, mean_ranks.index), zorder=3)
    plain_axes(ax, title, "Mean rank (1 is best)")
    ax.locator_params("x", nbins=6, steps=None, integer=True, min_n_ticks=1)
    ax.grid(color="0.92")


def _name_rows(ax: Axes, board: Board, order: Sequence[str]) -> None:
    labels, newcomers = board.labels, board.newcomers
    names = [labels.get(name, name) for name in order]
    ax.set_yticks(range(len(order)), names, fontsize=9, parse_math=False)
    ax.set_ylim(len(order) - 0.4, -0.6)
    for name, label in zip(order, ax.get_yticklabels(), strict=True):
        label.set_fontweight("bold" if name in newcomers else "normal")
