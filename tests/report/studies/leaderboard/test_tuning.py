import pandas as pd

from pu_bench.report.studies.leaderboard.tuning import chapter
from pu_bench.report.study import Asked
from tests.report.shipped import write_study


def test_the_gains_by_hand(board_of, tmp_path):
    runs = board_of(["supervised", "ramp", "nnpu", "naive"], datasets=2, rates=[0.0])
    found = write_study("leaderboard", runs, [], tmp_path)
    assert "2 methods" in found[-1]
    assert "accuracy by +3.0 (+3.0, +3.0) points and ROC-AUC by +3.0" in found[-1]
    page = (tmp_path / "index.html").read_text()
    assert "1 neural network alone, it changes accuracy by +4.0" in page
    assert "instead changes accuracy by +1.0" in page
    assert "none of these gains: naive." in page
    table = pd.read_csv(tmp_path / "leaderboard_tuning.csv", index_col="method")
    columns = ["accuracy_none", "accuracy_labels", "accuracy_oracle", "defaults_kept", "problems"]
    assert table.loc["nnpu", columns].tolist() == [84.05, 88.05, 89.05, 50, 2]
    assert table.loc["naive", columns[:3]].tolist() == [85.05] * 3


def test_a_problem_counts_only_if_finished_in_all_three_ways(board_of):
    runs = board_of(["ramp"], datasets=2, seeds=1, rates=[0.0]).assign(past=False)
    runs.loc[(runs["dataset"] == "d1") & (runs["tuning"] == "oracle"), "status"] = "failed"
    (finding,), content = chapter(runs.drop(columns="is_network"), Asked())
    assert finding.endswith("accuracy by +2.0 points and ROC-AUC by +2.0.")
    assert content[-1].numbers.loc[0, ["accuracy_labels", "problems"]].tolist() == [90, 1]


def test_without_the_three_tunings_nothing_is_concluded(board_of):
    runs = board_of(["ramp"], datasets=1).assign(past=False)
    assert chapter(runs[runs["part"] == "grid"], Asked()) == ([], [])
    found, (sentence,) = chapter(runs.assign(tuning="none"), Asked())
    assert (found, sentence.startswith("No method has finished")) == ([], True)
