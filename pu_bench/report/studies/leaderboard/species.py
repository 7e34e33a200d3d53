"""The Swiss trees, on which only ranking is scored, against the model that ecologists use."""

import pandas as pd

from pu_bench.report.runs import percent, where
from pu_bench.report.statistics import Estimate
from pu_bench.report.study import Asked, Block
from pu_bench.report.tables import Table
from pu_bench.report.wording import BLANK, number, with_interval

FOREST = "reference/down_sampled_forest"
ABOUT = (
    "Each species has the sites where someone recorded it, beside 10,000 random sites. An independent "
    "survey is the test. No one knows which random sites have the species, so there is no ceiling. "
    "No method is tuned here."
)


def chapter(runs: pd.DataFrame, asked: Asked) -> tuple[list[str], list[Block]]:
    """The chief finding and the content. Both are empty unless the forest and a rival have run."""
    runs = where(runs, {"part": "species"})
    if not {FOREST} < set(where(runs, {"status": "finished"})["method"]):
        return [], []
    keys = [runs["dataset.tree"], runs["method"]]
    areas = percent(runs, "roc_auc").groupby(keys).mean(skipna=False).unstack()
    areas = areas.dropna(axis=1, how="all").dropna()
    if FOREST not in areas or areas.shape[1] < 2 or areas.empty:
        return [], [ABOUT, "No species has every run finished."]
    areas = areas[areas.mean().sort_values(ascending=False).index]
    gaps = areas.sub(areas[FOREST], axis=0)
    leads = {name: Estimate.of(gaps[name]) for name in areas.columns.drop(FOREST)}
    best, lead = next(iter(leads.items()))
    finding = (
        f"On {len(areas)} species, {best} has a lead of {with_interval(lead)} points of ROC-AUC over a "
        f"down-sampled forest, so {lead.choose('it is ahead', 'it is behind', 'no difference is clear')}."
    )
    return [finding], [ABOUT, _table(areas, gaps, leads, asked.file("species"))]


def _table(areas: pd.DataFrame, gaps: pd.DataFrame, leads: dict[str, Estimate], name: str) -> Table:
    numbers = pd.DataFrame({"roc_auc": areas.mean(), "wins": (gaps > 0).sum()})
    numbers = numbers.join(pd.DataFrame({key: own.columns("lead") for key, own in leads.items()}).T)
    shown = {
        "Method": areas.columns,
        "ROC-AUC": list(map(number, numbers["roc_auc"])),
        "Lead": [with_interval(leads[key]) if key in leads else BLANK for key in areas],
        "Wins": [str(numbers["wins"][key]) if key in leads else BLANK for key in areas],
    }
    caption = (
        f"Mean ROC-AUC in percent over {len(areas)} species. The lead over the down-sampled forest has "
        "its 95% t interval, and wins count species. They share their sites, so are not independent."
    )
    return Table(caption, numbers.rename_axis("method").reset_index(), pd.DataFrame(shown), name)
