from pathlib import Path

import pandas as pd
import pytest

from pu_bench.metrics import ALWAYS
from pu_bench.report.studies.leaderboard.tracks import compare
from pu_bench.report.studies.leaderboard.yardsticks import CEILING, FLOOR
from tests.report.shipped import write_study


@pytest.fixture
def track(board_of):
    """Each method scores a point less than the one before it."""

    def build(methods):
        runs = board_of(methods, datasets=3, rates=(0.0,)).query("part == 'grid'")
        return runs.assign(sees_true_labels=runs["method"] == CEILING)

    return build


def with_estimates(runs):
    """a errs by 2 points, within its range. b and c err by 10, and b's range misses on seed 1."""
    truth, method = runs["prior/true"], runs["method"]
    runs["prior/used"] = truth + method.map({"a": 0.02, "b": -0.1, "c": -0.1, "d": -0.1})
    runs["prior/low"] = (truth - 0.2).where(method.isin(["a", "b"]))
    runs["prior/high"] = truth + 0.01 - 0.02 * ((method == "b") & (runs["seed"] == 1))
    runs["prior/at_most"] = (truth + method.map({"a": 0.1, "b": -0.05})).astype(float)
    return runs


def test_a_board_sets_its_best_between_the_floor_and_the_ceiling(track, tmp_path):
    runs = track([CEILING, "a", FLOOR, "b"])
    runs.loc[(runs["method"] == "a") & (runs["dataset"] == "d2"), "test/accuracy"] -= 0.015
    found = " ".join(write_study("leaderboard", runs, [], tmp_path))
    assert "88.1 for plain boosting on the labels, which is the floor, and 90.1 for" in found
    assert "a has 88.6, and is below the floor on d2." in found
    assert "better than that of 1 of the 2 other entrants" in found


def test_a_board_shows_the_error_in_the_prior_and_how_often_ranges_hold(track, tmp_path):
    write_study("leaderboard", with_estimates(track(["a", "b", "c", "d", FLOOR])), [], tmp_path)
    found = pd.read_csv(tmp_path / "leaderboard_estimates.csv", index_col="method").fillna(-1)
    assert found[["prior_error", "prior_covered", "bound_holds"]].T.to_dict("list") == {
        "a": [2, 100, 100],
        "b": [10, 50, 0],
        "c": [10, -1, -1],
        "d": [10, -1, -1],
    }
    assert "| c, d " in (tmp_path / "leaderboard_estimates.md").read_text()


def test_one_page_compares_the_boards_of_a_folder(track, tmp_path):
    write_study("leaderboard", with_estimates(track([CEILING, "a", "b", FLOOR, "c"])), [], tmp_path)
    runs = with_estimates(track([CEILING, "c", "b", "d", "a", FLOOR]))
    write_study("leaderboard_real", runs, ["tuning=none"], tmp_path, rank_by=ALWAYS["roc_auc"])
    first, second, steadiest, of_a, of_b = compare(tmp_path).findings
    assert first == (
        "On leaderboard, by accuracy over 3 data sets and 2 seeds, first is a. The floor is 87.1, a has "
        "89.1, and the ceiling is 90.1. Worse than the floor by mean: 1 of 3 entrants."
    )
    assert second.startswith(
        "On leaderboard_real, by ROC-AUC over 3 data sets and 2 seeds, run with tuning=none, first is c."
    )
    assert "steadiest is b, with no place worse than 2. c moves most" in steadiest
    assert "100% of runs on leaderboard_real, with a mean error of 2.0" in of_a
    assert of_b.startswith("b: the range for π holds the truth in 50%")
    assert first in (tmp_path / "tracks.html").read_text()
    places = pd.read_csv(tmp_path / "tracks.csv", index_col="method")
    assert places.loc["a", ["leaderboard_place", "leaderboard_real_place"]].tolist() == [1, 4]


def test_further_parts_enter_under_their_own_names_and_species_apart(track, tmp_path):
    grid = track(["a", "b"]).assign(**{"trainer.balance": "auto", "labeling.checked": 0})
    own, forest = grid.query("method == 'a'"), "reference/down_sampled_forest"

    def part(name, runs, **columns):
        return runs.assign(part=name, cell=name + runs["cell"], **columns)

    trees = part("species", grid.replace({"b": forest}), **{"dataset.tree": grid["dataset"]})
    runs = [
        grid,
        part("published", own, **{"trainer.balance": False, "test/accuracy": 0.7}),
        part("checked", own, sees_true_labels=True, **{"labeling.checked": 200}),
        trees.assign(dataset="species"),
    ]
    found = write_study(
        "leaderboard_real",
        pd.concat(runs, ignore_index=True).astype({"labeling.checked": int}),
        [],
        tmp_path,
    )
    places = pd.read_csv(tmp_path / "leaderboard_real.csv", index_col="method")["place"].fillna(0)
    assert places.to_dict() == {"a": 1, "b": 2, "a, checked=200": 0}
    assert pd.read_csv(tmp_path / "leaderboard_real_thresholds.csv").iloc[0, :3].tolist() == [
        "a",
        90.1,
        70,
    ]
    assert "On 3 species, a has a lead of +1.0 (+1.0, +1.0) points" in found[-1]


def test_entrants_with_the_same_scores_are_named_as_one(board_of, tmp_path):
    runs = board_of(["a", "b"], noise=1.0).query("part == 'grid'")
    twin = runs.query("method == 'a'").assign(method="c", cell=lambda own: "c" + own["cell"])
    found = write_study("leaderboard", pd.concat([runs, twin], ignore_index=True), [], tmp_path)
    assert (
        "These have the same accuracy on every problem, so are one piece of evidence: a, c."
        in found
    )


def test_an_unknown_truth_is_no_miss(track, tmp_path):
    runs = with_estimates(track(["a", "b"])).drop(columns="prior/true")
    write_study("leaderboard", runs, [], tmp_path)
    assert not any("range" in sentence for sentence in compare(tmp_path).findings)


@pytest.mark.parametrize("name", ["biased", "rare", "real"])
def test_each_track_runs_with_its_floor_and_ceiling(name, cli, store):
    narrowed = {
        "biased": "dataset=segment labeling=hard noise.rate=0.2",
        "rare": "dataset=thyroid split.prior=0.02 noise.rate=0",
        "real": "dataset=diabetes",
    }
    line = f"run experiment=leaderboard_{name} seed=0 split.train_rows=800 tuning=none workers=0"
    result = cli(f"{line} {narrowed[name]} method=noise_aware,{FLOOR},{CEILING}")
    assert (result.code, "which is the floor" in result.out) == (0, True)
    found = pd.read_csv(f"outputs/report/leaderboard_{name}_standing.csv", index_col="method")
    assert found.loc["noise_aware", ["prior_error", "prior_covered", "bound_holds"]].notna().all()
    assert set(found["metric"]) == {"average precision" if name == "rare" else "ROC-AUC"}


def test_a_track_that_is_tuned_by_its_file_says_so(cli, store):
    line = "dataset=segment labeling=hard noise.rate=0 seed=0 method=elkan_noto workers=0"
    assert cli(f"run experiment=leaderboard_biased split.train_rows=300 {line}").code == 0
    page = Path("outputs/report/index.html").read_text()
    assert ("is tuned on held-out" in page, "keeps its defaults" in page) == (True, False)
