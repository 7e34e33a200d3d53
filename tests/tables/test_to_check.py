"""Checked rows, from the sheet that a fit writes to the counts that it corrects."""

import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pu_bench import fit_table
from pu_bench.errors import InputError

QUICK = {"method": "weighted_logistic", "log": False, "progress": False}
FIT = "fit a.csv --label mark --out model --method weighted_logistic --overwrite"


@pytest.fixture(scope="module")
def look_alikes():
    """A third of the marks fall on negatives that lie as far along x as the positives do."""
    rng = np.random.default_rng(0)
    cluster = rng.choice(3, 1500, p=[0.55, 0.3, 0.15])
    points = rng.normal(size=(1500, 2)) + np.array([[0, 0], [5, 0], [5, 5]])[cluster]
    frame = pd.DataFrame(points.round(3), columns=["x", "y"])
    frame["town"] = rng.choice(["Zürich", "Genève"], 1500)
    return frame.assign(mark=(cluster > 0) & (rng.random(1500) < 0.5)), cluster == 1


@pytest.fixture(scope="module")
def first(look_alikes):
    return fit_table(look_alikes[0], "mark", **QUICK)


def answered(sheet, truth):
    return sheet.assign(pu_is_positive=np.where(truth[sheet["pu_row"] - 1], "yes", "no"))


def test_the_sheet_hides_the_label_and_its_answers_correct_the_fit(look_alikes, first):
    (frame, y), sheet = look_alikes, first.to_check
    assert list(sheet) == ["pu_is_positive", "pu_row", "pu_key", "x", "y", "town"]
    assert (len(sheet), frame["mark"][sheet.index].sum()) == (200, 100)
    second = fit_table(frame, "mark", checked=answered(sheet, y), **QUICK)
    hidden, wrong = (y & ~frame["mark"]).sum(), np.mean(~y[frame["mark"]])
    before, after = first.summary, second.summary
    assert before["hidden_positives_interval"][0] > hidden
    assert after["hidden_positives_interval"][0] <= hidden <= after["hidden_positives_interval"][1]
    assert (after["noise_rate"], after["checked"]) == (pytest.approx(wrong, abs=0.04), 200)
    accuracy = [(found.predict(frame)["pu_prediction"] == y).mean() for found in (first, second)]
    assert accuracy[1] > 0.95 > accuracy[0]
    assert "not counting" in first.findings[2]
    assert "not counting" not in second.findings[2]


def test_a_sheet_that_a_spreadsheet_saved_is_read_and_never_replaced(cli, store, look_alikes):
    frame, y = look_alikes
    frame.to_csv("a.csv", index=False)
    cli(FIT)
    sheet, path = answered(pd.read_csv("model/to_check.csv"), y), Path("model/to_check.csv")
    sheet.to_csv("plain.csv", index=False)
    cli(FIT.replace("model", "plain"), "--checked plain.csv")
    expected = json.loads(Path("plain/summary.json").read_text())
    assert pd.read_csv("plain/to_check.csv")["pu_is_positive"].equals(sheet["pu_is_positive"])

    saved = sheet.sort_values("x").assign(x=lambda rows: rows["x"].round(1), note="née")
    saved["pu_is_positive"] = saved["pu_is_positive"].map({"yes": "TRUE", "no": " No"})
    saved["pu_row"] = [f"{row:,}".replace(",", ".") for row in saved["pu_row"]]
    saved.to_csv(path, sep=";", decimal=",", encoding="cp1252", index=False, lineterminator="\r\n")
    saved.to_excel("sheet.xlsx", index=False)
    content = path.read_bytes()
    for more in (f"--checked {path}", "--checked sheet.xlsx"):
        assert cli(FIT, more).code == 0
        assert json.loads(Path("model/summary.json").read_text()) == expected
    assert path.read_bytes() == content
    assert cli("predict model a.csv --out s.csv").code == 0
    assert (pd.read_csv("s.csv")["pu_prediction"] == y).mean() > 0.95


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda s: s.assign(pu_is_positive=""), "has no answers"),
        (lambda s: s.replace({"no": "maybe"}), "has 'maybe'; write yes or no"),
        (lambda s: s.replace({"no": ""}), "every answer is yes"),
        (lambda s: s.assign(pu_row=s["pu_row"] + 5000), "which is no row"),
        (lambda s: s[:12], "the counts need 15"),
        (lambda s: s.drop(columns="pu_key").assign(pu_row=range(1, 201)), "not the random sample"),
        (lambda s: s.assign(pu_row=s["pu_row"].to_numpy()[::-1]), "does not match"),
        (lambda s: pd.concat([s, s[:9].replace({"no": "yes"})]), "both yes and no"),
        (lambda s: s.drop(columns="pu_row"), "no column 'pu_row'"),
    ],
)
def test_a_sheet_that_could_mislead_is_refused(look_alikes, first, change, words):
    frame, y = look_alikes
    with pytest.raises(InputError, match=words):
        fit_table(frame, "mark", checked=change(answered(first.to_check, y)), **QUICK)


def test_a_table_that_was_sorted_since_is_refused(look_alikes, first):
    frame, y = look_alikes
    with pytest.raises(InputError, match="Give the table as it was"):
        fit_table(frame[::-1], "mark", checked=answered(first.to_check, y), **QUICK)


def test_to_stop_early_is_fine_and_to_skip_rows_is_not(look_alikes, first):
    frame, sheet = look_alikes[0], answered(first.to_check, look_alikes[1])
    early, gaps = (
        sheet.assign(pu_is_positive=sheet["pu_is_positive"].where(kept))
        for kept in (np.arange(200) < 100, np.arange(200) % 2 == 0)
    )
    assert fit_table(frame, "mark", checked=early, **QUICK).summary["warnings"] == []
    for biased in (gaps, sheet.sort_values("x")[50:]):
        with pytest.warns(UserWarning, match="left empty"):
            fit_table(frame, "mark", checked=biased, **QUICK)


def test_negatives_that_are_declared_later_leave_the_other_answers_in_use(look_alikes):
    frame, y = look_alikes
    known = ~frame["mark"] & ~y & (frame.index % 3 == 0)
    frame = frame.assign(mark=np.select([frame["mark"], known], ["yes", "no"], ""))
    with pytest.warns(UserWarning, match="negative="):
        sheet = answered(fit_table(frame, "mark", **QUICK).to_check, y)
    found = fit_table(frame, "mark", negative="no", checked=sheet, **QUICK)
    assert found.summary["checked"] == 200 - known[sheet.index].sum() < 200


def test_a_sheet_with_a_column_of_notes_is_kept_and_named(cli, store, look_alikes):
    look_alikes[0].to_csv("a.csv", index=False)
    cli(FIT)
    assert cli(FIT, "--seed 1").err == ""
    noted = pd.read_csv("model/to_check.csv").assign(mine="yes")
    noted.to_csv("model/to_check.csv", index=False, quoting=csv.QUOTE_ALL)  # as a fit quotes it
    assert "--checked model/to_check.csv" in cli(FIT).err
    assert "mine" in pd.read_csv("model/to_check.csv")
