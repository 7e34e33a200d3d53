"""`experiment=kiryo2017`: two published results on MNIST, beside ours."""

import pandas as pd

from pu_bench.report.figures import BANDS, Chart, panels
from pu_bench.report.runs import column, percent, where
from pu_bench.report.statistics import error_in
from pu_bench.report.study import Block, Page, Study
from pu_bench.report.tables import Table
from pu_bench.report.wording import spread

NAMES = {"unbiased": "upu", "kiryo": "nnpu"}
ABOUT = (
    "Kiryo et al. (2017) learn even against odd digits from 100 labelled rows, with the sigmoid "
    "loss. Garg et al. (2021) learn 1 against 7 from 3,000 labelled and 3,000 unlabelled rows. As "
    "shipped, our experiment centres the pixels, draws the test rows from all 70,000, and gives uPU "
    "and both nnPUs the true prior. For the second result it has 6,000 unlabelled rows, and a far "
    "smaller network."
)
# Test errors by method and epoch, read by eye from the plot of one run in Kiryo et al.'s repository.
KIRYO = {("upu", 12): "21", ("nnpu", 12): "21", ("upu", 100): "36–38", ("nnpu", 100): "19–20"}
# Accuracies over three seeds, from the logs in Garg et al.'s repository.
GARG = {"nnpu_sigmoid": "98.3", "tedn": "98.7"}


def present(runs: pd.DataFrame) -> Page:
    kiryo, garg = where(runs, {"part": "kiryo"}), where(runs, {"part": "garg2021"})
    findings = ["These runs do not include Kiryo et al.'s experiment."]
    content: list[Block] = [ABOUT]
    rows = []
    if len(kiryo):
        kiryo = kiryo.assign(
            method=kiryo["method.risk"].map(NAMES),
            error=100 - percent(kiryo, "accuracy"),
            risk=column(kiryo, "train/risk"),
        )
        risks = kiryo.assign(dataset="Training risk × 100", y=100 * kiryo["risk"])
        curves = pd.concat([risks, kiryo.assign(dataset="Test error (%)", y=kiryo["error"])])
        figure = panels(curves, curves["y"], "", "trainer.epochs", "Epoch")
        content.append(Chart("kiryo2017", figure, BANDS))
        findings = [_course(name, group) for name, group in kiryo.groupby("method", sort=False)]
        for (name, epoch), theirs in KIRYO.items():
            errors = where(kiryo, {"method": name, "trainer.epochs": epoch})["error"]
            rows.append((f"Kiryo et al.: {name}'s test error at epoch {epoch}", errors, theirs))
    for name, theirs in GARG.items():
        accuracy = percent(where(garg, {"method": name}), "accuracy")
        rows.append((f"Garg et al.: {name}'s accuracy", accuracy, theirs))
    error = 100 * error_in(where(garg, {"method": "tedn"}), "prior").abs()
    rows.append(("Garg et al.: tedn's error in the prior", error, "0.3"))
    return Page("Two published results on MNIST", findings, [*content, _table(rows)])


def _course(name: str, runs: pd.DataFrame) -> str:
    """How the error moves with training, over the seeds that finished at every length."""
    whole = (runs["status"] == "finished").groupby(runs["seed"]).transform("all")
    means = runs[whole].groupby("trainer.epochs")[["error", "risk"]].mean()
    if means.empty:
        return f"No seed of {name} has finished at every number of epochs."
    return (
        f"{name}'s test error is {means['error'].min():.1f}% at its lowest and "
        f"{means['error'].iloc[-1]:.1f}% after {means.index[-1]} epochs, when its training risk is "
        f"{means['risk'].iloc[-1]:.3f}."
    )


def _table(rows: list[tuple[str, pd.Series, str]]) -> Table:
    numbers = pd.DataFrame(
        [(name, ours.mean(), ours.std(), ours.count(), theirs) for name, ours, theirs in rows],
        columns=["result", "mean", "std", "seeds", "published"],
    )
    shown = {
        "Result": numbers["result"],
        "Ours": list(map(spread, numbers["mean"], numbers["std"])),
        "n": numbers["seeds"].map(str),
        "Theirs": numbers["published"],
    }
    caption = "In percent: mean ± standard deviation over n seeds."
    return Table(caption, numbers, pd.DataFrame(shown), "kiryo2017")


STUDY = Study(present, ("method",))
