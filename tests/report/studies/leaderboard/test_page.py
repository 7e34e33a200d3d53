import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from pu_bench.report.entrants import comparable
from pu_bench.report.ranks import mean_ranks
from pu_bench.report.runs import is_past_the_limit
from pu_bench.report.studies.leaderboard.board import Board, entered
from pu_bench.report.studies.leaderboard.protocol import protocol
from pu_bench.report.studies.leaderboard.tables import main_table, means_table, ranks_table
from pu_bench.report.studies.leaderboard.tuning import chapter
from pu_bench.report.study import Asked
from tests.report.shipped import write_study


def ranks(runs):
    return mean_ranks(comparable(runs))["rank"].to_dict()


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
    cli("run experiment=leaderboard dataset=heart seed=0 noise.rate=0.2 method=naive,supervised")
    lines = Path("outputs/report/leaderboard.md").read_text().splitlines()[-3:-1]
    assert [line.split()[1:4:2] for line in lines] == [["naive", "1"], ["supervised\\*", "–"]]


def written(runs, folder):
    found = write_study("leaderboard", runs, [], folder)
    return found, pd.read_csv(folder / "leaderboard.csv", index_col="method")


def test_references_and_further_tunings_take_no_place(board_of, tmp_path):
    found, board = written(board_of(["supervised", "ramp", "nnpu"]), tmp_path)
    places = {"ramp, prior=corrected": 1, "ramp": 2, "nnpu": 3}
    assert board["place"].dropna().to_dict() == board["rank"].dropna().to_dict() == places
    assert board["η = 0.2"].tolist() == [87.8, 87.3, 86.3, 88.3]
    assert board["p_holm"]["nnpu"] == pytest.approx(2 * 2 / 2**7, abs=1e-4)
    assert "significantly better than 2 of 2 others." in " ".join(found)
    assert "negative has a mean accuracy of 64.3%" in " ".join(found)  # (30 + 6 × 70) / 7
    pairs = pd.read_csv(tmp_path / "leaderboard_pairs.csv")
    assert (len(pairs), {*pairs["first"], *pairs["second"]}) == (9, set(places))
    assert pairs["p_holm"].tolist() == pytest.approx([3 * 2 / 2**7] * 9)


def test_seeds_are_no_substitute_for_data_sets(board_of, tmp_path):
    found, board = written(board_of(["upu", "nnpu"], datasets=5, seeds=10), tmp_path)
    assert "With 5 data sets, there are too few for any test" in " ".join(found)
    assert board["p_holm"].isna().all()


def test_references_are_ranked_if_nothing_else_is(runs_of, tmp_path):
    found, board = written(
        runs_of({"a": [0.7], "b": [0.8]}).assign(sees_true_labels=True), tmp_path
    )
    assert board["place"].to_dict() == {"b": 1, "a": 2}
    assert "with true labels" in found[0]


def test_a_further_entrant_that_repeats_the_grid_is_dropped(runs_of):
    runs = runs_of({"ramp": [0.7]})
    assert entered(pd.concat([runs, runs.assign(part="other_prior")]))["method"].tolist() == [
        "ramp"
    ]


def test_cells_at_the_limit_are_shown_apart_and_not_ranked(board_of, tmp_path):
    runs = board_of(["upu", "nnpu"], datasets=2, seeds=1, rates=[0.0, 0.3])
    at_limit = (runs["dataset"] == "d0") & (runs["noise.rate"] == 0.3)
    runs.loc[at_limit & (runs["method"] == "upu"), "status"] = "failed"
    runs.loc[runs["status"] == "failed", runs.columns.str.contains("/")] = None
    assert is_past_the_limit(runs).equals(at_limit)
    assert not is_past_the_limit(runs.assign(noise="hide", **{"noise/wrong": 0})).any()
    found, board = written(runs, tmp_path)
    assert board["rank"].to_dict() == {"upu": 1, "nnpu": 2}
    assert "1 − π: d0 at η = 0.3." in " ".join(found)
    assert set(pd.read_csv(tmp_path / "leaderboard_past.csv")["dataset"]) == {"d0"}

    found, board = written(runs[at_limit], tmp_path)
    assert (found[0].endswith("no method has a rank."), board["rank"].count()) == (True, 0)


def with_imports(runs):
    return runs.assign(imported=runs["method"].map(lambda name: "" if name == "mine" else "b.zip"))


def test_a_method_trained_here_has_the_first_finding_and_a_bold_row(board_of, tmp_path):
    runs = with_imports(board_of(["upu", "mine", "nnpu"]))
    runs.loc[0, "warnings"] = "too_few_positives"
    found, _ = written(runs, tmp_path)
    assert found[0].startswith("mine is 2nd of 3 by accuracy, with a mean rank of 2.0")
    assert found[0].endswith("worse than 1 (upu) and significantly better than 1 (nnpu).")
    assert "**mine**" in (tmp_path / "leaderboard.md").read_text()
    latex, page = ((tmp_path / name).read_text() for name in ("leaderboard.tex", "index.html"))
    assert r"\textbf{mine} & 2 &" in latex
    assert r"upu\textsuperscript{a} & 1 &" in latex
    assert r"\label{tab:leaderboard}" in latex
    for words in ("7 data sets and 2 seeds", "far below"):
        assert words in latex
    assert "one-class" not in latex
    assert 'set-off">\n<td class="names"><div>mine<' in page
    assert "With noise=contaminate" in page


def test_the_protocol_is_read_from_the_runs(board_of):
    runs = entered(board_of(["noise_aware", "ramp", "nnpu"], datasets=2, seeds=1))
    runs = runs.assign(
        tuned=runs["seed"].map({0: "lr=0.1 epochs=20"}), **{"split.train_rows": 2000}
    )
    said = protocol(runs)
    for words in ("2 data sets and 1 seed", "2,000 rows", "prior=bbe", "8 trials", "20 epochs"):
        assert words in said
    assert said.endswith(
        "(here noise_aware) assume uniform noise, which is the kind in these runs."
    )
    assert "which is not the kind" in protocol(runs.assign(noise="subgroup"))

    runs.loc[runs["method"] == "nnpu", "prior"] = "known"
    assert "It is prior=known for nnpu." in protocol(runs)
    plain = runs[runs["method"] == "ramp"].drop(columns=["tuning", "tuning/trials"])
    said = protocol(plain.assign(**{"split.train_rows": "None"}))
    assert said.endswith("Every method keeps its defaults.")
    assert "rows" not in said


def test_a_method_trained_here_is_told_why_it_has_no_place(runs_of, tmp_path):
    runs = runs_of({"a": [0.9] * 3, "b": [0.8] * 3, "mine": [1.0, "missing", "missing"]})
    found, _ = written(with_imports(runs), tmp_path)
    assert found[0].endswith("no place, since it has runs on 1 of the 3 ranked problems.")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_tables_of_a_long_board_fit_a_portrait_page(board_of, tmp_path):
    names = ["supervised", "ramp", "mine", *(f"elkan_noto_weighted_{i}" for i in range(31))]
    runs = with_imports(board_of(names, 12, 1, (0.0, 0.1, 0.2, 0.25), noise=3))
    runs = runs[(runs["part"] != "tuning") | (runs["dataset"] == "d1")]
    runs.loc[runs.sample(frac=0.2, random_state=0).index, "warnings"] = "too_few_positives"
    runs.loc[runs.sample(frac=0.2, random_state=1).index, "test/predicted_positive"] = 0
    board = Board.of(runs.assign(past=False), Asked())
    found = [main_table(board), ranks_table(board), means_table(board)]
    found.append(chapter(runs.assign(past=False), Asked())[1][-1])
    body = r"\clearpage".join(table.latex() for table in found)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
    assert b"Overfull" not in done.stdout
    assert b"too large" not in done.stdout
