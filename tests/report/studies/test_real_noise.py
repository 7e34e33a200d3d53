import re

import pandas as pd
import pytest

from tests.report.shipped import write_study


def test_checked_rows_are_held_apart_and_against_the_better_supervised(runs_of, tmp_path):
    def series(method, accuracies, **columns):
        runs = runs_of({method: accuracies}).assign(noise="observed", **columns)
        return runs.assign(cell=runs["cell"] + str(accuracies), **{"noise/wrong": 0.3})

    def noise(estimated, low, high):
        return {"noise/estimated": estimated, "noise/low": low, "noise/high": high}

    oracle = {"sees_true_labels": True, "train/risk": 0.1}
    told = {"sees_true_labels": True, "part": "checked", "labeling.checked": 200}
    parts = [
        series("supervised", [0.9, 0.9], **oracle, **{"trainer.lr": 0.001}),
        series("supervised", [0.92, 0.94], part="paper_rate", **oracle, **{"trainer.lr": 0.01}),
        series("noise_aware", [0.88, 0.9], **noise(0.1, 0, 0.2)),
        series("noise_aware", [0.91, 0.93], **told, **noise([0.28, 0.36], [0.2, 0.31], 0.4)),
    ]
    found = write_study("real_noise", pd.concat(parts, ignore_index=True), [], tmp_path)
    assert "With real errors, η averages 0.30, and noise_aware estimates 0.10." in found
    assert (
        "With real errors and 200 checked rows, noise_aware misses η by 0.040 on average; has it in "
        "its interval in 50% of runs; trails supervised by 1.0 points."
    ) in found
    blind = pd.read_csv(tmp_path / "real_noise_checked.csv").iloc[0]
    assert list(blind[["checked", "error", "coverage", "behind_mean"]]) == pytest.approx(
        [0, 0.2, 0, 4]
    )


def test_the_lead_is_paired_and_judged_over_tasks(runs_of, tmp_path):
    """The bounded losses lead by 1, 2 and 3 points on real errors, and by 4 more on uniform ones."""
    parts = []
    for task, lead in (("a", 0.01), ("b", 0.02), ("c", 0.03)):
        for noise, more in (("observed", 0), ("matched", 0.04)):
            rivals = {name: [0.7, 0.8] for name in ("upu", "nnpu", "nnpu_rectified", "noise_aware")}
            bounded = {
                name: [0.7 + lead + more, 0.8 + lead + more] for name in ("ramp", "trunc_logistic")
            }
            runs = runs_of(rivals | bounded).assign(dataset=task, noise=noise)
            runs[["noise/wrong", "noise/estimated", "trainer.lr"]] = 0.3, 0.1 + 5 * more, 0.01
            parts.append(runs.assign(cell=runs["cell"] + task + noise))
    found = write_study("real_noise", pd.concat(parts, ignore_index=True), [], tmp_path)
    # The standard error over tasks is 1/√3, and t with two degrees of freedom is 4.30.
    assert "do not clearly differ from upu, +2.0 (−0.5, +4.5);" in found[0]
    assert found[1].startswith("With uniform errors and a learning rate of 0.01, the bounded")
    assert "beat nnpu_rectified, +6.0 (+3.5, +8.5)" in found[1]
    assert "With real errors, η averages 0.30, and noise_aware estimates 0.10." in found
    gaps = pd.read_csv(tmp_path / "real_noise.csv").set_index("method")["gap_mean"]
    assert (gaps["ramp"], gaps["upu"]) == pytest.approx((-4, 0))


def test_a_method_that_ran_under_one_noise_has_a_blank_for_the_other(runs_of, tmp_path):
    real = runs_of({"nnpu": [0.7], "noise_aware": [0.8]}).assign(noise="observed")
    uniform = runs_of({"nnpu": [0.6]}).assign(noise="matched", cell="other")
    write_study("real_noise", pd.concat([real, uniform], ignore_index=True), [], tmp_path)
    assert re.search(r"noise_aware +\| 80.0 +\| – ", (tmp_path / "real_noise.md").read_text())
