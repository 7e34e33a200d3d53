"""What the methods' own thresholds do, beside the one that the estimated prior sets by default."""

import pandas as pd

from pu_bench.report import ranks
from pu_bench.report.runs import problem_keys, where
from pu_bench.report.study import Asked, Block
from pu_bench.report.tables import Table
from pu_bench.report.wording import number

PARTS = {"grid": "default", "published": "published"}
METRICS = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced"}
ABOUT = (
    "By default every method sets its threshold for the estimated π. These also ran as they were "
    "published, with balance=false. Their thresholds are most of what they propose, and a ranking does "
    "not show them, so these runs take no place."
)


def chapter(runs: pd.DataFrame, asked: Asked) -> list[Block]:
    """It is empty unless some method has finished a problem in both ways."""
    runs = where(runs, {"part": list(PARTS), "status": "finished", "past": False})
    runs = runs[runs.groupby(["method", *problem_keys(runs)])["part"].transform("nunique") == 2]
    if runs.empty:
        return []
    numbers, shown = pd.DataFrame(), {}
    for metric, heading in METRICS.items():
        for part, word in PARTS.items():
            means = ranks.by_dataset(ranks.scores(where(runs, {"part": part}), metric)).mean()
            numbers[f"{metric}_{word}"], shown[f"{heading} {word}"] = means, means.map(number)
    caption = "Mean accuracy and balanced accuracy in percent, by default and as published."
    texts = pd.DataFrame(shown).rename_axis("Method").reset_index()
    numbers = numbers.rename_axis("method").reset_index()
    return [ABOUT, Table(caption, numbers, texts, asked.file("thresholds"))]
