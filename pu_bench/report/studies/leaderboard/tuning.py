"""What tuning gains, and what it costs to tune without true labels."""

import pandas as pd

from pu_bench.report import ranks
from pu_bench.report.entrants import references
from pu_bench.report.runs import column, percent, problem_keys, where
from pu_bench.report.statistics import Estimate
from pu_bench.report.studies.leaderboard.board import tunings
from pu_bench.report.studies.leaderboard.protocol import size
from pu_bench.report.study import Asked, Block
from pu_bench.report.tables import Table
from pu_bench.report.wording import counted, listed, number, starred, with_interval

TUNINGS = {"none": "untuned", "labels": "tuned", "oracle": "oracle*"}
METRICS = {"accuracy": "Accuracy", "roc_auc": "AUC"}
ABOUT = (
    "A trial is one setting of a method's parameters. An untuned method keeps its defaults. A tuned "
    "one chooses among its trials on held-out observed labels, as a user could. The oracle chooses "
    "among the same trials on true labels, which no user has, so it is never ranked. Each method is "
    "compared on the problems that it finished in all three ways, short of η = 1 − π."
)


def matched(runs: pd.DataFrame) -> pd.DataFrame:
    """The runs of each method on the problems that it finished under all three tunings."""
    runs = runs.assign(tuning=tunings(runs))
    wanted = {"part": ["grid", "tuning"], "status": "finished", "past": False}
    runs = where(runs, wanted | {"tuning": list(TUNINGS)})
    runs = runs.drop_duplicates(["method", *problem_keys(runs), "tuning"])
    return runs[
        runs.groupby(["method", *problem_keys(runs)])["tuning"].transform("size") == len(TUNINGS)
    ]


def gain(runs: pd.DataFrame, metric: str, first: str, second: str) -> Estimate:
    """`first` minus `second`, in points, on `matched` runs: the mean over methods, then problems."""
    ahead, behind = (ranks.scores(where(runs, {"tuning": t}), metric) for t in (first, second))
    gaps = (ahead - behind).mean(axis=1).to_frame()
    mean, low, high = ranks.means_with_intervals(gaps).iloc[0]
    return Estimate(mean, low, high, len(ranks.by_seed(gaps)))


def chapter(runs: pd.DataFrame, asked: Asked) -> tuple[list[str], list[Block]]:
    """The chief finding, if there is one, and the content. Both are empty without the part."""
    if not (runs["part"] == "tuning").any():
        return [], []
    runs = matched(runs)
    if runs.empty:
        return [], ["No method has finished a problem untuned, tuned and with the oracle."]
    tunable = set(runs["method"][column(runs, "tuning/trials").notna()])
    seeing = references(runs[runs["tuning"] != "oracle"])
    sentences = _gains(where(runs, {"method": list(tunable - seeing)}))
    content: list[Block] = [ABOUT, *sentences]
    if fixed := sorted(set(runs["method"]) - tunable):
        content.append(f"Nothing to tune, and so in none of these gains: {listed(fixed, None)}.")
    return sentences[:1], [*content, _table(runs, seeing, asked.file("tuning"))]


def _gains(runs: pd.DataFrame) -> list[str]:
    if runs.empty:
        return []
    sentences = [
        f"Over {counted(runs['method'].nunique(), 'method')} with something to tune and no true "
        f"labels, on {size(runs)}, tuning changes {_changes(runs, 'labels', 'none')}."
    ]
    networks = runs[column(runs, "is_network").eq(True)]
    if len(networks):
        sentences.append(
            f"Over {counted(networks['method'].nunique(), 'neural network')} alone, it changes "
            f"{_changes(networks, 'labels', 'none')}."
        )
    return [
        *sentences,
        "The cost of tuning without true labels is the gap to the oracle. Choosing on true labels "
        f"instead changes {_changes(runs, 'oracle', 'labels')}.",
    ]


def _changes(runs: pd.DataFrame, first: str, second: str) -> str:
    accuracy, area = (gain(runs, metric, first, second) for metric in METRICS)
    text = f"accuracy by {with_interval(accuracy)} points and ROC-AUC by {with_interval(area)}"
    return (
        f"{text}, with 95% intervals in brackets" if accuracy.n > 1 and second == "none" else text
    )


def _table(runs: pd.DataFrame, seeing: set[str], file: str) -> Table:
    numbers, shown = pd.DataFrame(index=sorted(runs["method"].unique())), {}
    for metric, heading in METRICS.items():
        for tuning, word in TUNINGS.items():
            at = where(runs, {"tuning": tuning})
            means = percent(at, metric).groupby([at["method"], at["dataset"]]).mean()
            numbers[f"{metric}_{tuning}"] = means.groupby("method").mean()
            shown[f"{heading} {word}"] = list(map(number, numbers[f"{metric}_{tuning}"]))
    tuned = where(runs, {"tuning": "labels"})
    numbers["trials"] = column(tuned, "tuning/trials").groupby(tuned["method"]).max()
    kept = (column(tuned, "tuning/chosen").dropna() == 0).groupby(tuned["method"]).mean()
    numbers["defaults_kept"] = 100 * kept
    numbers["problems"] = tuned["method"].value_counts()
    numbers["sees_true_labels"] = numbers.index.isin(seeing)
    for key, heading in {"trials": "Trials", "defaults_kept": "Kept", "problems": "n"}.items():
        shown[heading] = [number(value, ".0f") for value in numbers[key]]
    names = [starred(name, name in seeing) for name in numbers.index]
    floor = ranks.by_dataset(ranks.all_negative(runs, "accuracy")).mean()
    caption = (
        "Means in percent over n problems. AUC is ROC-AUC. Kept is the percentage in which tuning "
        "chose the defaults. Calling every row negative has an accuracy of "
        f"{number(floor)}. * sees true labels."
    )
    frame = numbers.rename_axis("method").reset_index()
    texts = pd.DataFrame({"Method": names, **shown})
    return Table(caption, frame, texts, file, label=f"tab:{file}")
