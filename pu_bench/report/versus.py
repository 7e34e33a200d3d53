"""One method against each rival: the table that a paper prints, and a sweep's conclusion."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pu_bench.metrics import Metric
from pu_bench.report import ranks, significance
from pu_bench.report.entrants import as_entrants, contestants, references
from pu_bench.report.runs import Tally, column, where
from pu_bench.report.statistics import Estimate, measured
from pu_bench.report.study import Asked
from pu_bench.report.tables import Table
from pu_bench.report.wording import counted, decimals, in_words, listed, p_text, with_interval

MOST_FOCAL = 5


def versus(runs: pd.DataFrame, asked: Asked) -> Table:
    """Your method against each rival, by `asked.rank_by`, on the problems that all of them ran.

    Yours is the one that `baseline` names, or else any that pu-bench does not ship, or else the best.

    Parameters
    ----------
    runs : DataFrame
        As a report gets it.
    asked : Asked

    Returns
    -------
    Table
        Named `<experiment>_versus`. It has no rows unless there are two entrants.
    """
    entrants = as_entrants(where(runs, {"part": "grid"}), asked.axes)
    return versus_table(contestants(entrants, asked.rank_by), asked)


def versus_table(ranked: pd.DataFrame, asked: Asked, newcomers: Sequence[str] = ()) -> Table:
    """The same for runs that are `contestants` already."""
    name, metric = asked.file("versus"), asked.rank_by
    scores, unit = _by_unit(ranked, metric)
    if scores.shape[1] < 2:
        return Table("", pd.DataFrame(), pd.DataFrame(), name)
    focal = _focal(ranked, scores, asked.baseline, newcomers)
    numbers = pd.concat([_against_each(scores, own) for own in focal], ignore_index=True)
    digits = decimals(scores, metric)
    leads = (Estimate(row.lead, row.low, row.high, len(scores)) for row in numbers.itertuples())
    shown = {
        **({"Method": numbers["method"]} if len(focal) > 1 else {}),
        "Rival": numbers["rival"],
        **{key.title(): numbers[key].map(str) for key in ("wins", "ties", "losses")},
        "Lead": [with_interval(lead, digits) for lead in leads],
        "p": numbers["p_holm"].map(p_text),
    }
    needed = significance.datasets_needed(scores.shape[1] - 1)
    caption = (
        f"{listed(focal)} against each rival by {in_words(metric)}, over {counted(len(scores), unit)}. "
        f"The lead is the mean gap{' in points' if metric.is_share else ''}, above 0 where the rival "
        "is worse, with its 95% t interval. p is that of Wilcoxon's signed-rank test, after Holm's "
        "correction for these rivals."
    )
    if len(scores) < needed:
        caption += f" No p can reach 0.05 with fewer than {counted(needed, unit)}."
    caption += _as_scored(ranked, metric, list(scores))
    numbers = numbers.assign(metric=metric.name, unit=unit)
    return Table(caption, numbers, pd.DataFrame(shown), name, label=f"tab:{name}")


def conclusion(runs: pd.DataFrame, asked: Asked) -> str:
    """Which entrant has the best mean, and whether its lead over the next is more than chance."""
    metric = asked.rank_by
    ranked = contestants(as_entrants(where(runs, {"part": "grid"}), asked.axes), metric)
    scores, unit = _by_unit(ranked, metric)
    if scores.shape[1] < 2:
        return _range_of_one(runs, asked)
    best, second = scores.columns[:2]
    lead, digits = Estimate.of(scores[best] - scores[second]), decimals(scores, metric)
    verdict = lead.choose(", which is more than chance", "", ", which may be chance")
    among = "" if references(ranked) or not references(runs) else " without true labels"
    return (
        f"By {in_words(metric)}, the best of {scores.shape[1]}{among} is {best}, with a mean of "
        f"{metric.sign * scores[best].mean():.{digits}f}. Over {counted(len(scores), unit)} it leads "
        f"{second} by {with_interval(lead, digits)}{verdict}.{_as_scored(ranked, metric, [best, second])}"
    )


def _range_of_one(runs: pd.DataFrame, asked: Asked) -> str:
    """With no two entrants to compare, the best and the worst of the sweep's settings."""
    metric, finished = asked.rank_by, where(runs, {"status": "finished"})
    if finished.empty or not asked.axes:
        return ""
    values = measured(finished, metric)
    means = values.groupby([finished[key].map(f"{key}={{}}".format) for key in asked.axes]).mean()
    means = means.dropna().sort_values(ascending=not metric.higher_is_better)
    if len(means) < 2:
        return ""
    best, worst = (
        f"{mean:.{decimals(means, metric)}f} with {' '.join(np.atleast_1d(setting))}"
        for setting, mean in means.iloc[[0, -1]].items()
    )
    return f"The mean {in_words(metric)} runs from {best} to {worst}."


def _as_scored(ranked: pd.DataFrame, metric: Metric, names: Sequence[str]) -> str:
    """A sentence for the runs of these entrants that count for less than the summary gives them."""
    counts = Tally.of(where(ranked, {"method": list(names)}))
    rules = {
        "a run that predicts one class counts as 0": counts.one_class and metric.name == "accuracy",
        "a failed run counts as the worst": "failed" in counts.unfinished,
    }
    applied = " and ".join(rule for rule, applies in rules.items() if applies)
    return applied and f" Here, unlike in the summary, {applied}."


def _by_unit(ranked: pd.DataFrame, metric: Metric) -> tuple[pd.DataFrame, str]:
    """Each entrant's mean on each independent unit, with the best entrant first; and what those are.

    Problems that share a data set are no separate evidence. With one data set, its seeds are.
    """
    if ranked.empty:
        return pd.DataFrame(), ""
    values, is_one = ranks.tested_scores(ranked, metric), ranked["dataset"].nunique() == 1
    scores = significance.rounded(ranks.by_seed(values) if is_one else ranks.by_dataset(values))
    order = scores.mean().sort_values(ascending=False, kind="stable").index
    return scores[order], "seed" if is_one else "data set"


def _focal(
    ranked: pd.DataFrame, scores: pd.DataFrame, baseline: object, newcomers: Sequence[str]
) -> list[str]:
    names, own = list(scores), set(ranked["method"][column(ranked, "is_own").eq(True)])
    for chosen in (
        [n for n in names if str(baseline) in (part.split("=")[-1] for part in n.split(", "))],
        [name for name in names if name in own],
        [name for name in names if name in newcomers],
    ):
        if 0 < len(chosen) < len(names):
            return chosen[:MOST_FOCAL]
    return names[:1]


def _against_each(scores: pd.DataFrame, own: str) -> pd.DataFrame:
    rows = []
    for rival in scores.columns.drop(own):
        gaps = significance.rounded(scores[own] - scores[rival], like=scores)
        lead = Estimate.of(gaps)
        row = {"method": own, "rival": rival}
        row |= {"wins": (gaps > 0).sum(), "ties": (gaps == 0).sum(), "losses": (gaps < 0).sum()}
        row |= {"lead": lead.mean, "low": lead.low, "high": lead.high}
        rows.append(row | {"p": significance.wilcoxon(np.asarray(gaps))})
    table = pd.DataFrame(rows)
    return table.assign(p_holm=significance.holm(table["p"].to_numpy()))
