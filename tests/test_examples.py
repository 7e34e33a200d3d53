"""The scripts in examples/, run as a reader would."""

import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.mark.usefixtures("undrawn")
@pytest.mark.slow
def test_compare_methods_sweeps_reads_back_and_fits_a_table(store, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    names = runpy.run_path(str(EXAMPLES / "compare_methods.py"), run_name="__main__")
    assert "Training 18/18" in capsys.readouterr().out
    assert names["runs"]["test/roc_auc"].min() > 0.8
    assert len(names["stored"]) == 18
    assert names["accuracy"].index.tolist() == ["centroid", "nnpu", "noise_aware"]
    assert names["hits"] >= 45
    assert names["hidden"] <= names["at_most"] < 1.5 * names["hidden"]
