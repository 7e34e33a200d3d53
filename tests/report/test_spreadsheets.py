import pandas as pd
import pytest

from pu_bench.report.spreadsheets import without_formulas, write_csv


@pytest.mark.parametrize("text", ["=1+1", " =1", "+A1", "-1+2", "@x", "\tx", "＝1"])
def test_a_formula_becomes_text_in_cells_and_header(text, tmp_path):
    write_csv(pd.DataFrame({text: [text, 1.5, None]}), tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8").split("\n")[:3] == [f"'{text}"] * 2 + ["1.5"]


def test_signed_numbers_and_plain_text_are_left_alone():
    cells = pd.Series(["-0.05", "+3", "-1e-05", "-12,5%", "a=b", ""])
    assert without_formulas(cells).equals(cells)
