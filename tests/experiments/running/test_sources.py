import shutil
from pathlib import Path

import pandas as pd
import pytest

import pu_bench
from pu_bench.data.datasets import BUNDLE

TABLE = "dataset=table dataset.file=heart.csv dataset.label=disease"
SWAP = """
    from pathlib import Path
    import numpy as np
    from sklearn.linear_model import LogisticRegression
    from pu_bench import Dataset

    class Swap(LogisticRegression):
        def fit(self, X, y):
            lines = Path("heart.csv").read_text().splitlines()
            Path("heart.csv").write_text("\\n".join(lines[:151]))
            return super().fit(X, y)

    def shuffled(seed):
        table = np.random.default_rng(seed).permutation(np.genfromtxt("heart.csv", delimiter=",")[1:])
        return Dataset(table[:, :-1], table[:, -1] == 1)
"""


@pytest.fixture(autouse=True)
def files(cli, store, write):
    shutil.copy(BUNDLE / "heart_cleveland.csv", "heart.csv")
    write("my.py", SWAP)
    write("conf/method/swap.yaml", "_target_: my.Swap")
    write("conf/dataset/shuffled.yaml", "_target_: my.shuffled")


def test_a_sweep_keeps_to_the_content_that_it_began_with(cli, store):
    assert cli("run -m --config-dir conf", TABLE, "method=swap seed=0,1 workers=0").code == 0
    assert [run.metrics["data/rows"] for run in store.runs()] == [303, 303]


@pytest.mark.parametrize("workers", [0, 1])
def test_data_that_is_made_for_each_seed_stops_the_sweep_if_it_changes(cli, store, workers):
    reply = cli(f"run -m --config-dir conf dataset=shuffled method=swap seed=0,1 workers={workers}")
    assert (reply.code, "dataset=shuffled changed during the sweep" in reply.err) == (2, True)
    assert pu_bench.load_runs()["data/rows"].tolist() == [303]


@pytest.mark.parametrize("data", [TABLE, "dataset=shuffled"])
def test_no_mean_spans_two_contents_of_a_file(cli, data):
    grid = f"--config-dir conf experiment=leaderboard {data} method=elkan_noto noise.rate=0"
    cli("run", grid, "seed=0,1")
    assert pd.read_csv("outputs/report/leaderboard_accuracy.csv")["n"].tolist() == [2]
    Path("heart.csv").write_text("\n".join(Path("heart.csv").read_text().splitlines()[:151]))
    cli("run", grid, "seed=1")
    assert "outdated" in cli("report", grid, "seed=0,1").out
    assert pd.read_csv("outputs/report/leaderboard_accuracy.csv")["n"].tolist() == [1]
    runs = pu_bench.load_runs().set_index("seed")
    assert (runs["status"][0], runs["test/f1"].count()) == ("outdated", 1)
