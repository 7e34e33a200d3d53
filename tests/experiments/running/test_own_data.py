"""Fixed test sets, a chosen prior, a data set's own noisy labels and encoders, in a sweep."""

from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
import pytest

from pu_bench import Dataset, sweep
from pu_bench.data.datasets import BUNDLE
from pu_bench.errors import InputError
from pu_bench.experiments.store.archives import read_archive

pytestmark = pytest.mark.usefixtures("cli", "store")

QUICK = {"method": "weighted_logistic", "workers": 0}


def test_a_fixed_test_set_serves_every_seed(blobs, store):
    X, _, y = blobs
    for test in (np.arange(400) % 4 == 0, np.arange(400) % 4 == 1):
        grid = {"dataset": {"mine": Dataset(X, y, test=test)}, "seed": [0, 1], "save": "scores"}
        for run_id in sweep(QUICK | grid)["run_id"]:
            scores = pd.read_csv(store.backend.client.download_artifacts(run_id, "scores.csv"))
            assert scores["row"].tolist() == np.flatnonzero(test).tolist()
    with pytest.raises(InputError, match="each need both classes"):
        sweep(QUICK | {"dataset": Dataset(X, y, test=y)})


def test_any_data_set_takes_a_chosen_prior():
    runs = sweep(QUICK | {"split.prior": [0.1, 0.8]})
    assert runs["prior/true"].tolist() == pytest.approx([0.1, 0.8], abs=0.002)
    assert runs["data/positive_share"].tolist() == pytest.approx([0.1, 0.8], abs=0.002)
    assert runs["data/rows"].tolist() == [1111, 1250]
    with pytest.raises(InputError, match="leaves one class"):
        sweep(QUICK | {"split.prior": 0.0001})


def test_observed_labels_train_and_the_truth_tests(blobs):
    X, _, y = blobs
    runs = [
        sweep(
            QUICK | {"dataset": {"mine": Dataset(X, y, observed=theirs)}, "noise": "observed"}
        ).iloc[0]
        for theirs in (y, ~y)
    ]
    assert [(run["noise/rate"], run["noise/wrong"]) for run in runs] == [(0, 0), (1, 1)]
    assert [round(run["test/roc_auc"], 1) for run in runs] == [1, 0]


def test_an_encoder_needs_texts_or_images(cli):
    assert "needs texts or images" in cli("run dataset=heart encoder=minilm").err


def test_an_encoder_is_known_by_its_model_however_it_is_named(cells):
    lines = [
        "encoder=minilm",
        "encoder.name=sentence-transformers/all-MiniLM-L6-v2",
        "encoder=suggested",
    ]
    lines.append("encoder=sentence-transformers/all-MiniLM-L6-v2")
    keys = {cells(f"dataset=noisy_agnews {line}")[0].key for line in lines}
    plain, other = cells("dataset=noisy_agnews encoder=none,org/model")
    assert len(keys) == 1
    assert len({*keys, plain.key, other.key}) == 3
    assert (other.params["encoder"], other.params["encoder.name"]) == ("org/model", "org/model")


def test_a_cnn_is_not_given_an_encoders_vectors(cells):
    line = "dataset=digits encoder=google/vit-base-patch16-224 model=cnn"
    with pytest.raises(InputError, match="model=cnn needs pixels"):
        cells(line)
    assert cells(f"{line} method=weighted_logistic")  # which has no network


def _reopened(store):
    """The store's one model, and the scores of its run."""
    download, run_id = store.backend.client.download_artifacts, store.runs()[0].run_id
    scores = pd.read_csv(download(run_id, "scores.csv"))
    return mlflow.pyfunc.load_model(download(run_id, "model")), scores


def test_a_files_model_takes_the_file_as_pandas_reads_it(cli, store):
    n = np.arange(60)
    columns = {
        "count": n % 7,
        "kind": np.array(["Big", "small", None])[n % 3],
        "paid": n % 5 == 0,
        "day": pd.date_range("2020-01-01", periods=20).repeat(3),
        "note": [f"the note number {i} of word{i % 2}" for i in n],
        "y": n % 2,
    }
    pd.DataFrame(columns).to_csv("a.csv", index=False)
    cli("run dataset=table dataset.file=a.csv dataset.label=y save=[model,scores] prior=known")
    model, scores = _reopened(store)
    found = model.predict(pd.read_csv("a.csv").iloc[scores["row"]])
    np.testing.assert_allclose(found["score"], scores["score"], atol=1e-5)
    with pytest.raises(InputError, match="lacks the model's columns 'kind'"):
        model.predict(pd.read_csv("a.csv").drop(columns="kind"))


def test_a_shipped_tables_model_takes_its_categories_as_they_are_spelled(cli, store):
    cli("run dataset=splice save=[model,scores] prior=known trainer.epochs=1")
    model, scores = _reopened(store)
    found = model.predict(pd.read_csv(BUNDLE / "splice.csv.gz").iloc[scores["row"]])
    np.testing.assert_allclose(found["score"], scores["score"], atol=1e-5)


def test_an_encoders_folder_does_not_travel_in_a_model(cli, store, tmp_path, monkeypatch):
    timm = pytest.importorskip("timm")
    monkeypatch.setenv("PU_BENCH_CACHE", str(tmp_path / "cache"))
    timm.models.save_for_hf(timm.create_model("test_resnet"), "nets/a", safe_serialization=True)
    X = np.random.default_rng(0).integers(0, 256, (40, 8, 8), np.uint8)
    np.savez("a.npz", X=X, y=np.arange(40) % 2)
    line = "run -m dataset=arrays dataset.file=a.npz encoder=none,nets/a encoder.size=32 workers=0"
    assert cli(line, "save=[model] prior=known trainer.epochs=1").code == 0
    cli("export runs.zip")
    saved = {run.params["encoder"]: run.saved for run in read_archive(Path("runs.zip"))}
    assert {name: "model" in kinds for name, kinds in saved.items()} == {
        "none": True,
        "nets/a": False,
    }
