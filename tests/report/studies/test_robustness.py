import pandas as pd
import pytest


def test_robustness_pairs_each_variation_with_plain_nnpu(cli, store):
    narrow = (
        "dataset=heart seed=0 noise.rate=0.2 noise=contaminate,subgroup method=nnpu,noise_aware"
    )
    assert cli("run experiment=robustness prior=known", narrow).code == 0
    runs = pd.read_csv("outputs/report/robustness_runs.csv").query("noise == 'subgroup'")
    plain, gce = (runs[runs["method.loss"] == loss].iloc[0] for loss in ("logistic", "gce"))
    gaps = pd.read_csv("outputs/report/robustness_variations.csv").set_index(["setting", "noise"])
    assert len(gaps) == 18
    expected = 100 * (gce["test/accuracy"] - plain["test/accuracy"])
    assert gaps.loc[("method.loss=gce", "subgroup"), "mean"] == pytest.approx(expected, abs=1e-3)
    assert len(pd.read_csv("outputs/report/robustness_harm.csv")) == 1
