import pandas as pd
import pytest

from tests.report.shipped import write_study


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


def test_with_several_seeds_a_clear_harm_is_a_finding(runs_of, tmp_path):
    uniform = runs_of({"noise_aware": [0.9, 0.8, 0.7]})
    subgroup = runs_of({"noise_aware": [0.8, 0.69, 0.61]}).assign(noise="subgroup")
    runs = pd.concat([uniform, subgroup.assign(cell=subgroup["cell"] + " subgroup")])
    found = write_study("robustness", runs, [], tmp_path)
    assert found[0].startswith("In 1 of 1 setting, non-uniform noise hurts noise_aware")
    assert found[0].endswith("noise=subgroup: −10.0 (−12.5, −7.5) points.")
