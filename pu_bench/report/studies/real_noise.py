"""`experiment=real_noise`: people's wrong labels, beside uniform noise at the same rate."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from pu_bench.report import figures
from pu_bench.report.conclusions import counted
from pu_bench.report.paper.readings import BASELINES, BOUNDED
from pu_bench.report.runs import Counts, column, percent, where
from pu_bench.report.statistics import Estimate, by_seed, describe, paired_difference
from pu_bench.report.study import Block, Chapter, FigureFile, Page, TableFile
from pu_bench.report.tables import BLANK, Table, spread, with_interval
from pu_bench.report.views import View, groups

NOISES = {"observed": "Real errors", "matched": "Uniform errors"}
# What the bounded losses are held against. The last differs from them by its loss alone.
RIVALS = [*BASELINES, "nnpu_rectified"]
RATE, CHECKED = "trainer.lr", "labeling.checked"
INTRODUCTION = (
    "In each task, half of the training rows that crowd workers called positive are labelled, and "
    "the test rows keep their true classes. Beside it runs a simulation with as many right and as "
    "many wrong labels, on rows drawn at random. Whatever differs between the two is what "
    "simulated noise hides. The networks are trained at the paper's learning rate and at a "
    "lower one. uPU, whose risk has no floor, diverges at the paper's, so it has only the lower."
)


def present(runs: pd.DataFrame, folder: Path) -> Page:
    """Save the figure, and return the page."""
    runs = _with_series(runs)
    blind = where(runs, {"checked": 0})
    bounded, rates = _bounded_losses(runs), _noise_rates(blind)
    checked = _checked_rows(runs)
    grid = where(runs, {"part": "grid"})
    points = grid.assign(
        x=grid["noise"].map(_noise_name), y=percent(grid, "accuracy"), series=grid["method"]
    )
    figure = figures.line_panels(points, "", "Accuracy (%)", figures.draw_bars)
    for ax, (_, task) in zip(figure.axes, points.groupby("dataset", sort=False), strict=False):
        ax.set_ylim(max(0, task["y"].fillna(100).min() - 5), 100)
    figures.save(figure, folder, "real_noise", points)
    chapters: list[Block] = [
        Chapter(heading, [TableFile(name, table)], name)
        for heading, name, table in (
            ("Every method", "real_noise", _methods(runs)),
            ("Do bounded losses help?", "real_noise_bounded", bounded),
            ("Can the noise rate be estimated?", "real_noise_rates", rates),
            ("What do checked rows add?", "real_noise_checked", checked),
        )
        if len(table.numbers)
    ]
    by_task: list[Block] = [
        FigureFile(
            "real_noise",
            f"Test accuracy, without the further learning rate: {figures.BARS} The axes do not start at 0.",
        ),
        TableFile("real_noise_tasks", _tasks(runs)),
    ]
    return Page(
        "Real wrong labels, beside simulated ones",
        [
            *_verdicts(bounded.numbers),
            *_correction(blind),
            *_estimates(rates.numbers),
            *_checked_findings(checked.numbers),
        ],
        [INTRODUCTION, *chapters, Chapter("Task by task", by_task, "real_noise_tasks")],
    )


def views(runs: pd.DataFrame) -> list[View]:
    """For MLflow, each task's rows of the last table."""
    return [
        View(f"real-{task}", f"Real noise: {task}", groups(own, ["noise", "series"]))
        for task, own in _with_series(runs).groupby("dataset", sort=False)
    ]


def _with_series(runs: pd.DataFrame) -> pd.DataFrame:
    """`rate` is the learning rate as text, and `series` names a method, with that or its checked rows."""
    rate = column(runs, RATE).map("{:g}".format).replace("nan", "the default")
    is_network = column(runs, "train/risk").notna().groupby(runs["method"]).transform("any")
    series = runs["method"].where(~is_network, runs["method"] + ", lr " + rate)
    checked = column(runs, CHECKED).fillna(0).astype(int).where(runs["sees_true_labels"], 0)
    checked = checked.where(~is_network, 0)
    series = series.where(checked == 0, series + ", " + checked.astype(str) + " checked")
    return runs.assign(rate=rate, checked=checked, series=series).drop_duplicates(
        ["cell", "series"]
    )


def _noise_name(noise: str) -> str:
    return NOISES.get(noise, f"noise={noise}")


def _methods(runs: pd.DataFrame) -> Table:
    """Each method's accuracy over all tasks, and what real errors cost it against uniform ones."""
    numbers, shown = [], []
    for series, own in runs.groupby("series", sort=False):
        row, texts = {"method": series}, {"Method": series}
        for noise, noisy in own.groupby("noise", sort=False):
            means = by_seed(noisy)
            row |= describe(means, noise)
            texts[_noise_name(noise)] = spread(means.mean(), means.std())
        real, uniform = (where(own, {"noise": noise}) for noise in NOISES)
        gap, note = paired_difference(real, uniform, "accuracy", ["dataset"]), Counts.of(own).note
        numbers.append(row | {f"gap_{part}": v for part, v in vars(gap).items()} | {"note": note})
        shown.append(texts | {"Real less uniform": with_interval(gap), "Note": note})
    caption = (
        f"Test accuracy in percent, averaged over {counted(runs['dataset'].nunique(), 'task')}: "
        "mean ± standard deviation over seeds. The difference is paired by seed, with its 95% t interval."
    )
    return Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown).fillna(BLANK))


def _lead(first: pd.DataFrame, second: pd.DataFrame) -> tuple[Estimate, Estimate, int]:
    """`first` less `second` with its interval over seeds, and over tasks; and the tasks it wins."""
    tasks = pd.Series(
        [
            paired_difference(own, where(second, {"dataset": task}), "accuracy").mean
            for task, own in first.groupby("dataset")
        ],
        dtype=float,
    )
    over_seeds = paired_difference(first, second, "accuracy", ["dataset"])
    return over_seeds, Estimate.of(tasks), int((tasks > 0).sum())


def _bounded_losses(runs: pd.DataFrame) -> Table:
    numbers, shown = [], []
    for (noise, rate), noisy in runs.groupby(["noise", "rate"], sort=False):
        for rival in RIVALS:
            seeds, tasks, wins = _lead(*(where(noisy, {"method": m}) for m in (BOUNDED, rival)))
            if not seeds.n:
                continue
            row = {"noise": noise, "rate": rate, "rival": rival, "wins": wins}
            for unit, gap in (("seeds", seeds), ("tasks", tasks)):
                row |= {f"{unit}_{part}": value for part, value in vars(gap).items()}
            numbers.append(row)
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
    caption = (
        "The bounded losses' lead in points of test accuracy, with paired 95% t intervals. That over "
        "seeds speaks of these tasks, and that over tasks of others like them, though tasks that "
        "share rows are not quite independent. nnpu_rectified differs from them by its loss alone."
    )
    return Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown))


def _verdicts(leads: pd.DataFrame) -> list[str]:
    """Judged over tasks, which is the wider question."""
    clauses = defaultdict(list)
    for lead in leads.to_dict("records"):
        gap = Estimate(*(lead[f"tasks_{part}"] for part in ("mean", "low", "high", "n")))
        how = "beat" if gap.low > 0 else "trail" if gap.high < 0 else "do not clearly differ from"
        clauses[lead["noise"], lead["rate"]].append(f"{how} {lead['rival']}, {with_interval(gap)}")
    return [
        f"With {_noise_name(noise).lower()} and a learning rate of {rate}, the bounded losses "
        f"{'; '.join(parts)}, in points of accuracy."
        for (noise, rate), parts in clauses.items()
    ] or ["No seed has finished for both the bounded losses and their rivals."]


def _correction(runs: pd.DataFrame) -> list[str]:
    sentences = []
    for noise, noisy in runs.groupby("noise", sort=False):
        ours = where(noisy, {"method": "noise_aware"})
        rates = where(noisy, {"method": BOUNDED}).groupby("rate", sort=False)
        gaps = {rate: _lead(ours, bounded)[1] for rate, bounded in rates}
        if parts := [f"{with_interval(gap)} at {rate}" for rate, gap in gaps.items() if gap.n]:
            sentences.append(
                f"With {_noise_name(noise).lower()}, noise_aware less the bounded losses is, by "
                f"their learning rate, {' and '.join(parts)}."
            )
    return sentences


def _noise_rates(runs: pd.DataFrame) -> Table:
    ours = where(runs, {"method": "noise_aware", "status": "finished"})
    values = {name: column(ours, f"noise/{name}") for name in ("wrong", "estimated")}
    keys = [ours["dataset"], ours["noise"]]
    numbers = pd.DataFrame(values).groupby(keys, sort=False).mean().reset_index()
    shown = numbers.groupby("dataset", sort=False)[["wrong"]].first().set_axis(["True η"], axis=1)
    for noise, own in numbers.groupby("noise", sort=False):
        shown[f"Estimated, {_noise_name(noise).lower()}"] = own.set_index("dataset")["estimated"]
    texts = shown.map("{:.2f}".format).replace("nan", BLANK).rename_axis("Task").reset_index()
    caption = (
        "η, the share of labels that are wrong, and noise_aware's estimates: means over seeds."
    )
    return Table(caption, numbers, texts)


def _estimates(rates: pd.DataFrame) -> list[str]:
    return [
        f"With {_noise_name(noise).lower()}, η averages {own['wrong'].mean():.2f}, and noise_aware "
        f"estimates {own['estimated'].mean():.2f}."
        for noise, own in rates.dropna().groupby("noise", sort=False)
    ]


def _checked_rows(runs: pd.DataFrame) -> Table:
    """noise_aware on real errors, by the number of rows checked. It is empty if none ever is."""
    real = where(runs, {"noise": "observed"})
    ours = where(real, {"method": "noise_aware", "status": "finished"})
    supervised = where(real, {"method": "supervised"})
    means = percent(supervised, "accuracy").groupby(supervised["series"]).mean().dropna()
    best = where(supervised, {"series": list(means.nlargest(1).index)})
    numbers, shown = [], []
    for checked, own in ours.groupby("checked") if ours["checked"].any() else ():
        wrong, estimated, low, high = (
            column(own, f"noise/{name}") for name in ("wrong", "estimated", "low", "high")
        )
        error = (estimated - wrong).abs().mean()
        covered = wrong.between(low, high)[low.notna()].mean()
        behind = paired_difference(best, own, "accuracy", ["dataset"])
        row = {"checked": checked, "runs": len(own), "error": error, "coverage": covered}
        numbers.append(row | {f"behind_{part}": value for part, value in vars(behind).items()})
        shown.append(
            {
                "Checked rows": str(checked),
                "Runs": str(len(own)),
                "Mean error in η": BLANK if pd.isna(error) else f"{error:.3f}",
                "Intervals that hold η": BLANK if pd.isna(covered) else f"{covered:.0%}",
                "Points behind supervised": with_interval(behind),
            }
        )
    caption = (
        "noise_aware on real errors. Checked rows show it their true classes. The intervals for η "
        "are meant to hold it in 95% of runs. Test accuracy is held against supervised at its "
        "better learning rate, paired by seed, with a 95% t interval."
    )
    return Table(caption, pd.DataFrame(numbers), pd.DataFrame(shown))


def _checked_findings(numbers: pd.DataFrame) -> list[str]:
    sentences = []
    for row in numbers.to_dict("records"):
        behind = row["behind_mean"]
        side = "trails" if behind >= 0 else "leads"
        clauses = {
            "error": f"misses η by {row['error']:.3f} on average",
            "coverage": f"has it in its interval in {row['coverage']:.0%} of runs",
            "behind_mean": f"{side} supervised by {abs(behind):.1f} points",
        }
        if known := [clause for name, clause in clauses.items() if pd.notna(row[name])]:
            rows = counted(row["checked"], "checked row") if row["checked"] else "no checked rows"
            sentences.append(f"With real errors and {rows}, noise_aware {'; '.join(known)}.")
    return sentences


def _tasks(runs: pd.DataFrame) -> Table:
    keys = [runs[key] for key in ("dataset", "noise", "series")]
    numbers = percent(runs, "accuracy").groupby(keys, sort=False).agg(["mean", "std", "count"])
    means = numbers["mean"].unstack(sort=False).map("{:.1f}".format).replace("nan", BLANK)
    starred = set(runs["series"][runs["sees_true_labels"]])
    shown = means.rename(index=_noise_name, level="noise").rename_axis(["Task", "Labels"])
    shown = shown.rename(columns=lambda method: method + "*" * (method in starred)).reset_index()
    caption = "Test accuracy in percent: means over the seeds that finished. * sees true labels."
    return Table(caption, numbers.reset_index(), shown)
