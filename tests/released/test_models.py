"""Models, a store and an export that earlier releases wrote."""

import json
import shutil
import tarfile
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest

import pu_bench
from pu_bench.data.datasets import heart
from pu_bench.data.tables import bundled
from pu_bench.experiments.store.tracking import Store
from pu_bench.saved import container
from pu_bench.saved.objects import stored_in

HERE = Path(__file__).parent
NEW_ROWS = str(HERE.parents[1] / "examples/new.csv")
FORMAT_1 = ["noise_aware", "weighted_logistic", "forest", "boosting", "nnpu"]


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("74c687b")
    with tarfile.open(HERE / "74c687b.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def _released(cli, unpacked, tmp_path):
    shutil.copytree(unpacked, tmp_path, dirs_exist_ok=True)


def scored(cli, model, file):
    reply = cli("predict", [str(model), str(file)], "--out s.csv --overwrite")
    assert reply.code == 0, reply.err
    return pd.read_csv("s.csv")["pu_probability"], reply.err


@pytest.mark.parametrize("name", [*FORMAT_1, "format_2"])
def test_a_model_gives_its_scores_and_warns_of_drift_alone(cli, name):
    folder = HERE / "models" / name
    expected = pd.read_csv(folder.parent / "scores.csv").get(name)
    expected = pd.read_csv(folder / "scores.csv").iloc[:, 0] if expected is None else expected
    scores, warnings = scored(cli, folder, NEW_ROWS)
    np.testing.assert_allclose(scores, expected, atol=1e-4)
    assert warnings == ""
    pd.read_csv(NEW_ROWS).assign(spend=1e9, region="moon").to_csv("far.csv", index=False)
    warnings = scored(cli, folder, "far.csv")[1]
    assert [name for name in ("spend", "region", "visits") if name in warnings] == [
        "spend",
        "region",
    ]


@pytest.mark.usefixtures("_released")
def test_each_kind_of_learner_and_column_gives_its_scores(cli):
    for name, expected in pd.read_csv("scores.csv").items():
        scores, warnings = scored(cli, f"models/{name}", "table.csv")
        np.testing.assert_allclose(scores, expected, atol=1e-5, err_msg=name)
        assert "unlike those fitted" not in warnings


def test_no_upgraded_model_needs_a_private_class(unpacked):
    for file in (*unpacked.glob("models/*/model.skops"), *HERE.glob("models/*/model.skops")):
        names = {part.name for part in stored_in(container.read(file.read_bytes()))}
        assert not [name for name in names if "._" in name or "pu_bench" in name], file


@pytest.mark.usefixtures("_released")
def test_a_sheet_of_checked_rows_is_still_read(cli):
    sheet, truth = pd.read_csv("to_check.csv"), pd.read_csv("table.csv")["truth"]
    sheet["pu_is_positive"] = truth[sheet["pu_row"] - 1].to_numpy()
    sheet.to_csv("answers.csv", index=False)
    line = (
        "fit table.csv --label mark --ignore truth --method two_step --out m --checked answers.csv"
    )
    assert cli(line).code == 0
    table, summary = pd.read_csv("table.csv"), json.loads(Path("m/summary.json").read_text())
    low, high = summary["hidden_positives_interval"]
    assert low <= (table["truth"] > table["mark"]).sum() <= high < 2 * low
    assert summary["checked"] == len(sheet)


def test_ranges_from_labels_alone_take_their_present_names():
    estimate = pu_bench.load(HERE / "models/noise_aware").estimator.estimate_
    assert estimate.prior_interval == (0, 1)
    assert (
        0 < estimate.prior_range_if_pure[0] < estimate.prior < estimate.prior_range_if_pure[1] < 1
    )


def assert_each_model_gives_its_scores(store):
    rows = {"heart": heart().X, "thyroid": bundled(name="thyroid").X}
    for run in store.runs():
        folder = Path(store.backend.client.download_artifacts(run.run_id, "", "."))
        expected = pd.read_csv(folder / "scores.csv")
        X = rows.get(run.params["dataset"], pd.read_csv("table.csv"))
        trust = {"model_config": {"trusted": container.foreign_names(own(folder))}}
        model = mlflow.pyfunc.load_model(str(folder / "model"), **trust if run.is_imported else {})
        found = model.predict(getattr(X, "iloc", X)[expected["row"].to_numpy()])
        np.testing.assert_allclose(found["score"], expected["score"], atol=1e-4, err_msg=run.name)
        shutil.rmtree(folder / "model")


def own(folder):
    (file,) = (folder / "model").glob("model.*")
    return container.read(file.read_bytes())


@pytest.mark.usefixtures("_released")
def test_every_model_in_the_store_gives_its_scores(cli):
    store = Store(None, Path("outputs").absolute())
    later = {"ntc", "pglin", "pusb", "sar_em"}
    assert {run.params["method"] for run in store.runs()} > set(pu_bench.list_methods()) - later
    assert_each_model_gives_its_scores(store)


@pytest.mark.usefixtures("_released")
def test_an_export_and_a_new_export_of_the_store_keep_their_models(cli):
    assert cli("export again.zip method=nnpu,forest").code == 0
    for name in ("runs", "again"):
        assert "Imported 7 runs" in cli(f"import {name}.zip output_dir={name}").out
        assert_each_model_gives_its_scores(Store(None, Path(name).absolute()))


@pytest.mark.usefixtures("_released")
@pytest.mark.parametrize(
    "settings",
    [
        "dataset=heart prior=corrected",
        "dataset=thyroid prior=bbe split.train_rows=300",
        "dataset=table prior=bbe dataset.file=table.csv dataset.label=truth dataset.ignore=[mark]",
    ],
)
def test_cells_whose_code_has_moved_find_their_runs(cli, settings):
    reply = cli("run", settings, "trainer.epochs=2 trainer.balance=false dry_run=true")
    assert "(1 whose code changed" in reply.out
