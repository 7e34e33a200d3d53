"""Makes 74c687b.tar.xz. The pu_bench that Python finds must be that commit's."""

import os
import shutil
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import ensemble, feature_selection, pipeline, preprocessing, svm, tree
from sklearn.model_selection import GridSearchCV
from torch import nn

import pu_bench
from pu_bench.cli.main import main

ARCHIVE = Path(__file__).absolute().with_name("74c687b.tar.xz")
FOLDER = Path("/tmp/released")  # MLflow stores absolute paths, so the folder's name is neutral
ROWS = 120
LEARNERS = {
    **{name: name for name in ("noise_aware", "boosting", "nnpu")},
    "own_forest": ensemble.RandomForestClassifier(5),
    "own_gradient_boosting": ensemble.GradientBoostingClassifier(n_estimators=5),
    "own_adaboost": ensemble.AdaBoostClassifier(n_estimators=5),
    "own_pipeline": pipeline.make_pipeline(
        preprocessing.MaxAbsScaler(),
        feature_selection.SelectFromModel(ensemble.ExtraTreesClassifier(5)),
        tree.DecisionTreeClassifier(max_depth=3),
    ),
}


def every_kind_of_column(rng):
    y = rng.random(ROWS) < 0.4
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(200, size=ROWS) + 99 * y, "D")
    words = np.where(y[:, None], ["paid", "$", "soon"], ["left", "no", "soon"])
    return pd.DataFrame(
        {
            "id": [f"A{n:04}" for n in range(ROWS)],
            "size": rng.normal(3 * y).round(2),
            "gaps": np.where(rng.random(ROWS) < 0.2, np.nan, rng.lognormal(y).round(2)),
            "day": days.strftime("%d/%m/%Y"),
            "zone": rng.choice(["007", "012", "Yes", ""], ROWS),
            "shop": [f"shop{n}" for n in rng.integers(70, size=ROWS)],
            "note": [" ".join([*rng.choice(row, 3), f"w{n % 60}"]) for n, row in enumerate(words)],
            "truth": y,
            "mark": y & (rng.random(ROWS) < 0.7),
        }
    )


def fit_models(table):
    """With text, the features are sparse."""
    scores, settings = {}, {"log": False, "progress": False, "missing": -9999}
    cases = [(name, method, ["truth", "note"]) for name, method in LEARNERS.items()]
    cases += [(f"{name}_on_text", name, ["truth"]) for name in ("forest", "two_step")]
    for name, method, ignored in cases:
        found = pu_bench.fit_table(table, "mark", method=method, ignore=ignored, **settings)
        found.save(f"models/{name}")
        scores[name] = found.predict(table)["pu_probability"]
    shutil.copy("models/nnpu/to_check.csv", ".")
    for file in Path("models").glob("*/*"):
        if file.stem != "model":
            file.unlink()
    pd.DataFrame(scores).to_csv("scores.csv", index=False)


def fill_a_store():
    shared = {"save": ["scores", "model"], "workers": 0, "trainer.epochs": 2}
    pu_bench.sweep(shared | {"dataset": "heart", "method": "glob(*)", "split.train_rows": 80})
    pu_bench.sweep(shared | {"dataset": "heart", "prior": "corrected"})
    pu_bench.sweep(shared | {"dataset": "thyroid", "split.train_rows": 300})
    file = {"dataset.file": "table.csv", "dataset.label": "truth", "dataset.ignore": [["mark"]]}
    pu_bench.sweep(shared | file | {"dataset": "table"})
    frame = pd.read_csv("table.csv")
    given = pu_bench.Dataset(frame.drop(columns=["truth", "mark"]), frame["truth"])
    pu_bench.sweep(shared | {"dataset": {"frame": given}})
    module = nn.Sequential(nn.Linear(13, 4), nn.ReLU(), nn.Linear(4, 1))
    pu_bench.sweep(shared | {"dataset": "heart", "model": module})
    search = GridSearchCV(svm.SVC(), {"C": [0.1, 1]})
    pu_bench.sweep(shared | {"dataset": "heart", "method": {"search": search}})
    main(["export", "runs.zip", "method=nnpu,forest"])
    with closing(sqlite3.connect("outputs/mlflow.db", isolation_level=None)) as store:
        store.execute("UPDATE runs SET user_id = 'user'")
        store.execute("VACUUM")


def unowned(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    FOLDER.mkdir()
    os.chdir(FOLDER)
    table = every_kind_of_column(np.random.default_rng(0))
    table.to_csv("table.csv", index=False)
    fit_models(table)
    fill_a_store()
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        for name in ("table.csv", "scores.csv", "to_check.csv", "runs.zip", "models"):
            archive.add(name, filter=unowned)
        for name in ("outputs/mlflow.db", "outputs/artifacts"):
            archive.add(name, filter=unowned)
