"""Fixed test sets, a chosen prior, a data set's own noisy labels and encoders, in a sweep."""

import numpy as np
import pandas as pd
import pytest

from pu_bench import Dataset, sweep
from pu_bench.errors import InputError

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
