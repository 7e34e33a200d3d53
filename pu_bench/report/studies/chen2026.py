"""`experiment=chen2026`: two methods under PU-Bench's protocol, beside the figures of its paper."""

import pandas as pd

from pu_bench.report.runs import percent
from pu_bench.report.study import Page, Study
from pu_bench.report.tables import Table
from pu_bench.report.wording import counted, listed, number, signed, spread

# Test accuracies in their main table, from second-hand copies of it.
PUBLISHED = {
    ("mnist_even", "nnpu_sigmoid"): 94.85,
    ("fashion_tops", "nnpu_sigmoid"): 96.67,
    ("mnist_even", "chen2026/dist_pu"): 95.70,
    ("fashion_tops", "chen2026/dist_pu"): 95.31,
}
CLOSE = 2.0  # points
ABOUT = (
    "PU-Bench (Chen et al. 2026) is another project of the same name. It labels a tenth of the "
    "positives, leaves them among the unlabelled rows, and trains LeNet by Adam "
    "for up to 40 epochs. It keeps the epoch with the best F1 on 600 rows whose true classes it knows. "
    "Our methods see no such rows, so our result is that of the last epoch. The best epoch is chosen on "
    "the test rows, and so is at least what their rule could give here. "
    "Their prior counts each labelled row twice, and so is about 2.4 points too high; we use the same."
)
DEPARTURES = (
    "We centre the pixels, where they scale them from −1 to 1, and train on all 60,000 images. A "
    "labelled row is drawn once an epoch and counts in both sets, where theirs is drawn twice. In its "
    "second half our Dist-PU cuts the learning rate to a tenth and then a hundredth, where theirs "
    "starts a new optimizer at a sixth; and it blends rows by Beta(6, 6), where theirs uses Beta(1, 1)."
)


def present(runs: pd.DataFrame) -> Page:
    runs = runs.assign(last=percent(runs, "accuracy"), best=percent(runs, "best_epoch/accuracy"))
    groups = runs.groupby(["dataset", "method"], sort=False)
    means = groups.agg(
        last_mean=("last", "mean"),
        last_std=("last", "std"),
        best_mean=("best", "mean"),
        best_std=("best", "std"),
        n=("last", "count"),
    )
    means["published"] = pd.Series([PUBLISHED.get(key) for key in means.index], means.index, float)
    means = means.assign(gap=means["last_mean"] - means["published"]).reset_index()
    return Page("Beside PU-Bench", _findings(means), [ABOUT, _table(means), DEPARTURES])


def _findings(means: pd.DataFrame) -> list[str]:
    compared = means.dropna(subset="gap")
    if compared.empty:
        return ["No finished run has a published figure to stand beside."]
    far = compared[compared["gap"].abs() > CLOSE]
    names = (far["method"] + " on " + far["dataset"]).tolist()
    # The published figure lies between what the last epoch gives and what the best one does.
    explained = far["published"].between(far["last_mean"], far["best_mean"] + CLOSE)
    sentences = [
        f"At the last epoch, {len(compared) - len(far)} of {counted(len(compared), 'result')} lie "
        f"within {CLOSE:g} points of the published accuracy."
    ]
    for name, row in zip(names, far.itertuples(), strict=True):
        at_best = row.best_mean - row.published
        sentences.append(
            f"For {name} the gap is {signed(row.gap)}"
            + ("." if pd.isna(at_best) else f", and at the best epoch {signed(at_best)}.")
        )
    if explained.any():
        within = listed(name for name, holds in zip(names, explained, strict=True) if holds)
        sentences.append(f"So the choice of epoch is enough to account for {within}.")
    return sentences


def _table(means: pd.DataFrame) -> Table:
    shown = {
        "Dataset": means["dataset"],
        "Method": means["method"],
        "Last epoch": list(map(spread, means["last_mean"], means["last_std"])),
        "Best epoch*": list(map(spread, means["best_mean"], means["best_std"])),
        "Theirs": [number(value, ".2f") for value in means["published"]],
        "Gap": means["gap"].map(signed),
        "n": means["n"].map(str),
    }
    caption = (
        "Test accuracy in percent: mean ± standard deviation over n seeds. The gap is that of the last "
        "epoch. * is chosen by the test rows' classes."
    )
    return Table(caption, means, pd.DataFrame(shown), "chen2026")


STUDY = Study(present, ("method",))
