"""Views, saved where MLflow's UI looks for them.

The UI's filters cannot say which runs a table uses. So each of those runs gets the tag
`view.<key>`, whose value names its row, and the view filters and groups by that tag. The UI's own
state is an experiment tag. Its format is not documented, and a test in a browser holds it.

The UI averages only the runs that it has loaded: at most 100, of one experiment. A view with more
shows a *run of means* for each row instead, which we compute, and the UI averages nothing.
"""

import json
import uuid
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.store.runs import AGAINST_NOISE, RUN_COLOUR, Run, now
from pu_bench.experiments.store.tracking import Store
from pu_bench.report.colours import colours_of
from pu_bench.report.statistics import USUAL_METRICS
from pu_bench.report.views import View

SAVED = "mlflow.sharedViewState."
LATEST, EVERY_RUN = "latest-sweep", "all-runs"
RUNS_ON_A_PAGE = 100
NAME_COLUMN = "attributes.`Run Name`"
MEAN = (
    "mean/"  # sets a mean's name apart from a run's, so that no program counts it as one more run
)

State = dict[str, Any]
Rows = dict[str, list[Run]]  # a view's runs, by the name of their row


def save_views(store: Store, views: Sequence[View], runs: Mapping[str, Run]) -> None:
    """Save views in place of those with the same keys. `runs` has theirs, by `run_id`.

    One with no runs changes nothing, so a narrower report leaves the other tables' views alone.
    """
    with store.clear_errors():
        for view in views:
            if view.groups:
                _save(store, view.key, view.title, _prepare(store, view, runs))


def save_sweep(store: Store, view: View, runs: Mapping[str, Run]) -> None:
    """Save a sweep's view under its own key, so that its link lasts, and as the latest sweep."""
    with store.clear_errors():
        state = _prepare(store, view, runs)
        _save(store, view.key, view.title, state)
        _save(store, LATEST, "Latest sweep", state)


def save_every_run(store: Store) -> None:
    """Save the plain list of runs, with columns that tell them apart."""
    keys = ("dataset", "method", "noise", "noise.rate", "prior", "seed")
    columns = [*_columns(_full_names(USUAL_METRICS)), *(f"params.`{key}`" for key in keys)]
    with store.clear_errors():
        store.backend.add_against_noise()
        _save(store, EVERY_RUN, "All runs", _layout("versions", columns, 460))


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
    runs = f"#/experiments/{store.experiment_id}/runs?workflowType=machine_learning"
    if key is None:
        return runs
    view = f"{runs}&viewStateShareKey={key}"
    return f"{view}&compareRunsMode=CHART" if key.startswith("noise-") else view


def _save(store: Store, key: str, title: str, state: State) -> None:
    saved = {"name": title, "createdAt": now(), "updatedAt": now(), "state": json.dumps(state)}
    store.backend.set_experiment_tag(SAVED + key, json.dumps(saved))


def _prepare(store: Store, view: View, runs: Mapping[str, Run]) -> State:
    """Tag the runs that the view is to show, and return the UI's state for it."""
    tag, rows = f"view.{view.key}", Rows()
    for run_id, name in view.groups.items():
        rows.setdefault(name, []).append(runs[run_id])
    by_method = colours_of(own[0].params["method"] for own in rows.values())
    colours = {name: by_method[own[0].params["method"]] for name, own in rows.items()}
    # A chart's table would show a mean over all the noise rates.
    metrics = [] if view.against_noise else _full_names(view.metrics)
    experiments = {runs[run_id].experiment_id for run_id in view.groups}
    if len(view.groups) <= RUNS_ON_A_PAGE and experiments == {store.experiment_id}:
        store.backend.set_group_tags(tag, view.groups)
        state, line = _layout(tag, _columns(metrics), 400) | _grouped(tag, colours), AGAINST_NOISE
    else:
        means = [_run_of_means(name, own, metrics, colours[name]) for name, own in rows.items()]
        store.backend.set_group_tags(tag, _logged(store, view.key, means))
        columns = _columns([MEAN + name for name in (*metrics, "runs")])
        state, line = _layout(tag, columns, 400), MEAN + AGAINST_NOISE
    state |= {"orderByKey": f"tags.`{tag}`", "orderByAsc": True}
    return state | (_chart(line, rows) if view.against_noise else {})


def _by_noise(runs: Sequence[Run]) -> pd.Series:
    """The mean accuracy at each noise rate, in percent."""
    points = pd.DataFrame([point for run in runs for point in run.against_noise()])
    return points.groupby(2)[1].mean()


def _run_of_means(name: str, runs: Sequence[Run], metrics: Sequence[str], colour: str) -> Run:
    """With no metrics to average, it has the line against noise."""
    values = pd.DataFrame([run.metrics for run in runs]).reindex(columns=metrics).mean().dropna()
    means = {MEAN + str(metric): round(float(mean), 6) for metric, mean in values.items()}
    line = {} if metrics else {MEAN + AGAINST_NOISE: _by_noise(runs).to_dict()}
    means[f"{MEAN}runs"], time = len(runs), max(run.ended for run in runs)
    return Run(name, "FINISHED", time, time, {}, means, {RUN_COLOUR: colour}, steps=line)


def _logged(store: Store, key: str, means: Sequence[Run]) -> dict[str, str]:
    """Log the runs of means that are new, and delete the view's others. Returns their names by id."""
    tag = f"means.{key}"
    wanted = {digest([store.experiment_id, run.name, run.points(), run.tags]): run for run in means}
    held = store.backend.tagged(tag)
    for run_id in (run_id for run_id, content in held.items() if content not in wanted):
        store.backend.delete(run_id)
    new = {content: run for content, run in wanted.items() if content not in held.values()}
    for content, run in new.items():
        run.tags[tag] = content
    store.log({uuid.uuid4().hex: run for run in new.values()}, resume=False)
    return {run_id: wanted[content].name for run_id, content in store.backend.tagged(tag).items()}


def _full_names(metrics: Sequence[str]) -> list[str]:
    return [name if "/" in name else f"test/{name}" for name in metrics]


def _columns(metrics: Sequence[str]) -> list[str]:
    return [f"metrics.`{name}`" for name in metrics]


def _layout(tag: str, columns: list[str], name_width: int) -> State:
    """A table of the runs that have a tag."""
    return {
        "searchFilter": f"tags.`{tag}` LIKE '%'",
        "selectedColumns": columns,
        "columnOrder": [NAME_COLUMN, *columns],
        "columnWidths": {NAME_COLUMN: name_width} | dict.fromkeys(columns, 160),
        "runsHiddenMode": "SHOW_ALL",  # by default the charts draw ten runs
    }


def _grouped(tag: str, colours: Mapping[str, str]) -> State:
    # A tag holds 20,000 characters, so groups with long names are left open, and in any colour.
    groups = {f"tag.{tag}.{name}": c for name, c in colours.items() if len(ascii(name)) < 90}
    keys = [{"mode": "tag", "groupByData": tag}]
    return {
        "groupBy": {"aggregateFunction": "average", "groupByKeys": keys},
        "groupsExpanded": dict.fromkeys(groups, False),
        "groupColours": list(groups.values()),  # in the same order, for `ui.js`
        "useGroupedValuesInCharts": True,
    }


def _chart(metric: str, rows: Rows) -> State:
    """A line for each row. The UI would stretch the axis to any one run, so it is fitted to the means."""
    means, section = pd.concat(map(_by_noise, rows.values())), "pu-bench"
    margin = 0.1 * (means.max() - means.min()) + 0.005
    chart = {
        "type": "LINE",
        "uuid": "accuracy",
        "metricSectionId": section,
        "xAxisKey": "step",
        "metricKey": metric,
        "selectedMetricKeys": [metric],
        "lineSmoothness": 0,  # or the UI would smooth the means
        "range": {"yMin": means.min() - margin, "yMax": means.max() + margin},
    }
    heading = {"uuid": section, "name": "Accuracy against η (the step, in %)", "display": True}
    return {
        "compareRunCharts": [chart],
        "compareRunSections": [heading | {"isReordered": True, "columns": 1, "cardHeight": 480}],
        "isAccordionReordered": True,
    }
