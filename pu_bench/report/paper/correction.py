"""`noise_aware` beside the paper's methods."""

from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.paper.study import METHODS, Reading, title
from pu_bench.report.statistics import column, paired_difference, percent, where
from pu_bench.report.study import Section
from pu_bench.report.tables import wide_table, with_interval


def correction(runs: pd.DataFrame, reading: Reading, folder: Path) -> Section | None:
    ours = where(runs, {"part": "ours", "noise": reading.noise, "prior": reading.prior})
    blind = where(ours, {"method": "noise_aware", "status": "finished"})
    if blind.empty:
        return None
    both = pd.concat([where(reading.grid, {"method": [*METHODS, "supervised"]}), ours])
    both = both.assign(dataset=both["dataset"].map(title), x=both["noise.rate"])
    points = both.assign(y=percent(both, "accuracy"), series=both["method"])
    figure = figures.line_panels(points, figures.NOISE, "Accuracy (%)")
    for ax in figure.axes:
        figures.keep_to_percent(ax)
    figures.save(figure, folder, "noise_aware")

    points = where(points, {"method": "noise_aware"})
    points = points.assign(y=column(points, "noise/estimated"))
    figure = figures.line_panels(points, "True η", "Estimated η")
    for ax in figure.axes:
        ax.plot(*[sorted(points["x"])] * 2, "--", color="0.4", linewidth=0.9, label="the truth")
    figures.save(figure, folder, "noise_estimate")

    rows = {"dataset": "Dataset", "method": "Method"}
    shown = both.sort_values("dataset", key=lambda names: names.factorize()[0], kind="stable")
    return Section(
        "Correcting the noise",
        list(filter(None, [_lead(blind, reading), _reliance(blind)])),
        "noise_aware estimates π and η from the features and the labels alone. Past η = 1 − π the "
        "data cannot tell the classes from their mirror image, so it learns them backwards, as the "
        "paper's methods do. noise_aware_known is told π and η.",
        {
            "noise_aware": f"Accuracy against noise, with {reading.name} for the paper's methods. "
            "Lines are means over seeds, and bands one standard deviation.",
            "noise_estimate": "noise_aware's estimate of η. Past 1 − π it is the mirror image's.",
        },
        {"noise_aware": wide_table("Test accuracy.", shown, rows, "accuracy")},
    )


def _lead(blind: pd.DataFrame, reading: Reading) -> str:
    limit = 1 - blind["data/positive_share"]
    usable = blind[(blind["noise.rate"] > 0) & (blind["noise.rate"] < limit)]
    match = ["dataset", "noise.rate"]
    theirs = reading.four.merge(usable[match].drop_duplicates())
    lead = paired_difference(usable, theirs, "accuracy", match)
    if not lead.n:
        return ""
    return (
        "Under noise below η = 1 − π, our noise_aware differs in accuracy from the mean of the "
        f"paper's methods by {with_interval(lead)} points."
    )


def _reliance(blind: pd.DataFrame) -> str:
    shares = blind.groupby("dataset", sort=False)["noise/mixture_share"].mean()
    listed = ", ".join(f"{share:.0%} on {title(name)}" for name, share in shares.items())
    return (
        f"Its two-cluster mixture has a mean weight of {listed}. Where that is high, the gain rests "
        "on the data's two main clusters being the classes, and need not carry over to other data."
    )
