"""`noise_aware`, which corrects for the noise, beside the paper's methods."""

import pandas as pd

from pu_bench.report.figures import BANDS, Chart, keep_to_percent, panels
from pu_bench.report.paper.readings import METHODS, Reading, title
from pu_bench.report.runs import column, is_past_the_limit, percent, where
from pu_bench.report.statistics import paired_difference
from pu_bench.report.study import Block, Chapter
from pu_bench.report.tables import wide_table
from pu_bench.report.wording import learnt_backwards, with_interval

ABOUT = (
    "noise_aware estimates π and η from the features and the labels alone. Past η = 1 − π those "
    "cannot tell the classes from their mirror image, in which they are swapped. "
    "noise_aware_known is given the true π and η."
)
# The finished runs of the variant that estimates π and η, and sees no true label.
ESTIMATING = {"method": "noise_aware", "status": "finished"}


def chapter(reading: Reading) -> Block:
    """The chapter on noise_aware, or nothing if it has no result."""
    estimating = where(reading.ours, ESTIMATING)
    if estimating.empty:
        return ""
    both = pd.concat([where(reading.grid, {"method": [*METHODS, "supervised"]}), reading.ours])
    both = both.assign(dataset=both["dataset"].map(title))
    accuracy = panels(both, percent(both, "accuracy"), "Accuracy (%)")
    keep_to_percent(accuracy)
    caption = f"Accuracy against noise, with {reading.name} for the paper's methods. {BANDS}"
    by_dataset = both.sort_values("dataset", key=lambda names: names.factorize()[0], kind="stable")
    content: list[Block] = [
        lead(reading),
        _reliance(estimating),
        learnt_backwards(
            estimating[is_past_the_limit(estimating)], "Past η = 1 − π, {} of noise_aware."
        ),
        ABOUT,
        Chart("noise_aware", accuracy, caption),
        _estimates(where(both, {"method": "noise_aware"})),
        wide_table("noise_aware", "Test accuracy.", by_dataset),
    ]
    return Chapter("Correcting the noise", content, "ours")


def lead(reading: Reading) -> str:
    """A sentence on noise_aware's lead where 0 < η < 1 − π, if any seed measures it."""
    ours = where(reading.ours, ESTIMATING)
    usable = ours[(ours["noise.rate"] > 0) & ~is_past_the_limit(ours)]
    match = ["dataset", "noise.rate"]
    theirs = reading.paper_runs.merge(usable[match].drop_duplicates())
    gap = paired_difference(usable, theirs, match)
    if not gap.n:
        return ""
    return (
        "Under noise below η = 1 − π, our noise_aware differs in accuracy from the mean of the "
        f"paper's methods by {with_interval(gap)} points."
    )


def _estimates(runs: pd.DataFrame) -> Chart:
    figure = panels(runs, column(runs, "noise/estimated"), "Estimated η", x_label="True η")
    rates = sorted(runs["noise.rate"])
    for ax in figure.axes:
        ax.plot(rates, rates, "--", color="0.4", linewidth=0.9, label="the truth")
    return Chart("noise_estimate", figure, "noise_aware's estimate of η, against the truth.")


def _reliance(runs: pd.DataFrame) -> str:
    shares = column(runs, "noise/mixture_share").groupby(runs["dataset"], sort=False).mean()
    listed = ", ".join(f"{share:.0%} on {title(name)}" for name, share in shares.dropna().items())
    return listed and (
        f"Its two-cluster mixture has a mean weight of {listed}. Where that is high, its result rests "
        "on the data's two main clusters being the classes, and need not carry over to other data."
    )
