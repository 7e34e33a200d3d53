from pathlib import Path

import pandas as pd
import pytest

from pu_bench.report.studies import write_study
from pu_bench.report.studies.leaderboard import comparable, mean_ranks


def ranks(runs):
    return mean_ranks(comparable(runs))["rank"].to_dict()


def test_mean_ranks_by_hand_with_a_failure_last(runs_of):
    runs = runs_of({"a": [0.9, 0.9, 0.9], "b": [0.8, 0.9, "failed"], "c": [0.7, 0.7, 0.7]})
    assert ranks(runs) == pytest.approx({"a": 3.5 / 3, "b": 6.5 / 3, "c": 8 / 3})
    assert mean_ranks(runs).loc["a", ["low", "high"]].tolist() == [1, 1.5]


@pytest.mark.parametrize("status", ["missing", "outdated"])
def test_a_run_that_is_not_there_neither_earns_nor_costs_rank(runs_of, status, tmp_path):
    runs = runs_of({"a": [0.9, 0.9, 0.9, status], "b": [0.8] * 4, "c": [status, 0.7, 0.7, 0.7]})
    assert ranks(runs) == {"a": 1, "b": 2, "c": 3}
    assert "rest on 2 of the 4 problems" in write_study("leaderboard", runs, [], tmp_path)[1]


def test_a_method_with_few_runs_does_not_shrink_the_board(runs_of, tmp_path):
    runs = runs_of({"a": [0.9] * 3, "b": [0.8] * 3, "c": [1.0, "missing", "missing"]})
    assert ranks(runs) == {"a": 1, "b": 2}
    assert write_study("leaderboard", runs, [], tmp_path)[1].endswith("those problems: c.")


def test_a_method_that_never_ran_has_no_rank_and_is_not_announced(runs_of, tmp_path):
    runs = runs_of({"bagging": ["missing"], "broken": ["failed"], "mine": [0.8], "nnpu": [0.7]})
    found = write_study("leaderboard", runs, [], tmp_path)
    assert found[0].endswith("those of mine (1.0), nnpu (2.0).")
    assert "bagging" not in " ".join(found)
    board = pd.read_csv(tmp_path / "leaderboard.csv", index_col="method")
    assert board["rank"].dropna().to_dict() == {"mine": 1, "nnpu": 2, "broken": 3}
    assert board["low"].isna().all()  # one seed gives no interval


def test_a_repeated_seed_counts_once_and_so_does_its_warning(runs_of, tmp_path):
    runs = runs_of({"a": [0.8, 0.9], "b": [0.7, 0.7]})
    runs.loc[0, "warnings"] = "ranks_backwards"
    write_study("leaderboard", pd.concat([runs, runs[runs["seed"] == 0]]), [], tmp_path)
    row = pd.read_csv(tmp_path / "leaderboard_accuracy.csv").iloc[0]
    assert (row["n"], row["accuracy_mean"]) == (2, 85)
    assert pd.read_csv(tmp_path / "leaderboard.csv")["note"][0] == "1 ranking backwards"


def test_the_leaderboard_stars_the_methods_that_see_true_labels(cli, store):
    cli(
        "run experiment=leaderboard dataset=heart seed=0,1 noise.rate=0.6 method=naive,noise_aware_known"
    )
    first, second = Path("outputs/report/leaderboard.md").read_text().splitlines()[-2:]
    assert (first.split()[1], second.split()[1]) == ("noise_aware_known\\*", "naive")
