"""The figure of a sweep's chief metric against one of its keys."""

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.plot import describe_key
from pu_bench.report.statistics import measured
from pu_bench.report.study import Asked
from pu_bench.report.wording import heading_of, in_words

MOST_PANELS = 24
NOISE = "noise.rate"


def against(key: str, runs: pd.DataFrame, asked: Asked) -> figures.Chart | None:
    """A line for each method, and a panel for each other setting.

    A key that is no number has no figure of its own if another key's lines or panels show it.
    """
    runs, metric = runs[runs["part"] == "grid"], asked.rank_by
    varied = [axis for axis in asked.axes if runs[axis].nunique() > 1]
    as_text = runs.assign(**{axis: runs[axis].map(str) for axis in varied})
    axes = {axis: describe_key(as_text, axis) for axis in varied}
    numeric = [axis for axis in varied if axes[axis]["scales"]]
    if key not in (numeric or sorted(varied, key=lambda axis: axis != "dataset")[-1:]):
        return None
    points = _in_lines_and_panels(runs, [axis for axis in varied if axis != key])
    values, scale = axes[key]["values"], next(iter(axes[key]["scales"]), "names")
    is_to_scale = scale in ("linear", "log")
    points["place"] = as_text[key].map(float if is_to_scale else values.index)
    y_label = f"Test {in_words(metric)} (%)" if metric.is_share else heading_of(metric)
    x_label = "Noise rate η" if key == NOISE else key
    draw = figures.draw_dots if scale == "names" else figures.draw_lines
    figure = figures.panels(
        points, measured(runs, metric), y_label, "place", x_label, panel="panel", draw=draw
    )
    first: dict[str, Any] = {}  # each data set's first panel, whose y axis the others share
    for ax, dataset in zip(figure.axes, points.drop_duplicates("panel")["dataset"], strict=True):
        ax.sharey(first.setdefault(dataset, ax))
        ax.autoscale(axis="y")
        if scale == "log":
            ax.set_xscale("log")
        if not is_to_scale:
            is_crowded = sum(map(len, values)) > 30
            slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if is_crowded else {}
            ax.set_xticks(range(len(values)), [v[-30:] for v in values], parse_math=False, **slant)
    if metric.is_share:
        figures.keep_to_percent(figure)
    spread = f"Dots are {figures.BARS}" if scale == "names" else figures.BANDS
    caption = f"{metric.heading} against {'noise' if key == NOISE else key}. {spread}"
    name = metric.name if key == NOISE else f"{metric.name}_by_{re.sub(r'[^A-Za-z0-9]', '_', key)}"
    return figures.Chart(asked.file(name), figure, caption)


def _in_lines_and_panels(runs: pd.DataFrame, axes: Sequence[str]) -> pd.DataFrame:
    """The runs, with the name of each one's line as `method`, and its `panel`."""
    line_axes = [axis for axis in axes if axis.startswith("method")]
    panel_axes = [axis for axis in axes if axis not in line_axes]
    if panel_axes and len(runs.drop_duplicates(panel_axes)) > MOST_PANELS:
        line_axes, panel_axes = line_axes + panel_axes[1:], panel_axes[:1]
    series, panel = _labels(runs, line_axes, "method"), _labels(runs, panel_axes, "dataset")
    # Where the truth reaches a whole panel, as a known prior does, its title says so.
    always = runs["sees_true_labels"].groupby(series).transform("all")
    in_panel = (runs["sees_true_labels"] & ~always).groupby(panel).transform("any")
    is_whole = runs["sees_true_labels"].groupby(panel).transform("all")
    who = is_whole.map({True: "sees", False: "some see"})
    panel = panel.mask(in_panel, panel + "\n(" + who + " true labels)")
    return runs.assign(method=series, panel=panel, sees_true_labels=always)


def _labels(runs: pd.DataFrame, keys: Sequence[str], otherwise: str) -> pd.Series:
    """Each run's values of `keys`, as in "heart, prior=bbe". With none, the one value of another."""
    if not keys:
        is_shared = runs[otherwise].nunique() == 1
        return pd.Series(str(runs[otherwise].iloc[0]) if is_shared else "", runs.index)
    words = {k: ("" if k in ("method", "dataset") else f"{k}=") + runs[k].map(str) for k in keys}
    return pd.DataFrame(words).agg(", ".join, axis=1)
