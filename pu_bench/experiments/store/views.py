"""Views, saved where MLflow's UI looks for them.

The UI's filters cannot say which runs a table uses. So each of those runs gets the tag
`view.<key>`, whose value names its row, and the view filters and groups by that tag. The UI's own
state is an experiment tag. Its format is not documented, and a test in a browser holds it.
"""

import json
from collections.abc import Sequence
from typing import Any

from pu_bench.experiments.store.runs import AGAINST_NOISE, now
from pu_bench.experiments.store.tracking import Store
from pu_bench.report.statistics import USUAL_METRICS
from pu_bench.report.views import View

SAVED = "mlflow.sharedViewState."
LATEST, EVERY_RUN = "latest-sweep", "all-runs"
RUNS_ON_A_PAGE = 100  # the UI averages only the runs that it has loaded
NAME_COLUMN = "attributes.`Run Name`"


def save_views(store: Store, views: Sequence[View]) -> None:
    """Save views in place of those with the same keys. One with no runs is removed."""
    with store.clear_errors():
        for view in views:
            store.backend.set_group_tags(f"view.{view.key}", view.groups)
            _save(store, view.key, _title(view), _state(view) if view.groups else None)


def save_sweep(store: Store, view: View) -> None:
    """Save a sweep's view under its own key, so that its link lasts, and as the latest sweep."""
    save_views(store, [view])
    with store.clear_errors():
        _save(store, LATEST, _title(view, "Latest sweep"), _state(view) if view.groups else None)


def save_every_run(store: Store) -> None:
    """Save the plain list of runs, with columns that tell them apart."""
    params = [f"params.`{key}`" for key in ("dataset", "method", "noise", "noise.rate", "prior")]
    columns = [*_columns(USUAL_METRICS), *params, "params.`seed`"]
    with store.clear_errors():
        store.backend.add_against_noise()
        _save(store, EVERY_RUN, "All runs", _layout(columns, 460))


def saved_titles(store: Store) -> dict[str, str]:
    """The title of each view in the store, by its key."""
    with store.clear_errors():
        tags = store.backend.experiment_tags()
    return {
        key.removeprefix(SAVED): json.loads(value).get("name", "")
        for key, value in tags.items()
        if key.startswith(SAVED)
    }


def address(store: Store, key: str | None) -> str:
    """A view's place on the UI's server. Without `workflowType`, the UI shows no runs."""
    runs = f"/#/experiments/{store.experiment_id}/runs?workflowType=machine_learning"
    if key is None:
        return runs
    view = f"{runs}&viewStateShareKey={key}"
    return f"{view}&compareRunsMode=CHART" if key.startswith("noise-") else view


def _save(store: Store, key: str, title: str, state: dict[str, Any] | None) -> None:
    saved = {"name": title, "createdAt": now(), "updatedAt": now(), "state": json.dumps(state)}
    store.backend.set_experiment_tag(SAVED + key, json.dumps(saved) if state else None)


def _title(view: View, heading: str = "") -> str:
    title, count = heading or view.title, len(view.groups)
    return f"{title} (load all {count:,} runs first)" if count > RUNS_ON_A_PAGE else title


def _columns(metrics: Sequence[str]) -> list[str]:
    return [f"metrics.`{name if '/' in name else f'test/{name}'}`" for name in metrics]


def _layout(columns: list[str], name_width: int) -> dict[str, Any]:
    return {
        "searchFilter": "",
        "selectedColumns": columns,
        "columnOrder": [NAME_COLUMN, *columns],
        "columnWidths": {NAME_COLUMN: name_width} | dict.fromkeys(columns, 130),
        "runsHiddenMode": "SHOW_ALL",  # by default the charts draw ten runs
    }


def _state(view: View) -> dict[str, Any]:
    tag, section = f"view.{view.key}", "pu-bench"
    names = list(dict.fromkeys(view.groups.values()))[:RUNS_ON_A_PAGE]
    state = _layout(_columns(view.metrics), 400) | {
        "searchFilter": f"tags.`{tag}` LIKE '%'",
        "orderByKey": f"tags.`{tag}`",
        "orderByAsc": True,
        "groupBy": {
            "aggregateFunction": "average",
            "groupByKeys": [{"mode": "tag", "groupByData": tag}],
        },
        # A tag holds 20,000 characters, so many or long names are left open.
        "groupsExpanded": {f"tag.{tag}.{name}": False for name in names if len(ascii(name)) < 90},
    }
    if not view.against_noise:
        return state
    chart: dict[str, Any] = {
        "type": "LINE",
        "uuid": "accuracy",
        "metricSectionId": section,
        "xAxisKey": "step",
    }
    chart |= {"metricKey": AGAINST_NOISE, "selectedMetricKeys": [AGAINST_NOISE]}
    chart["lineSmoothness"] = 0  # or the UI would smooth the means
    heading = {"uuid": section, "name": "Accuracy against η (the step, in %)", "display": True}
    return state | {
        "compareRunCharts": [chart],
        "compareRunSections": [heading | {"isReordered": True, "columns": 1, "cardHeight": 480}],
        "isAccordionReordered": True,
        "useGroupedValuesInCharts": True,
    }
