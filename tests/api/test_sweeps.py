import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pu_bench
from pu_bench import Dataset, load_runs, sweep
from pu_bench.errors import InputError

pytestmark = pytest.mark.usefixtures("cli", "store")


def test_python_and_the_command_line_share_runs(cli, capsys):
    cli("run -m dataset=heart method=nnpu,ramp noise.rate=0,0.3 seed=0")
    rates = np.array([0, 0.1 + 0.2])
    runs = sweep(
        {"dataset": "heart", "method": ["nnpu", "ramp"], "noise.rate": rates, "seed": range(2)}
    )
    said = capsys.readouterr().out
    assert "4 reused, 4 to train" in said
    assert "4/4" in said
    assert runs["noise.rate"].tolist() == [0, 0, 0.3, 0.3] * 2
    assert runs["seed"].tolist() == [0, 1] * 4
    assert runs["test/roc_auc"].between(0.5, 1).all()
    stored = load_runs("outputs").set_index("cell").loc[runs["cell"]]
    pd.testing.assert_frame_equal(stored, runs.set_index("cell"), check_like=True)
    assert "1 reused" in cli(shlex.split(runs["command"].iloc[-1])[1:]).out


def test_an_estimator_object_is_the_cell_of_its_yaml_file(cli, write):
    write("conf/method/mine.yaml", "{_target_: sklearn.linear_model.LogisticRegression, C: 0.5}")
    mine = LogisticRegression(C=0.5)
    sweep({"dataset": "heart", "method": {"mine": mine}})
    assert not hasattr(mine, "coef_")
    assert "1 reused" in cli("run --config-dir conf dataset=heart method=mine").out


def test_data_and_estimators_as_objects(blobs, capsys):
    X, _, y = blobs
    frame = pd.DataFrame({"a": X[:, 0], "side": np.where(X[:, 1] > 0, "up", "down")})
    data = {"my data": Dataset(X, y.astype(int)), "frame": Dataset(frame, y)}
    piped = make_pipeline(StandardScaler(), pu_bench.make_estimator("nnpu"))
    grid = {"dataset": data, "method": {"piped": piped, "nnpu": "nnpu"}, "prior": "known"}
    runs = sweep(grid, progress=False)
    assert capsys.readouterr().out == ""
    assert runs["dataset"].tolist() == ["my data"] * 2 + ["frame"] * 2
    assert (runs["test/accuracy"] > 0.9).all()
    assert runs["sees_true_labels"].all()
    assert sweep(grid)["run_id"].tolist() == runs["run_id"].tolist()
    sweep(grid | {"dataset": {"my data": Dataset(-X, y)}})
    assert "2 whose data changed" in capsys.readouterr().out


def test_an_objects_parameters_can_be_swept_and_one_is_not_one_point_zero():
    forest = RandomForestClassifier(5)
    runs = sweep({"dataset": "heart", "method": forest, "method.max_features": [1, 1.0]})
    assert runs["method.max_features"].tolist() == ["1", "1.0"]
    assert runs["method"].tolist() == ["RandomForestClassifier"] * 2


def test_functions_as_values():
    losses = {"right": lambda z: (1 - z).relu(), "wrong": lambda z: (1 + z).relu(), "ramp": "ramp"}
    runs = sweep({"dataset": "heart", "method": "ramp", "method.loss": losses, "prior": "known"})
    assert (runs.set_index("method.loss")["test/roc_auc"] > 0.5).to_dict() == {
        "right": True,
        "wrong": False,
        "ramp": True,
    }


NOTEBOOK = """
from sklearn.linear_model import LogisticRegression
SIGNS = {{"score": {sign}}}

def sign():
    return SIGNS["score"]

class Mine(LogisticRegression):
    {docstring!r}
    def decision_function(self, X):
        return sign() * super().decision_function(X)
"""


def test_a_class_defined_in_a_notebook_is_reused_until_it_changes():
    def run(**words):
        cell = {"__name__": "__main__"}
        exec(NOTEBOOK.format(**words), cell)
        return sweep({"dataset": "heart", "method": {"mine": cell["Mine"]()}}).iloc[0]

    first = run(sign=1, docstring="Mine.")
    assert run(sign=1, docstring="Reworded.")["run_id"] == first["run_id"]
    assert run(sign=-1, docstring="Mine.")["test/roc_auc"] == pytest.approx(
        1 - first["test/roc_auc"]
    )
    assert len(load_runs()) == 1


def test_a_failed_cell_is_a_row(capsys):
    runs = sweep({"dataset": "heart", "method": "upu", "trainer.lr": [0.01, 2]})
    assert runs["status"].tolist() == ["finished", "failed"]
    assert "diverged" in runs["error"][1]
    assert "failed: seed=0 trainer.lr=2.0 upu heart" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("grid", "words"),
    [
        ({"sed": 1}, "sed is not a setting"),
        ({"seed": []}, "seed has no values"),
        ({"seed": range(10**12)}, "limit"),
        ({"method": {"mine": LogisticRegression}}, "an instance"),
        ({"method": {"mine": FrozenEstimator(LogisticRegression())}}, "an instance"),
        ({"method": [LogisticRegression(), LogisticRegression(C=2)]}, "name them in a dict"),
        ({"method": {"mine": "nnpu"}}, "only an object takes a name"),
        ({"dataset": {"mine": np.zeros((4, 2))}}, "Dataset"),
        (["seed=0"], "should be a dict"),
    ],
)
def test_bad_grids_are_named(grid, words):
    with pytest.raises(InputError, match=words):
        sweep(grid)


def test_a_folder_with_no_runs_is_named():
    with pytest.raises(InputError, match="has no runs"):
        load_runs("elsewhere")


@pytest.mark.slow
def test_workers_start_after_the_caller_has_used_threads(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    program = (
        "import torch, pu_bench; torch.ones(3000, 3000).exp().sum();"
        "pu_bench.sweep({'dataset': 'mnist', 'prior': 'known', 'trainer.epochs': 1})"
    )
    assert b"Accuracy" in subprocess.check_output([sys.executable, "-c", program], timeout=200)


def test_a_column_that_becomes_a_category_is_other_data():
    codes = np.arange(200) % 4
    frame = pd.DataFrame({"code": codes, "x": np.random.default_rng(0).random(200)})
    aucs = [
        sweep({"dataset": {"mine": Dataset(X, codes % 3 == 0)}, "method": "weighted_logistic"})[
            "test/roc_auc"
        ].item()
        for X in (frame, frame.astype({"code": "category"}))
    ]
    assert aucs[0] < 0.9 < aucs[1]


def test_a_setting_left_at_its_default_is_not_blank():
    grid = {"dataset": "heart", "method": LogisticRegression()}
    sweep(grid)
    swept = sweep(grid | {"method.C": [0.001, 1.0], "seed": [0, 1]})
    for runs in (swept, load_runs()):
        assert runs.groupby("method.C").size().to_dict() == {0.001: 2, 1.0: 2}


def test_a_folder_that_is_named_wins_over_mlflows_own_setting(store, monkeypatch, empty_store):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", store.uri)  # as `mlflow.set_tracking_uri` does
    Path("b").mkdir()
    shutil.copy(empty_store, "b")
    sweep({"dataset": "heart", "seed": 1}, output_dir="b")
    sweep({"dataset": "heart", "seed": 2})
    assert (load_runs("b")["seed"].tolist(), load_runs()["seed"].tolist()) == ([1], [2])


def test_the_trainers_settings_and_the_model_reach_an_estimator_object():
    grid = {
        "dataset": "heart",
        "trainer.lr": [1e-7, 0.01],
        "model": "linear",
        "trainer.batch_size": 16,
    }
    runs = sweep(grid | {"method": {"object": pu_bench.make_estimator("nnpu"), "nnpu": "nnpu"}})
    aucs = runs.pivot_table("test/roc_auc", "trainer.lr", "method")
    assert aucs["object"].tolist() == pytest.approx(aucs["nnpu"].tolist())
    assert aucs["object"].nunique() == 2


@pytest.mark.parametrize(
    ("method", "key", "value"),
    [
        (LogisticRegression(), "trainer.lr", 0.1),
        ("noise_aware", "trainer.balance", True),
        ("dist_pu", "trainer.patience", 3),
        ("forest", "model.hidden", 8),
        ("nnpu", "labeling.checked", 20),
    ],
)
def test_a_setting_that_reaches_no_method_is_refused_by_name(method, key, value):
    with pytest.raises(InputError, match=f"{key} does not reach"):
        sweep({"dataset": "heart", "method": method, key: value})


def test_a_method_that_a_setting_passes_by_is_named_and_its_command_still_runs(cli, capsys):
    runs = sweep({"dataset": "heart", "method": ["nnpu", "bagging"], "trainer.epochs": 2})
    assert "trainer.epochs does not reach bagging" in capsys.readouterr().err
    for command in runs["command"]:
        assert "1 reused" in cli(shlex.split(command)[1:]).out


def test_a_swept_setting_that_no_method_uses_is_named(capsys):
    sweep({"dataset": "heart", "method": "nnpu", "method.tau": [1, 2]}, progress=False)
    assert "method.tau changes nothing" in capsys.readouterr().err
