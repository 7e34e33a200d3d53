from itertools import combinations

import pandas as pd
import pytest

from pu_bench.components import options
from pu_bench.report import colours, figures

LONG = "synthetic, noise=contaminate, prior=known, trainer.lr=0.001, model.hidden=[64, 64]"


@pytest.mark.parametrize("title", [LONG, f"{LONG}\n(sees true labels)", "W" * 70])
@pytest.mark.parametrize("kind", ["lines", "dots"])
def test_titles_and_the_legend_are_whole_and_touch_nothing(kind, title, tmp_path):
    titles = [f"{place} {title}" for place in range(5)]
    rows = [(name, f"{series} {LONG}") for name in titles for series in "abc"]
    points = pd.DataFrame(rows, columns=["dataset", "method"])
    points = points.assign(sees_true_labels=False, **{"noise.rate": 0, "test/f1": 0.5})
    if kind == "lines":
        figure = figures.panels(points, points["test/f1"], "y")
    else:
        figure = figures.dot_panels(points.assign(method="nnpu"), "method", "f1")
    figures.save(figure, tmp_path, "f")
    figure.draw_without_rendering()
    texts = [ax.title for ax in figure.axes]
    assert ["".join(t.get_text().split()) for t in texts] == ["".join(t.split()) for t in titles]
    parts = [*texts, *figure.legends, *figure.axes, *(ax.xaxis.label for ax in figure.axes)]
    boxes = [part.get_window_extent() for part in parts]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert min(ax.get_window_extent().height for ax in figure.axes) > figure.dpi / 2


def test_each_method_has_a_colour_of_its_own_whatever_stands_beside_it():
    names = list(options("method"))
    assert set(names) <= set(colours.OF_METHODS)
    assert len({*colours.OF_METHODS.values(), *colours.SPARE}) == len(colours.OF_METHODS) + 7
    together = colours.colours_of([*names, "mine"])
    assert together == {name: colours.colour_of(name) for name in together}
