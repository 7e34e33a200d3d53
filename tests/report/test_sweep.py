import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

from pu_bench.errors import InputError
from pu_bench.metrics import BUILT_IN
from pu_bench.report.study import Asked
from pu_bench.report.sweep import choose_baseline, write_sweep

KEY = "method.max_features"


def test_1_and_1_point_0_stay_apart(runs_of, tmp_path):
    runs = runs_of({"1": [0.7, 0.7], "1.0": [0.8, 0.8]}, KEY)
    assert choose_baseline(runs, [KEY], 1) == (KEY, "1")
    summary, _ = write_sweep(runs, Asked(axes=(KEY,), baseline=1.0), tmp_path)
    assert [line.split()[0] for line in summary.splitlines()[3:]] == ["1", "1.0"]
    assert pd.read_csv(tmp_path / "summary.csv", dtype=str)[KEY].tolist() == ["1", "1.0"]
    gap = pd.read_csv(tmp_path / "differences.csv", dtype=str).iloc[0]
    assert (gap[KEY], gap["baseline"], gap["accuracy_mean"]) == ("1", "1.0", "-10.0")


def test_a_baseline_may_be_an_equal_number_but_must_be_swept(runs_of):
    runs = runs_of({1.0: [0.7], 2.0: [0.8]}, KEY)
    assert choose_baseline(runs, [KEY], 2) == (KEY, 2.0)
    with pytest.raises(InputError, match="baseline=3 should be one of"):
        choose_baseline(runs, [KEY], 3)


def test_small_settings_are_not_rounded_together(runs_of, tmp_path):
    write_sweep(
        runs_of({1e-5: [0.7], 2e-5: [0.8]}, "trainer.lr"), Asked(axes=("trainer.lr",)), tmp_path
    )
    assert pd.read_csv(tmp_path / "summary.csv")["trainer.lr"].tolist() == [1e-5, 2e-5]


def test_the_summary_counts_warnings_and_a_repeated_cell_once(runs_of, tmp_path):
    runs = runs_of({"a": [0.7, 0.8, 0.9]})
    runs["warnings"] = ["ranks_backwards,too_few_positives", "ranks_backwards", None]
    write_sweep(pd.concat([runs, runs[:1]]), Asked(), tmp_path)
    row = pd.read_csv(tmp_path / "summary.csv").iloc[0]
    assert (row["n"], row["note"]) == (3, "2 ranking backwards, 1 calling too few rows positive")


def test_the_page_links_every_file_and_lists_the_settings_with_warnings(paper_runs, tmp_path):
    runs = paper_runs.query("part == 'grid' and dataset == 'heart'").copy()
    runs.loc[runs["cell"] == "heart ramp 0.6 0 2.0", "test/predicted_positive"] = 1
    write_sweep(runs, Asked(axes=("method", "noise.rate"), baseline="upu"), tmp_path)
    page = (tmp_path / "index.html").read_text()
    linked = re.findall(r'<a href="([^#"]+)"', page)
    assert {*linked, "index.html"} == {path.name for path in tmp_path.iterdir()}
    assert "60 finished runs, of 20 settings and 3 seeds. All have dataset=heart" in page
    warnings = page.partition('id="warnings"')[2]
    assert re.findall(r'<td class="names"><div>(.*?)<', warnings) == ["ramp"]


@pytest.mark.parametrize(
    ("metric", "best", "tally"), [("accuracy", "b", [1, 1, 4]), ("brier", "a", [4, 1, 1])]
)
def test_the_conclusion_and_the_rivals_follow_the_metrics_direction(
    runs_of, tmp_path, metric, best, tally
):
    runs = runs_of({"a": [0.5] * 6, "b": [0.5, 0.49, 0.6, 0.6, 0.7, 0.7]})
    asked = Asked(axes=("method",), rank_by=BUILT_IN[metric], baseline="a")
    _, conclusion = write_sweep(
        runs.assign(**{"test/brier": runs["test/accuracy"]}), asked, tmp_path
    )
    assert f"the best of 2 is {best}" in conclusion
    row = pd.read_csv(tmp_path / "versus.csv").iloc[0]
    assert (row[["wins", "ties", "losses"]].tolist(), row["p_holm"]) == (tally, 0.125)
    assert row["lead"] == pytest.approx(0.59 / 6 * (1 if metric == "brier" else -100), abs=1e-4)


def test_a_metric_on_a_tiny_scale_has_the_same_wins_and_ties(runs_of, tmp_path):
    runs = runs_of({"a": [0.5] * 6, "b": [0.5, 0.49, 0.6, 0.6, 0.7, 0.7]})
    asked = Asked(axes=("method",), rank_by=BUILT_IN["brier"], baseline="a")
    write_sweep(runs.assign(**{"test/brier": 1e-9 * runs["test/accuracy"]}), asked, tmp_path)
    row = pd.read_csv(tmp_path / "versus.csv").iloc[0]
    assert row[["wins", "ties", "losses"]].tolist() == [4, 1, 1]


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("trainer.lr", [1e-3, 0.1, 0.01]),
        ("trainer.optimizer", ["sgd", "adam"]),
        ("method", ["a", "b"]),
    ],
)
def test_any_swept_key_gets_a_figure(runs_of, tmp_path, key, values):
    write_sweep(runs_of({value: [0.7, 0.8] for value in values}, key), Asked(axes=(key,)), tmp_path)
    assert [path.stem for path in tmp_path.glob("*.pdf")] == [
        f"accuracy_by_{key.replace('.', '_')}"
    ]


def test_the_page_and_the_captions_name_every_fixed_override(cli, store):
    cli("run -m dataset=heart method=nnpu,ramp split.prior=0.3 trainer.epochs=1 workers=0")
    (folder,) = Path("outputs/sweeps").iterdir()
    for name in ("index.html", "summary.md"):
        assert "dataset=heart split.prior=0.3 trainer.epochs=1" in (folder / name).read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "axes", [("method",), ("dataset", "method", "noise.rate", "method.weight_decay")]
)
def test_its_latex_compiles_and_fits_the_page(paper_runs, tmp_path, axes):
    runs = paper_runs.query("part == 'grid'").assign(**{"method.weight_decay": 0.0001})
    runs = runs.assign(**{"test/brier": runs["test/f1"] / 7, "test/ece": runs["test/f1"] / 9})
    runs = runs.replace(
        {"method": {"ramp": "reference/a_method_with_a_very_long_name_indeed_WWMM"}}
    )
    overrides = (
        "dataset.file=some/folder/with/a/long_name_of_a_table_2026.csv",
        "split.prior=0.05",
    )
    metrics = (BUILT_IN["brier"], BUILT_IN["ece"])
    write_sweep(runs, Asked(axes=axes, metrics=metrics, overrides=overrides), tmp_path)
    inputs = "".join(rf"\input{{{path.name}}}" for path in tmp_path.glob("*.tex"))
    start = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "all.tex").write_text(rf"{start}{inputs}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout[-600:]
    assert re.findall(rb"Overfull.*|Float too large.*", done.stdout) == []
