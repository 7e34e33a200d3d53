"""`experiment=real_noise`: people's wrong labels, beside uniform noise at the same rate."""

from typing import Any

import pandas as pd

from pu_bench.report.figures import BARS, Chart, draw_bars, panels
from pu_bench.report.paper.readings import BASELINES, BOUNDED
from pu_bench.report.runs import Tally, column, percent, where
from pu_bench.report.statistics import Estimate, by_seed, error_in, is_covered, paired_difference
from pu_bench.report.study import Chapter, Page, Study
from pu_bench.report.tables import Table
from pu_bench.report.views import View, groups
from pu_bench.report.wording import BLANK, counted, number, spread, starred, with_interval

NOISES = {"observed": "Real errors", "matched": "Uniform errors"}
# What the bounded losses are held against. The last differs from them by its loss alone.
RIVALS = [*BASELINES, "nnpu_rectified"]
INTRODUCTION = (
    "In each task, half of the training rows that crowd workers called positive are labelled, and "
    "the test rows keep their true classes. Beside it runs a simulation with as many right and as "
    "many wrong labels, on rows drawn at random. Whatever differs between the two is what "
    "simulated noise hides. The networks are trained at the paper's learning rate and at a "
    "lower one. uPU, whose risk has no floor, diverges at the paper's, so it has only the lower."
)


def present(runs: pd.DataFrame) -> Page:
    runs = _with_series(runs)
    blind = where(runs, {"checked": 0})
    bounded, verdicts = _bounded_losses(runs)
    rates, estimates = _noise_rates(blind)
    checked, gains = _checked_rows(runs)
    tables = {
        "Every method": _methods(runs),
        "Do bounded losses help?": bounded,
        "Can the noise rate be estimated?": rates,
        "What do checked rows add?": checked,
    }
    chapters = [Chapter(heading, [table], table.name) for heading, table in tables.items() if table]
    chapters.append(Chapter("Task by task", [_chart(runs), _tasks(runs)], "real_noise_tasks"))
    findings = [*verdicts, *_correction(blind), *estimates, *gains]
    return Page("Real wrong labels, beside simulated ones", findings, [INTRODUCTION, *chapters])


def views(runs: pd.DataFrame) -> list[View]:
    """For MLflow, each task's rows of the last table."""
    return [
        View(f"real-{task}", f"Real noise: {task}", groups(own, ["noise", "series"]))
        for task, own in _with_series(runs).groupby("dataset", sort=False)
    ]


def _with_series(runs: pd.DataFrame) -> pd.DataFrame:
    """Add `rate`, the learning rate as text; `checked`; and `series`, the method's name with those."""
    rate = column(runs, "trainer.lr").map("{:g}".format).replace("nan", "the default")
    is_network = column(runs, "train/risk").notna().groupby(runs["method"]).transform("any")
    series = runs["method"].where(~is_network, runs["method"] + ", lr " + rate)
    checked = column(runs, "labeling.checked").fillna(0).astype(int)
    checked = checked.where(runs["sees_true_labels"] & ~is_network, 0)
    series = series.where(checked == 0, series + ", " + checked.astype(str) + " checked")
    runs = runs.assign(rate=rate, checked=checked, series=series)
    return runs.drop_duplicates(["cell", "series"])


def _noise_name(noise: str) -> str:
    return NOISES.get(noise, f"noise={noise}")


def _chart(runs: pd.DataFrame) -> Chart:
    grid = where(runs, {"part": "grid"})
    points, accuracy = grid.assign(noise=grid["noise"].map(_noise_name)), percent(grid, "accuracy")
    figure = panels(points, accuracy, "Accuracy (%)", "noise", "", draw=draw_bars)
    lowest = accuracy.fillna(100).groupby(grid["dataset"], sort=False).min()
    for ax, low in zip(figure.axes, lowest, strict=False):
        ax.set_ylim(max(0, low - 5), 100)
    caption = f"Test accuracy, without the further learning rate: {BARS}"
    return Chart("real_noise", figure, f"{caption} The axes do not start at 0.")


def _methods(runs: pd.DataFrame) -> Table:
    """Each method's accuracy over all tasks, and what real errors cost it against uniform ones."""
    numbers, shown = [], []
    for series, own in runs.groupby("series", sort=False):
        row, texts = {"method": series}, {"Method": series}
        for noise, noisy in own.groupby("noise", sort=False):
            means = by_seed(noisy)
            row |= {f"{noise}_mean": means.mean(), f"{noise}_std": means.std()}
            texts[_noise_name(noise)] = spread(means.mean(), means.std())
        real, uniform = (where(own, {"noise": noise}) for noise in NOISES)
        gap, note = paired_difference(real, uniform, ["dataset"]), Tally.of(own).note
        numbers.append(row | gap.columns("gap") | {"note": note})
        shown.append(texts | {"Real less uniform": with_interval(gap), "Note": note})
    caption = (
        f"Test accuracy in percent, averaged over {counted(runs['dataset'].nunique(), 'task')}: "
        "mean ± standard deviation over seeds. The difference is paired by seed, with its 95% t interval."
    )
    return Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown).fillna(BLANK), "real_noise")


def _task_leads(first: pd.DataFrame, second: pd.DataFrame) -> pd.Series:
    """`first` less `second` on each task, in points of accuracy."""
    tasks = first.groupby("dataset")
    leads = [paired_difference(own, where(second, {"dataset": task})).mean for task, own in tasks]
    return pd.Series(leads, dtype=float)


def _bounded_losses(runs: pd.DataFrame) -> tuple[Table, list[str]]:
    """Their lead on each rival, and the findings. These go by tasks, which is the wider question."""
    numbers, shown, findings = [], [], []
    for (noise, rate), noisy in runs.groupby(["noise", "rate"], sort=False):
        clauses = []
        for rival in RIVALS:
            bounded, theirs = where(noisy, {"method": BOUNDED}), where(noisy, {"method": rival})
            seeds = paired_difference(bounded, theirs, ["dataset"])
            if not seeds.n:
                continue
            leads = _task_leads(bounded, theirs)
            tasks, wins = Estimate.of(leads), int((leads > 0).sum())
            row = {"noise": noise, "rate": rate, "rival": rival, "wins": wins}
            numbers.append(row | seeds.columns("seeds") | tasks.columns("tasks"))
            shown.append(
                {
                    "Labels": _noise_name(noise),
                    "Learning rate": rate,
                    "Against": rival,
                    "Over seeds": with_interval(seeds),
                    "Over tasks": with_interval(tasks),
                    "Tasks ahead": f"{wins} of {tasks.n}",
                }
            )
            how = tasks.choose("beat", "trail", "do not clearly differ from")
            clauses.append(f"{how} {rival}, {with_interval(tasks)}")
        if clauses:
            findings.append(
                f"With {_noise_name(noise).lower()} and a learning rate of {rate}, the bounded "
                f"losses {'; '.join(clauses)}, in points of accuracy."
            )
    caption = (
        "The bounded losses' lead in points of test accuracy, with paired 95% t intervals. That over "
        "seeds speaks of these tasks, and that over tasks of others like them, though tasks that "
        "share rows are not quite independent. nnpu_rectified differs from them by its loss alone."
    )
    table = Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown), "real_noise_bounded")
    return table, findings or ["No seed has finished for both the bounded losses and their rivals."]


def _correction(runs: pd.DataFrame) -> list[str]:
    sentences = []
    for noise, noisy in runs.groupby("noise", sort=False):
        ours = where(noisy, {"method": "noise_aware"})
        rates = where(noisy, {"method": BOUNDED}).groupby("rate", sort=False)
        gaps = {rate: Estimate.of(_task_leads(ours, bounded)) for rate, bounded in rates}
        if parts := [f"{with_interval(gap)} at {rate}" for rate, gap in gaps.items() if gap.n]:
            sentences.append(
                f"With {_noise_name(noise).lower()}, noise_aware less the bounded losses is, by "
                f"their learning rate, {' and '.join(parts)}."
            )
    return sentences


def _noise_rates(runs: pd.DataFrame) -> tuple[Table, list[str]]:
    """noise_aware's estimates of η on each task, and a finding for each noise."""
    ours = where(runs, {"method": "noise_aware", "status": "finished"})
    values = {name: column(ours, f"noise/{name}") for name in ("wrong", "estimated")}
    keys = [ours["dataset"], ours["noise"]]
    numbers = pd.DataFrame(values).groupby(keys, sort=False).mean().reset_index()
    shown = numbers.groupby("dataset", sort=False)[["wrong"]].first().set_axis(["True η"], axis=1)
    for noise, own in numbers.groupby("noise", sort=False):
        shown[f"Estimated, {_noise_name(noise).lower()}"] = own.set_index("dataset")["estimated"]
    texts = shown.map(number, style=".2f").rename_axis("Task").reset_index()
    caption = (
        "η, the share of labels that are wrong, and noise_aware's estimates: means over seeds."
    )
    return Table(caption, numbers, texts, "real_noise_rates"), [
        f"With {_noise_name(noise).lower()}, η averages {own['wrong'].mean():.2f}, and noise_aware "
        f"estimates {own['estimated'].mean():.2f}."
        for noise, own in numbers.dropna().groupby("noise", sort=False)
    ]


def _checked_rows(runs: pd.DataFrame) -> tuple[Table, list[str]]:
    """noise_aware on real errors by the number of rows checked, if any is, and a finding for each."""
    real = where(runs, {"noise": "observed"})
    ours = where(real, {"method": "noise_aware", "status": "finished"})
    supervised = where(real, {"method": "supervised"})
    means = percent(supervised, "accuracy").groupby(supervised["series"]).mean().dropna()
    best = where(supervised, {"series": list(means.nlargest(1).index)})
    numbers, shown = [], []
    for checked, own in ours.groupby("checked") if ours["checked"].any() else ():
        error, covered = error_in(own, "noise").abs().mean(), is_covered(own, "noise").mean()
        behind = paired_difference(best, own, ["dataset"])
        row = {"checked": checked, "runs": len(own), "error": error, "coverage": covered}
        numbers.append(row | behind.columns("behind"))
        shown.append(
            {
                "Checked rows": str(checked),
                "Runs": str(len(own)),
                "Mean error in η": number(error, ".3f"),
                "Intervals that hold η": number(covered, ".0%"),
                "Points behind supervised": with_interval(behind),
            }
        )
    caption = (
        "noise_aware on real errors. Checked rows show it their true classes. The intervals for η "
        "are meant to hold it in 95% of runs. Test accuracy is held against supervised at its "
        "better learning rate, paired by seed, with a 95% t interval."
    )
    table = Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown), "real_noise_checked")
    return table, [_checked_finding(row) for row in numbers]


def _checked_finding(row: dict[str, Any]) -> str:
    behind = row["behind_mean"]
    clauses = {
        "error": f"misses η by {row['error']:.3f} on average",
        "coverage": f"has it in its interval in {row['coverage']:.0%} of runs",
        "behind_mean": f"{'trails' if behind >= 0 else 'leads'} supervised by {abs(behind):.1f} points",
    }
    known = [clause for name, clause in clauses.items() if pd.notna(row[name])]
    rows = counted(row["checked"], "checked row") if row["checked"] else "no checked rows"
    return f"With real errors and {rows}, noise_aware {'; '.join(known)}." if known else ""


def _tasks(runs: pd.DataFrame) -> Table:
    keys = [runs[key] for key in ("dataset", "noise", "series")]
    numbers = percent(runs, "accuracy").groupby(keys, sort=False).agg(["mean", "std", "count"])
    means = numbers["mean"].unstack(sort=False).map(number)
    references = set(runs["series"][runs["sees_true_labels"]])
    shown = means.rename(index=_noise_name, level="noise").rename_axis(["Task", "Labels"])
    shown = shown.rename(columns=lambda method: starred(method, method in references)).reset_index()
    caption = "Test accuracy in percent: means over the seeds that finished. * sees true labels."
    return Table(caption, numbers.reset_index(), shown, "real_noise_tasks")


STUDY = Study(present, ("noise", "method"), views=views)
