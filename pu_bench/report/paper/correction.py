"""`noise_aware`, which corrects for the noise, beside the paper's methods."""

from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.conclusions import learnt_backwards
from pu_bench.report.paper.readings import METHODS, Reading, title
from pu_bench.report.runs import column, percent, where
from pu_bench.report.statistics import paired_difference
from pu_bench.report.study import Block, Chapter, FigureFile, TableFile
from pu_bench.report.tables import wide_table, with_interval

ABOUT = (
    "noise_aware estimates π and η from the features and the labels alone. Past η = 1 − π those "
    "cannot tell the classes from their mirror image, in which they are swapped. "
    "noise_aware_known is given the true π and η."
)


def chapters(runs: pd.DataFrame, reading: Reading, folder: Path) -> list[Chapter]:
    """Save the two figures and return their chapter, or nothing if noise_aware has no result."""
    estimating = _estimating_runs(runs, reading)
    if estimating.empty:
        return []
    theirs = where(reading.grid, {"method": [*METHODS, "supervised"]})
    both = pd.concat([theirs, _our_runs(runs, reading)])
    both = both.assign(dataset=both["dataset"].map(title))
    _draw(both, folder)
    by_dataset = both.sort_values("dataset", key=lambda names: names.factorize()[0], kind="stable")
    sentences = [_reliance(estimating), learnt_backwards(estimating, "noise_aware")]
    content: list[Block] = [
        *lead(runs, reading),
        *filter(None, sentences),
        ABOUT,
        FigureFile(
            "noise_aware",
            f"Accuracy against noise, with {reading.name} for the paper's methods. {figures.BANDS}",
        ),
        FigureFile("noise_estimate", "noise_aware's estimate of η, against the truth."),
        TableFile("noise_aware", wide_table("Test accuracy.", by_dataset)),
    ]
    return [Chapter("Correcting the noise", content, "ours")]


def lead(runs: pd.DataFrame, reading: Reading) -> list[str]:
    """A sentence on noise_aware's lead where 0 < η < 1 − π, if any seed measures it."""
    ours = _estimating_runs(runs, reading)
    limit = 1 - column(ours, "data/positive_share")
    usable = ours[(ours["noise.rate"] > 0) & (ours["noise.rate"] < limit)]
    match = ["dataset", "noise.rate"]
    theirs = reading.paper_runs.merge(usable[match].drop_duplicates())
    gap = paired_difference(usable, theirs, "accuracy", match)
    if not gap.n:
        return []
    return [
        "Under noise below η = 1 − π, our noise_aware differs in accuracy from the mean of the "
        f"paper's methods by {with_interval(gap)} points."
    ]


def _our_runs(runs: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    return where(runs, {"part": "ours", "noise": reading.noise, "prior": reading.prior})


def _estimating_runs(runs: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    """The finished runs of the variant that estimates π and η, and sees no true label."""
    return where(_our_runs(runs, reading), {"method": "noise_aware", "status": "finished"})


def _draw(runs: pd.DataFrame, folder: Path) -> None:
    points = runs.assign(x=runs["noise.rate"], y=percent(runs, "accuracy"), series=runs["method"])
    figure = figures.line_panels(points, figures.NOISE, "Accuracy (%)")
    for ax in figure.axes:
        figures.keep_to_percent(ax)
    figures.save(figure, folder, "noise_aware", points)

    points = where(points, {"method": "noise_aware"})
    points = points.assign(y=column(points, "noise/estimated"))
    figure = figures.line_panels(points, "True η", "Estimated η")
    for ax in figure.axes:
        ax.plot(*[sorted(points["x"])] * 2, "--", color="0.4", linewidth=0.9, label="the truth")
    figures.save(figure, folder, "noise_estimate")


def _reliance(runs: pd.DataFrame) -> str:
    shares = column(runs, "noise/mixture_share").groupby(runs["dataset"], sort=False).mean()
    listed = ", ".join(f"{share:.0%} on {title(name)}" for name, share in shares.dropna().items())
    return listed and (
        f"Its two-cluster mixture has a mean weight of {listed}. Where that is high, its result rests "
        "on the data's two main clusters being the classes, and need not carry over to other data."
    )
