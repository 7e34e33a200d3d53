from pathlib import Path

import pandas as pd

from pu_bench.data.datasets import Dataset
from pu_bench.data.splitting import preprocess
from pu_bench.data.tables.dataset import table
from pu_bench.experiments.running.sources import data_hash

CUSTOMERS = Path(__file__).parents[3] / "examples" / "customers.csv"


def test_a_file_keeps_the_hash_by_which_stored_runs_know_it():
    data = table(file=str(CUSTOMERS), label="region", positive="south")
    assert data_hash(data) == "0589f08229bf51b2"


def test_a_plain_dataframe_gives_the_features_of_its_file():
    from_file = table(file=str(CUSTOMERS), label="region", positive="south", ignore=["is_client"])
    frame = pd.read_csv(CUSTOMERS, dtype={"customer_id": object}).drop(columns="is_client")
    plain = Dataset(frame.drop(columns="region"), (frame["region"] == "south").to_numpy())
    ours, theirs = (preprocess(d.X[:900], d.X[900:], "columns")[1] for d in (plain, from_file))
    assert ours.tolist() == theirs.tolist()
