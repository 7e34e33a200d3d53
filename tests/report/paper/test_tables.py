"""UPDATE_GOLDEN=1 rewrites the golden files."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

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
    upu, nnpu, ramp = ((row[3], row[7], row[8]) for row in rows[4:7])
    assert ramp == ("85.0 ± 1.0", "3", "")
    assert upu == ("80.0", "1", "2 failed")
    assert nnpu == ("–", "0", "3 not run")


def test_table_5_leaves_out_a_seed_that_lacks_a_data_set(paper_report):
    last = pd.read_csv(paper_report / "table5.csv").iloc[-1]
    assert (last["accuracy_mean"], last["n"], last["note"]) == (80.5, 2, "1 failed")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile_and_fit_the_page(paper_report):
    awkward = pd.DataFrame({"η_τ": ["a_b & 5% #1 $x {y} ~^\\", "[0, 1]", "* <π>"]})
    Table("η_1 100%", awkward, awkward).write(paper_report, "awkward")
    names = [f"table{number}" for number in range(1, 6)] + ["awkward"]
    body = "".join(rf"\input{{{name}}}" for name in names)
    (paper_report / "all.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    done = subprocess.run(
        ["pdflatex", "-halt-on-error", "all"], cwd=paper_report, capture_output=True
    )
    assert done.returncode == 0, done.stdout.decode()
    assert b"Overfull" not in done.stdout
