"""`experiment=robustness`: noise that depends on the features, and the paper's open ends."""

import pandas as pd

from pu_bench.report.figures import BARS, Chart, draw_bars, panels
from pu_bench.report.runs import percent, where
from pu_bench.report.statistics import Estimate, paired_difference
from pu_bench.report.study import Page, Study
from pu_bench.report.tables import Table, wide_table
from pu_bench.report.wording import counted, with_interval

# The setting that each extra grid varies.
VARIED = {
    "loss": "method.loss",
    "schedule": "trainer.schedule",
    "stopping": "trainer.patience",
    "pseudo_labels": "method.pseudo_labels",
    "consistency": "method.consistency",
}
PAIRED = "In points of test accuracy, paired by seed: the mean and its 95% t interval."


def present(runs: pd.DataFrame) -> Page:
    grid = where(runs, {"part": "grid"})
    points = grid.assign(dataset=grid["dataset"] + ", " + grid["noise"])
    figure = panels(points, percent(grid, "accuracy"), "Accuracy (%)", draw=draw_bars)
    harm, variations = _harm(where(grid, {"method": "noise_aware"})), _variations(runs, grid)
    rows = {"dataset": "Dataset", "noise": "Noise", "method": "Method"}
    return Page(
        "Noise that depends on the features, and the paper's open ends",
        [
            _clear_cases("non-uniform noise hurts noise_aware", harm, harm["high"] < 0),
            _clear_cases("a variation helps nnpu", variations, variations["low"] > 0),
            _clear_cases("a variation hurts nnpu", variations, variations["high"] < 0),
        ],
        [
            "noise_aware assumes that every negative is as likely as any other to be mislabelled. "
            "Under instance noise those near the boundary are, and under subgroup noise those of one "
            "neighbourhood. Such negatives are labelled as often as positives, and look like them.",
            Chart("robustness", figure, f"Test accuracy: {BARS}"),
            _table("robustness_harm", "noise_aware, less itself under uniform noise.", harm),
            _table(
                "robustness_variations",
                "Each variation less plain nnpu, over all data.",
                variations,
            ),
            wide_table("robustness", "Test accuracy.", grid, rows),
        ],
    )


def _harm(runs: pd.DataFrame) -> pd.DataFrame:
    """Accuracy under each other noise, less that under uniform noise."""
    gaps = {}
    for (dataset, rate), group in runs.groupby(["dataset", "noise.rate"], sort=False):
        uniform = where(group, {"noise": "contaminate"})
        for noise, noisy in group[group["noise"] != "contaminate"].groupby("noise"):
            gaps[f"{dataset} at η = {rate}", noise] = paired_difference(noisy, uniform)
    return _estimates(gaps)


def _variations(runs: pd.DataFrame, grid: pd.DataFrame) -> pd.DataFrame:
    """Accuracy with each variation, less that of plain nnpu."""
    gaps = {}
    for part, varied in where(runs, {"part": list(VARIED)}).groupby("part", sort=False):
        for (value, noise), group in varied.groupby([VARIED[part], "noise"], sort=False):
            plain = where(grid, {"method": "nnpu", "noise": noise})
            gaps[f"{VARIED[part]}={value}", noise] = paired_difference(group, plain)
    return _estimates(gaps)


def _estimates(gaps: dict[tuple[str, str], Estimate]) -> pd.DataFrame:
    rows = [(*key, e.mean, e.low, e.high, e.n, with_interval(e)) for key, e in gaps.items()]
    return pd.DataFrame(rows, columns=["setting", "noise", "mean", "low", "high", "seeds", "text"])


def _table(name: str, caption: str, gaps: pd.DataFrame) -> Table:
    shown = gaps.pivot_table("text", "setting", "noise", "first", sort=False).reset_index()
    return Table(f"{caption} {PAIRED}", gaps.drop(columns="text"), shown, name)


def _clear_cases(effect: str, gaps: pd.DataFrame, clear: pd.Series) -> str:
    """In how many settings the effect is `clear`, of those with the two seeds that a test needs."""
    tested = (gaps["seeds"] > 1).sum()
    if not tested:
        return f"No setting has the two complete seeds needed to test whether {effect}."
    if clear.any():
        most = gaps.loc[gaps["mean"][clear].abs().idxmax()]
        sentence = (
            f"In {clear.sum()} of {counted(tested, 'setting')}, {effect} beyond seed noise, most for "
            f"{most['setting']} with noise={most['noise']}: {most['text']} points."
        )
    else:
        sentence = f"Of {counted(tested, 'setting')}, none shows that {effect} beyond seed noise."
    untested = len(gaps) - tested
    return sentence + (f" Too few seeds finished to test {untested} more." if untested else "")


STUDY = Study(present, ("noise", "method"))
