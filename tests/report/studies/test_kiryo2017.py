from pathlib import Path

import pandas as pd
import pytest

from tests.report.shipped import write_study


@pytest.mark.draws
def test_kiryo2017_on_the_small_mnist(cli, store, cells):
    assert {c.config.trainer.batch_size for c in cells("experiment=kiryo2017")} == {128, 30000}
    line = "run experiment=kiryo2017 dataset=mnist seed=0 trainer.epochs=4 labeling.scenario=single_set"
    assert cli(line).code == 0
    assert pd.read_csv("outputs/report/kiryo2017_runs.csv")["method.risk"].tolist() == [
        "kiryo",
        "unbiased",
    ]
    assert Path("outputs/report/kiryo2017.pdf").read_bytes().startswith(b"%PDF")


def test_a_seed_that_lacks_a_length_is_left_out_of_the_finding(runs_of, tmp_path):
    runs = runs_of({4: [0.8, 0.5], 100: [0.7, "failed"]}, "trainer.epochs")
    runs = runs.assign(part="kiryo", **{"method.risk": "unbiased", "train/risk": 0.1})
    found = write_study("kiryo2017", runs, [], tmp_path)
    assert "20.0% at its lowest and 30.0% after 100 epochs" in found[0]
