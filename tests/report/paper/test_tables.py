"""UPDATE_GOLDEN=1 rewrites the golden files."""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from pu_bench.report.paper.readings import readings
from pu_bench.report.paper.tables import numbered_tables
from pu_bench.report.tables import Table

GOLDEN = Path(__file__).parents[2] / "golden"
FILES = [f"table{number}.{kind}" for number in range(1, 6) for kind in ("csv", "md", "tex")]


@pytest.mark.parametrize("name", FILES)
def test_tables_match_the_golden_files(paper_report, name):
    if os.environ.get("UPDATE_GOLDEN"):
        shutil.copy(paper_report / name, GOLDEN)
    assert (paper_report / name).read_bytes() == (GOLDEN / name).read_bytes()


def test_cells_with_three_one_and_no_finished_seeds(paper_report):
    rows = [
        re.split(r"\s*\|\s*", line)
        for line in (paper_report / "table3.md").read_text().splitlines()
    ]
    upu, nnpu, ramp = ((row[3], row[11], row[12]) for row in rows[4:7])
    assert ramp == ("85.0 ± 1.0", "3", "")
    assert upu == ("80.0", "1", "2 failed")
    assert nnpu == ("–", "0", "3 not run")


def test_markdown_and_latex_have_the_published_figure_after_ours(paper_report):
    assert re.search(r"upu +\| 81.0 ± 1.0 +\| 85 ", (paper_report / "table2.md").read_text())
    assert r"upu & 81.0$\pm$1.0 & \textit{85}" in (paper_report / "table2.tex").read_text()


def test_table_5_leaves_out_a_seed_that_lacks_a_data_set(paper_report):
    last = pd.read_csv(paper_report / "table5.csv").iloc[-1]
    assert (last["accuracy_mean"], last["n"], last["note"]) == (80.5, 2, "1 failed")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile_and_fit_the_page(paper_report, paper_runs, tmp_path):
    shutil.copytree(paper_report, tmp_path, dirs_exist_ok=True)
    awkward = pd.DataFrame({"η_τ": ["a_b & 5% #1 $x {y} ~^\\", "[0, 1]", "* <π>"]})
    Table("η_1 100%", awkward, awkward, "awkward").write(tmp_path)
    # The widest that a table gets: two-digit spreads, and a long note on every row.
    paper_runs[paper_runs.filter(like="test/").columns] = 0.0
    paper_runs.loc[paper_runs["seed"] == 0, paper_runs.filter(like="test/").columns] = 1.0
    widest = numbered_tables(readings(paper_runs.assign(sees_true_labels=True))[0])[0]
    replace(widest, name="widest").write(tmp_path)
    names = [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.tex")]
    body = "".join(rf"\input{{{name}}}\clearpage" for name in names)
    (tmp_path / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(["pdflatex", "-halt-on-error", "all"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stdout.decode()
    assert b"Overfull" not in done.stdout
