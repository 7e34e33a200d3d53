from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.schema import TYPED
from pu_bench.components import build, standalone
from pu_bench.data.datasets import Dataset
from pu_bench.data.splitting import preprocess
from pu_bench.data.tables import bundled, table
from pu_bench.errors import InputError
from pu_bench.experiments.store.data_hash import data_hash

CUSTOMERS = Path(__file__).parents[2] / "examples" / "customers.csv"


def test_a_file_keeps_the_hash_by_which_stored_runs_know_it():
    data = table(file=str(CUSTOMERS), label="region", positive="south")
    assert data_hash(data) == "0589f08229bf51b2"


def test_a_plain_dataframe_gives_the_features_of_its_file():
    from_file = table(file=str(CUSTOMERS), label="region", positive="south", ignore=["is_client"])
    frame = pd.read_csv(CUSTOMERS, dtype={"customer_id": object}).drop(columns="is_client")
    plain = Dataset(frame.drop(columns="region"), (frame["region"] == "south").to_numpy())
    ours, theirs = (preprocess(d.X[:900], d.X[900:], "columns")[1] for d in (plain, from_file))
    assert ours.tolist() == theirs.tolist()


BUNDLED = {  # rows, columns of numbers, columns of categories, and the share of positives
    "chess": (3196, 0, 36, 0.48),
    "grid_stability": (10000, 12, 0, 0.36),
    "landsat": (6435, 36, 0, 0.35),
    "letter": (18668, 16, 0, 0.19),
    "magic": (18905, 10, 0, 0.35),
    "nursery": (12960, 0, 8, 0.31),
    "page_blocks": (5393, 10, 0, 0.09),
    "pendigits": (10992, 16, 0, 0.29),
    "segment": (2086, 19, 0, 0.29),
    "splice": (3005, 0, 60, 0.45),
    "thyroid": (3085, 7, 18, 0.05),
    "wine_quality": (5320, 11, 1, 0.19),
}


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_table_keeps_every_column_as_its_kind(name):
    node = standalone("dataset", name)
    kind = node.pop("preprocess")
    data = build(node)()
    kinds = [dtype.name for dtype in data.X.dtypes]
    found = len(data.y), kinds.count("float64"), kinds.count("category"), round(data.y.mean(), 2)
    assert found == BUNDLED[name]
    assert np.isfinite(preprocess(data.X[:200], data.X[-200:], kind)[1]).all()


def test_an_unknown_table_is_named():
    with pytest.raises(InputError, match="choose from chess, grid_stability"):
        bundled(name="iris")


def test_a_users_file_wins_over_a_bundled_table_of_its_name(cli, store, write):
    write("conf/dataset/letter.yaml", "_target_: pu_bench.data.datasets.heart")
    line = "run -m --config-dir conf dataset=letter,segment method=elkan_noto workers=0"
    assert cli(line).code == 0
    loaders = {run.params["dataset"]: run.params["dataset._target_"] for run in store.runs()}
    assert loaders == {
        "letter": "pu_bench.data.datasets.heart",
        "segment": "pu_bench.data.tables.bundled",
    }


@pytest.fixture
def with_test_file(tmp_path):
    (tmp_path / "a.csv").write_text(
        "y,crowd,size,code,day,note\n"
        "ill,ill,1.5,a,13/01/2024,x\nwell,ill,2.5,7,14/01/2024,y\nill,,3.5,a,15/01/2024,z\n"
    )

    def load(rows, **keys):
        (tmp_path / "b.csv").write_text(rows)
        keys = {"observed": "Crowd", "test_file": str(tmp_path / "b.csv")} | keys
        return table(
            file=str(tmp_path / "a.csv"), label="y", positive="ill", ignore=["note"], **keys
        )

    return load


def test_a_test_file_is_read_as_the_training_file_is(with_test_file):
    data = with_test_file("Day,extra,code,Y,size\n02/03/2024,1,7,well,4\n02/03/2024,2,8,ill,4\n")
    assert list(data.X) == ["size", "code", "day"]
    assert data.X["size"].tolist() == [1.5, 2.5, 3.5, 4, 4]
    assert data.X["day"].dt.month.tolist() == [1, 1, 1, 3, 3]
    assert (data.y.tolist(), data.test.tolist()) == ([1, 0, 1, 0, 1], [0, 0, 0, 1, 1])
    assert data.observed[:3].tolist() == [1, 1, 0]
    assert data.X.attrs[TYPED]
    assert data.X["code"].dtype == "category"
    _, test = preprocess(data.X[:3], data.X[3:], "columns")
    assert test[:, 1:3].tolist() == [[1, 0], [0, 0]]  # the code 7 is known, and 8 is new


@pytest.mark.parametrize(
    ("rows", "keys", "words"),
    [
        ("y,size,day\nill,1,\nwell,2,", {}, r"b\.csv lacks .* 'code'"),
        ("size,code,day\n1,a,\n2,a,", {}, r"b\.csv has no column 'y'"),
        ("y,size,code,day\nill,big,a,\nwell,,a,", {}, r"(?s)b\.csv has cells .* 'size'"),
        ("y,size,code,day\nill,1,a,\n,2,a,", {}, r"b\.csv: 1 rows have no label"),
        ("y,size,code,day\nill,1,a,\n-9,2,a,", {"missing": ["-9"]}, "1 rows have no label"),
        ("y,size,code,day\n1,1,a,\n0,2,a,", {}, r"b\.csv: none of the 2 rows"),
        ("", {"test_file": "gone.csv"}, r"gone\.csv is not a file"),
        ("", {"observed": "crow"}, r"\(dataset\.observed\); did you mean 'crowd'"),
    ],
)
def test_a_bad_test_file_or_observed_column_is_named(with_test_file, rows, keys, words):
    with pytest.raises(InputError, match=words):
        with_test_file(rows, **keys)
