import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest
from filelock import FileLock

import pu_bench
from pu_bench.experiments.store import sqlite_tables, ui, views


def shown_means(store, key):
    """What the UI would show: the saved filter's runs, and any grouping of the 100 that it loads."""
    tags = store.backend.client.get_experiment(store.experiment_id).tags
    state = json.loads(json.loads(tags[views.SAVED + key])["state"])
    runs = store.backend.search(state["searchFilter"], [store.experiment_id])
    metric = next(name for name in state["selectedColumns"] if "/accuracy" in name).split("`")[1]
    accuracy = pd.Series([100 * run.data.metrics[metric] for run in runs])
    if "groupBy" not in state:
        return accuracy.set_axis([run.info.run_name for run in runs]).sort_index()
    tag = state["groupBy"]["groupByKeys"][0]["groupByData"]
    return accuracy[:100].groupby([run.data.tags[tag] for run in runs[:100]]).mean()


def test_a_tables_view_follows_the_report(cli, store):
    narrow = "dataset=heart seed=0,1 noise.rate=0.2 method=upu,trunc_logistic noise=hide workers=0"
    for more in ("", "trainer.epochs=2", "trainer.epochs=2 force=true"):
        cli("reproduce", narrow, more)
        table = pd.read_csv("outputs/report/table3.csv").set_index("method")["accuracy_mean"]
        expected = {f"η=0.2 {method}": mean for method, mean in table.items()}
        assert shown_means(store, "table3").to_dict() == pytest.approx(expected, abs=1e-3)
    taus = pd.read_csv("outputs/report/table5.csv")["accuracy_mean"].tolist()
    assert shown_means(store, "table5").tolist() == pytest.approx(taus, abs=1e-3)
    assert "table2" not in views.saved_titles(store)


@pytest.mark.parametrize("by_client", [False, True])
def test_each_sweep_prints_a_link_that_lasts(cli, store, monkeypatch, by_client):
    if by_client:
        monkeypatch.setattr(sqlite_tables, "TESTED_REVISIONS", {})
    first, second = (
        re.search(r"View: \S+viewStateShareKey=(\S+)", cli("run -m dataset=heart", line).out)[1]
        for line in ("method=nnpu,naive prior=bbe,known", "method=nnpu,ramp")
    )
    assert list(shown_means(store, first).index) == [
        "naive",
        "nnpu prior=bbe",
        "nnpu prior=known",
    ]
    assert list(shown_means(store, second).index) == ["nnpu", "ramp"]
    assert shown_means(store, "latest-sweep").equals(shown_means(store, second))


def test_a_runs_name_starts_with_what_differs(cli, store):
    cli("run -m dataset=heart trainer.lr=0.1,0.2")
    assert {run.name[:27] for run in store.runs()} == {
        f"seed=0 trainer.lr={lr} nnpu " for lr in (0.1, 0.2)
    }


@pytest.mark.parametrize("by_client", [False, True])
def test_a_view_too_large_to_average_shows_runs_of_means(cli, store, monkeypatch, by_client):
    monkeypatch.setattr(views, "RUNS_ON_A_PAGE", 3)
    if by_client:
        monkeypatch.setattr(sqlite_tables, "TESTED_REVISIONS", {})
    for more in ("", "", "force=true"):
        cli("run -m dataset=heart method=nnpu,ramp seed=0,1 prior=bbe workers=0", more)
        summary = pd.read_csv(max(Path("outputs/sweeps").glob("*/summary.csv")), index_col="method")
        shown = shown_means(store, "latest-sweep")
        assert shown.to_dict() == pytest.approx(summary["accuracy_mean"].to_dict(), abs=1e-3)
        assert len(store.backend.search("metrics.`mean/runs` = 2")) == 2
    assert len(pu_bench.load_runs()) == 4


def test_a_narrower_report_keeps_the_other_tables_views(cli, store):
    narrow = "seed=0 noise.rate=0.2 method=upu noise=hide prior=bbe trainer.epochs=1 workers=0"
    cli("reproduce dataset=heart,synthetic", narrow)
    before = shown_means(store, "table2")
    cli("reproduce dataset=heart", narrow)
    assert shown_means(store, "table2").equals(before)


def test_a_link_names_the_port_of_its_own_stores_ui(cli, store, empty_store):
    shutil.copy(empty_store, "other.db")
    with FileLock(ui._locks() / f"{ui._id_of(store)}-5071.lock"):  # as its server holds it
        own, other = (
            cli("run -m dataset=heart", where).out for where in ("", "tracking.uri=other.db")
        )
    assert re.search(r"View: http://127.0.0.1:5071/\S+\n", own)
    assert re.search(r"View: http://127.0.0.1:(?!5071).* tracking.uri=other.db` runs", other)
    assert ":5071" not in cli("run -m dataset=heart").out
