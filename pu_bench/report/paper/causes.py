"""Why measured and published figures differ: five possible causes, each tested."""

from collections.abc import Sequence

import pandas as pd

from pu_bench.report.paper.readings import METHODS, Reading, published, title
from pu_bench.report.runs import is_past_the_limit, percent, where

NOT_RUN = "This report has no runs that show it."
PRINTING = 1  # points that the paper's rounding to whole numbers can explain

Cause = tuple[str, str]  # a heading that gives the result, and then the reason and the evidence


def _heading(cases: Sequence[bool], affirmed: str, denied: str, question: str) -> str:
    """`affirmed` if every case agrees, `denied` if none does, and otherwise the open `question`."""
    if not cases:
        return f"These runs do not test whether {question}"
    if all(cases):
        return affirmed
    return f"The evidence is mixed on whether {question}" if any(cases) else denied


def causes(readings: Sequence[Reading]) -> list[Cause]:
    runs = where(pd.concat([reading.grid for reading in readings]), {"status": "finished"})
    contaminated = where(runs, {"noise": "contaminate", "method": METHODS})
    return [
        _inflated_prior(where(contaminated, {"prior": "bbe"})),
        _mirror(contaminated),
        _impossible_table_4(),
        _above_supervised(where(runs, {"dataset": "heart", "method": "supervised"})),
        _inconsistent_table_5(),
    ]


def _inflated_prior(runs: pd.DataFrame) -> Cause:
    evidence, cases = [], []
    for dataset, group in runs.groupby("dataset", sort=False):
        share = percent(group, "data/positive_share").mean()
        below = group[~is_past_the_limit(group)]  # past it, the second cause takes over
        priors = percent(below, "prior/used").groupby(below["noise.rate"]).mean()
        if len(priors) > 1:
            cases.append(priors.iloc[-1] > max(priors.iloc[0], share))
        if len(priors):
            worst = where(below, {"noise.rate": priors.index[-1]})
            evidence.append(
                f"On {title(dataset)} (π = {share:.0f}%) the estimate is "
                + ", ".join(f"{prior:.0f}% at η = {rate}" for rate, prior in priors.items())
                + f", where {percent(worst, 'predicted_positive').mean():.0f}% of test rows are "
                f"called positive and ROC-AUC is {percent(worst, 'roc_auc').mean():.1f}."
            )
    heading = _heading(
        cases,
        "Contamination inflates the estimated prior",
        "Contamination does not inflate the estimated prior here",
        "contamination raises the estimated prior",
    )
    return heading, (
        "With a share η of negatives among the labelled rows, theory has the estimate tend to "
        "π/(1 − η). That would move the threshold towards calling everything positive, even while "
        f"the ranking is good. {' '.join(evidence) or NOT_RUN}"
    )


def _mirror(runs: pd.DataFrame) -> Cause:
    past = runs[is_past_the_limit(runs)]
    areas = (
        percent(past, "roc_auc").groupby([past["dataset"], past["noise.rate"]], sort=False).mean()
    )
    evidence = [
        f"On {title(dataset)} at η = {rate}, the mean ROC-AUC is {area:.1f}."
        for (dataset, rate), area in areas.items()
    ]
    heading = _heading(
        list(areas < 50),
        "Past η = 1 − π, the labels point the wrong way",
        "Past η = 1 − π, these runs still do not rank backwards",
        "methods learn backwards past η = 1 − π",
    )
    return heading, (
        "The labelled set then holds a smaller share of positives than the population does. The "
        "data are those of the mirrored problem, and a method that does not know η should learn it "
        f"backwards, with ROC-AUC below one half. {' '.join(evidence) or NOT_RUN}"
    )


def _impossible_table_4() -> Cause:
    share = where(published("table_1"), {"dataset": "mnist"})["positive_share"].item()
    row = where(published("tables_2_4"), {"dataset": "mnist"}).iloc[0]
    hits = share * row["recall"] / 100
    errors = (share - hits) + hits * (100 / row["precision"] - 1)
    agrees = abs(100 - errors - row["accuracy"]) <= PRINTING
    return (
        f"Table 4 {'agrees with' if agrees else 'cannot hold at'} the share of positives in Table 1",
        "Precision, recall and the share of positives fix the accuracy. A balanced test set would fit. "
        f"At {share}% positives, the printed precision of {row['precision']} and recall of "
        f"{row['recall']} imply an accuracy of {100 - errors:.0f}, not the printed "
        f"{row['accuracy']}. Calling every image negative scores {100 - share}.",
    )


def _above_supervised(runs: pd.DataFrame) -> Cause:
    printed = where(published("tables_2_4"), {"dataset": "heart", "noise.rate": 0.0})["accuracy"]
    measured = percent(runs.drop_duplicates("seed"), "accuracy")
    cases, ours = [], "This report has no supervised run on Heart."
    if len(measured):
        cases = list(printed > measured.mean())
        ours = f"Our network, given every true label, averages {measured.mean():.1f} (n = {len(measured)})."
    heading = _heading(
        cases,
        "Heart's printed figures exceed supervised learning",
        "Heart's printed figures lie below our supervised runs",
        "the paper prints more on Heart than supervised learning reaches",
    )
    return heading, (
        "A method that sees half of the positives and no negatives should not beat one that sees all. "
        f"With clean labels the paper prints {printed.min()} to {printed.max()}. {ours}"
    )


def _inconsistent_table_5() -> Cause:
    same = where(published("tables_2_4"), {"method": "trunc_logistic", "noise.rate": 0.2})
    printed = where(published("table_5"), {"method.tau": 2.0})["accuracy"].item()
    agrees = abs(printed - same["accuracy"].mean()) <= PRINTING
    return (
        f"Table 5 {'agrees' if agrees else 'disagrees'} with Tables 2–4",
        "Its default row is the same setting as theirs, so the two should be equal. "
        f"It prints {printed:.1f} at τ = 2, against their mean of {same['accuracy'].mean():.1f}.",
    )
