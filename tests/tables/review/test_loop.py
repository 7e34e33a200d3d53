"""The review loop, from the sheet that a fit writes to the counts that its answers give."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pu_bench
from pu_bench.errors import InputError, TableWarning
from pu_bench.tables import reuse
from pu_bench.tables.analysis import analyse

pytestmark = pytest.mark.filterwarnings("ignore::pu_bench.errors.TableWarning")

FIT = "fit a.csv --label mark --out model --method weighted_logistic --no-log --check 60"
ROWS = 1500
RNG = np.random.default_rng(0)
# A third of the marks fall on negatives that lie as far along x as the positives do.
CLUSTER = RNG.choice(3, ROWS, p=[0.55, 0.3, 0.15])
POINTS = RNG.normal(size=(ROWS, 2)) + np.array([[0, 0], [5, 0], [5, 5]])[CLUSTER]
Y, S = CLUSTER == 1, (CLUSTER > 0) & (RNG.random(ROWS) < 0.5)
FRAME = pd.DataFrame(POINTS, columns=["x", "y"]).assign(
    town=RNG.choice(["Zürich", "Genève"], ROWS),
    day=(pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(400, size=ROWS), "D")).astype(
        str
    ),
    mark=S,
)
WITH_IDS = FRAME.assign(firm=[f"{7 * n:06}" for n in range(ROWS)])
HIDDEN = (Y & ~S).sum()
ANALYSES = {}


@pytest.fixture(autouse=True, scope="module")
def _each_table_is_analysed_once():
    """What the marks alone give is no concern of these tests, and most of them have the same."""

    def shared(table, choices, stage):
        if (key := reuse.fingerprint(table, choices)) not in ANALYSES:
            ANALYSES[key] = analyse(table, choices, stage)
        return ANALYSES[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("pu_bench.api.tables.analyse", shared)
        patch.setattr("pu_bench.correction.forest.TREES_OF_CLASSES", 25)
        yield


def fit(frame=FRAME, **settings):
    quick = {"method": "weighted_logistic", "log": False, "progress": False, "check": 60}
    return pu_bench.fit_table(frame, "mark", **quick | settings)


def answered(sheet):
    return sheet.assign(pu_is_positive=np.where(Y[sheet["pu_row"] - 1], "yes", "no"))


def holds(summary, name, truth):
    low, high = summary[f"{name}_interval"]
    return low <= truth <= high


def kinds(summary):
    return [warning["kind"] for warning in summary["warnings"]]


def summary():
    return json.loads(Path("model/summary.json").read_text())


def three_rounds(frame):
    sheet = None
    for _ in range(3):
        sheet = answered(fit(frame, checked=sheet).to_check)
    return sheet


@pytest.fixture(scope="module")
def sheet():
    return three_rounds(FRAME)


@pytest.fixture(scope="module")
def expected(sheet):
    return fit(checked=sheet).summary


def test_rounds_find_positives_and_their_answers_give_the_counts(sheet):
    found = fit(checked=sheet)
    result, following = found.summary, found.to_check
    assert list(following) == ["pu_is_positive", "pu_row", "pu_key", "x", "y", "town", "day"]
    pd.testing.assert_frame_equal(following[:180], sheet, check_dtype=False)
    assert (len(following), following["pu_row"].is_unique) == (240, True)
    assert result["found"] == (Y & ~S)[sheet.index].sum() > 2 * 180 * Y[~S].mean()
    assert holds(result, "hidden_positives", HIDDEN)
    assert np.ptp(result["hidden_positives_interval"]) < HIDDEN
    assert holds(result, "wrong_marks", (S & ~Y).sum())
    assert holds(result, "prior", Y.mean())
    assert holds(result, "found_share", result["found"] / HIDDEN)
    assert holds(result, "next_batch_positives", (Y & ~S)[following.index[180:]].sum())
    top = found.candidates.query("pu_answer == ''")[:150]
    assert top["pu_hidden_positive"].mean() == pytest.approx(Y[top.index].mean(), abs=0.1)
    accuracy = [(f.predict(FRAME)["pu_prediction"] == Y).mean() for f in (fit(), found)]
    assert accuracy[1] > 0.95 > accuracy[0]


def test_the_stop_comes_once_nine_tenths_are_found_and_well_before_the_end(sheet):
    while not (found := fit(checked=sheet, check=150)).summary["can_stop"]:
        assert "You can stop" not in repr(found)
        sheet = answered(found.to_check)
    assert "you have found at least 90%" in found.findings[-1]
    assert (found.summary["found"] >= 0.9 * HIDDEN, len(sheet) < 0.6 * ROWS) == (True, True)
    assert found.summary["trust"] == "good"


def test_with_every_row_answered_the_counts_are_exact():
    found = fit(FRAME[:300], checked=answered(fit(FRAME[:300], check=999).to_check))
    assert found.summary["hidden_positives_interval"] == [(Y & ~S)[:300].sum()] * 2
    assert found.summary["wrong_marks_interval"] == [(S & ~Y)[:300].sum()] * 2
    assert (found.summary["found_share_interval"], len(found.to_check)) == ([1, 1], 300)


def test_a_later_round_learns_nothing_twice(sheet, monkeypatch):
    fit()
    monkeypatch.setattr("pu_bench.api.tables.analyse", lambda *_: 1 / 0)
    fit(checked=sheet)
    for change in ({"seed": 1}, {"ignore": "town"}, {"frame": FRAME.assign(x=-FRAME["x"])[::-1]}):
        with pytest.raises((ZeroDivisionError, InputError)):
            fit(checked=sheet, **change)


@pytest.mark.parametrize("frame", [FRAME, WITH_IDS], ids=["no IDs", "IDs"])
def test_answers_outlast_changes_to_the_table(frame):
    sheet = three_rounds(frame)
    before, names = (
        fit(frame, checked=sheet).summary,
        ["hidden_positives_interval", "found", "checked"],
    )
    mixed = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    for same in (fit(mixed, checked=sheet[::-1]), fit(frame, checked=sheet, ignore="day")):
        assert [same.summary[name] for name in names] == [before[name] for name in names]
        assert (same.to_check["pu_is_positive"][:180] == sheet["pu_is_positive"]).all()

    # The finds become marks, which must not leave "about 0" to find.
    marks = S | (Y & frame.index.isin(sheet.index))
    moved = fit(frame.assign(mark=marks), checked=sheet).summary
    assert moved["hidden_positives"] == before["hidden_positives"] - before["found"]
    assert moved["found_share_interval"] == before["found_share_interval"]
    assert moved["next_batch_positives"] > 0.7 * before["next_batch_positives"]
    without = fit(frame[~(marks & ~S)], checked=sheet).summary
    assert [without[name] for name in ("hidden_positives", "found", "next_batch_positives")] == [
        moved["hidden_positives"],
        before["found"],
        None,
    ]

    # Any of the new rows may be positive, and all of these are.
    new = frame[Y & ~S][:200].assign(x=lambda rows: rows["x"] + 0.01)
    new = new.assign(firm=new["firm"] + "1") if "firm" in new else new
    grown = fit(pd.concat([new, mixed]), checked=sheet).summary
    assert (grown["checked"], holds(grown, "hidden_positives", HIDDEN + 200)) == (180, True)

    marks = S & (frame.index % 2 == 0)
    fewer = fit(frame.assign(mark=marks), checked=sheet).summary
    assert (fewer["checked"], holds(fewer, "hidden_positives", (Y & ~marks).sum())) == (180, True)

    wider = fit(mixed.assign(z=np.sin(np.arange(ROWS))), checked=sheet).summary
    assert (wider["checked"], holds(wider, "hidden_positives", HIDDEN)) == (180, True)


def test_an_id_outlasts_edits_but_is_not_believed_in_another_table():
    sheet = three_rounds(WITH_IDS)
    edited = fit(WITH_IDS.assign(y=FRAME["y"] * 2), checked=sheet).summary
    assert edited["hidden_positives"] == fit(WITH_IDS, checked=sheet).summary["hidden_positives"]
    with pytest.raises(InputError, match="no answer in checked= is about a row"):
        fit(WITH_IDS.assign(x=FRAME["x"] + 1, y=FRAME["y"] + 1), checked=sheet)


def test_an_answer_waits_for_a_row_that_is_gone(sheet, expected, tmp_path):
    without = fit(FRAME.drop(sheet.index[5:25]), checked=sheet, check=0)
    assert (without.summary["checked"], kinds(without.summary)) == (160, ["unmatched_answers"])
    without.save(tmp_path)
    for kept in (without.to_check, pd.read_csv(tmp_path / "to_check.csv")):
        assert fit(checked=kept).summary == expected


@pytest.mark.parametrize("columns", [["pu_row"], ["firm"], ["x", "y", "town", "day"]])
def test_rows_of_ones_own_choice_are_counted_and_estimate_nothing(columns):
    top = answered(fit(WITH_IDS).candidates[:100])[[*columns, "pu_is_positive"]]
    found = fit(WITH_IDS, checked=top)
    result = found.summary
    assert (result["checked"], result["found"]) == (100, Y[top.index].sum())
    assert (result["hidden_positives"], result["found_share_interval"]) == (None, None)
    assert found.candidates.query("pu_answer == ''")["pu_hidden_positive"].isna().all()
    assert set(found.to_check.index[:100]) == set(top.index)


def test_known_positives_that_one_adds_raise_no_count_and_no_chance(sheet, expected):
    known = np.setdiff1d(np.flatnonzero(Y & ~S), sheet.index)[:60]
    own = pd.DataFrame({"pu_row": known + 1, "pu_is_positive": "yes"})
    found = fit(checked=pd.concat([sheet, own]))
    assert found.summary["hidden_positives"] == expected["hidden_positives"]
    assert found.summary["found"] == expected["found"] + 60
    chances = (
        f.candidates["pu_hidden_positive"].drop(known).mean() for f in (found, fit(checked=sheet))
    )
    assert next(chances) == pytest.approx(next(chances), abs=0.005)


def test_to_stop_early_is_fine_to_skip_widens_and_to_pick_estimates_nothing():
    sheet, lines = answered(fit(check=200).to_check), np.arange(200)

    def keeping(kept):
        return fit(checked=sheet.assign(pu_is_positive=sheet["pu_is_positive"].where(kept)))

    early, skipped, picked = (
        keeping(lines < 100),
        keeping(lines % 20 != 15),
        keeping(sheet["x"] > 4),
    )
    assert (early.cautions, len(early.to_check)) == ([], 160)
    assert holds(early.summary, "hidden_positives", HIDDEN)
    assert (skipped.to_check["pu_is_positive"] == "").sum() == 10 + 60
    whole = fit(checked=sheet).summary["hidden_positives_interval"]
    for some in (skipped, fit(checked=sheet[lines % 20 != 15])):
        low, high = some.summary["hidden_positives_interval"]
        assert (low <= whole[0], high > whole[1]) == (True, True)
        assert some.summary["hidden_positives"] == pytest.approx(np.mean(whole), rel=0.25)
        assert kinds(some.summary)[0] == "skipped_checks"
    for biased in (picked, fit(checked=sheet[sheet["pu_is_positive"] == "yes"])):
        assert (biased.summary["hidden_positives"], kinds(biased.summary)) == (
            None,
            ["skipped_checks"],
        )


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda s: s.assign(pu_is_positive=""), "has no answers"),
        (lambda s: s.replace({"no": "maybe"}), "has 'maybe'; write yes or no"),
        (lambda s: s.replace({"no": ""}), "every new answer is yes"),
        (lambda s: pd.concat([s, s[:9].replace({"no": "yes"})]), "both a yes and a no"),
        (lambda s: s[["pu_is_positive"]], "does not say which rows"),
        (lambda s: s.drop(columns="pu_is_positive"), "no column 'pu_is_positive'"),
    ],
)
def test_a_sheet_that_could_mislead_is_refused(sheet, change, words):
    with pytest.raises(InputError, match=words):
        fit(checked=change(sheet))


def test_marked_finds_withhold_the_bound_that_they_would_break():
    top = answered(fit().candidates[:150])
    marks = S | (Y & FRAME.index.isin(top.index))
    assert fit(FRAME.assign(mark=marks), checked=top).summary["hidden_positives_at_most"] is None


def test_two_draws_of_one_round_and_the_top_of_the_list_all_count():
    first, second = (answered(fit(seed=seed).to_check) for seed in (0, 1))
    for other in (second, answered(fit().candidates[:300])):
        result = fit(checked=[first, other]).summary
        assert result["checked"] == len(first.index.union(other.index))
        assert holds(result, "hidden_positives", HIDDEN)
    assert fit(checked=[first[:20], other]).summary["basis"] == "answers"


@pytest.mark.parametrize(
    "columns",
    [
        {"x": 47 + POINTS[:, 0] / 5000, "y": 8 + POINTS[:, 1] / 5000},
        {"row": np.arange(ROWS) + 1, "x": POINTS[:, 0] > 2.5, "y": POINTS[:, 1] > 2.5},
    ],
    ids=["close numbers", "row numbers"],
)
def test_rows_that_are_nearly_alike_keep_their_own_answers(columns):
    frame = pd.DataFrame(columns).assign(mark=S)
    sheet = answered(fit(frame).to_check)
    again = fit(frame.sample(frac=1, random_state=0), checked=sheet, check=0)
    assert (again.to_check.index.tolist(), again.cautions) == (sheet.index.tolist(), [])


def test_exact_copies_that_have_moved_are_named():
    frame = pd.DataFrame({"x": POINTS[:, 0].round(), "y": POINTS[:, 1].round(), "mark": S})
    sheet = answered(fit(frame).to_check)
    assert kinds(fit(frame, checked=sheet).summary) == []
    assert "moved_copies" in kinds(fit(frame[::-1], checked=sheet).summary)


def test_a_new_owner_of_an_id_is_not_given_its_answer():
    flags = pd.DataFrame(np.random.default_rng(1).random((ROWS, 6)) < 0.05).add_prefix("flag")
    frame = flags.assign(x=FRAME["x"], mark=S, id=np.arange(ROWS) + 1)
    sheet = answered(fit(frame).to_check)
    renumbered = frame.drop(sheet.index[:10]).assign(id=np.arange(ROWS - 10) + 1)
    assert fit(renumbered, checked=sheet).summary["checked"] == 50


def test_a_copied_line_may_be_made_to_name_another_row(sheet):
    row = FRAME.index.difference(sheet.index)[0]
    copied = sheet[:1].assign(pu_row=row + 1, **FRAME.loc[row].drop("mark"))
    assert fit(checked=pd.concat([sheet, copied])).summary["checked"] == 181


def test_codes_that_lose_their_zeros_change_no_row():
    frame = FRAME.assign(zip=[f"0{1000 + n % 20}" for n in range(ROWS)])
    sheet = answered(fit(frame).to_check)
    before, after = (fit(f, checked=sheet).summary for f in (frame, frame.astype({"zip": int})))
    assert (after["hidden_positives_interval"], kinds(after)) == (
        before["hidden_positives_interval"],
        [],
    )


def test_a_sheet_of_format_1_is_a_random_sample_only_of_the_table_that_it_came_from():
    rows = pu_bench.rows_to_check(S, 200)
    old = answered(FRAME.iloc[rows].drop(columns="mark").assign(pu_row=rows + 1, pu_key="kabcdefg"))
    same, changed = (fit(frame, checked=old).summary for frame in (FRAME, FRAME[::-1]))
    assert holds(same, "hidden_positives", HIDDEN)
    assert (changed["hidden_positives"], changed["found"]) == (None, same["found"])


def test_negatives_that_are_declared_later_leave_the_answers_in_use(sheet):
    label = np.select([S, ~Y & (FRAME.index % 3 == 0)], ["yes", "no"], "")
    result = fit(FRAME.assign(mark=label), negative="no", checked=sheet).summary
    assert (result["checked"], holds(result, "hidden_positives", HIDDEN)) == (180, True)


def answer_the_file(**saving):
    path = Path("model/to_check.csv")
    answered(pd.read_csv(path)).to_csv(path, index=False, **saving)


def test_the_same_command_goes_on_from_what_a_spreadsheet_saved(cli, expected, monkeypatch):
    FRAME.to_csv("a.csv", index=False)
    cli(FIT)
    assert "--overwrite" in cli(FIT).err
    with monkeypatch.context() as patch:
        patch.setattr("pu_bench.api.tables.analyse", lambda *_: 1 / 0)
        for _ in range(2):
            answer_the_file()
            patch.setattr("pu_bench.tables.reuse._latest", {})  # as in a new process
            assert cli(FIT).err == ""

    saved = answered(pd.read_csv(path := Path("model/to_check.csv"))).sort_values("x").round(1)
    saved["pu_is_positive"] = saved["pu_is_positive"].map({"yes": "TRUE", "no": " No"})
    saved["pu_row"] = [f"{row:,}".replace(",", ".") for row in saved["pu_row"]]
    saved["note"] = np.where(saved.index == 3, "née =1", "")
    saved.to_csv(path, sep=";", decimal=",", encoding="cp1252", index=False, lineterminator="\r\n")
    content = path.read_bytes()
    for _ in range(2):
        assert (cli(FIT).err, summary()) == ("", expected)
    assert pd.read_csv(path)["note"].dropna().str.endswith("e =1").to_dict() == {3: True}
    assert Path("model/to_check (as saved, 1).csv").read_bytes() == content
    assert sorted(p.name for p in Path().iterdir()) == ["a.csv", "model"]

    saved.to_excel("sheet.xlsx", index=False)
    assert cli(FIT.replace("model", "other"), "--checked sheet.xlsx").err == ""
    assert json.loads(Path("other/summary.json").read_text()) == expected


def test_a_table_that_a_spreadsheet_saved_keeps_its_answers_and_counts(cli):
    WITH_IDS.to_csv("a.csv", index=False)
    cli(FIT)
    answer_the_file()
    cli(FIT)
    before = summary()
    saved = WITH_IDS.astype({"firm": int, "day": "datetime64[s]"}).sort_values("y")
    saved.to_csv(
        "a.csv", index=False, sep=";", decimal=",", float_format="%.10g", date_format="%d.%m.%Y"
    )
    assert cli(FIT, "--kind town=category").code == 0
    assert (summary()["checked"], summary()["found"]) == (60, before["found"])


def test_no_command_loses_an_answer(cli):
    FRAME.to_csv("a.csv", index=False)
    cli(FIT)
    listed = pd.read_csv("model/candidates.csv")
    listed.assign(pu_answer=answered(listed[:30])["pu_is_positive"]).to_csv(
        "model/candidates.csv", index=False
    )
    before = Path("model/candidates.csv").read_bytes()
    with pytest.warns(TableWarning, match="candidates.csv holds work"):
        fit().save("model", overwrite=True)
    assert Path("model/candidates.csv").read_bytes() == before
    assert (cli(FIT).err, summary()["checked"]) == ("", 30)
    assert "answers are kept" in cli("predict model a.csv --out model/to_check.csv --overwrite").err

    answer_the_file()
    before = Path("model/to_check.csv").read_bytes()
    FRAME.assign(x=FRAME["x"] + 1).to_csv("b.csv", index=False)
    assert "name a new folder" in cli(FIT.replace("a.csv", "b.csv"), "--overwrite").err
    with pytest.warns(TableWarning, match="to_check.csv holds work"):
        fit().save("model", overwrite=True)
    assert Path("model/to_check.csv").read_bytes() == before
    assert (cli(FIT, "--seed 5 --check 0").code, summary()["checked"]) == (0, 90)
    page = Path("model/report.html").read_text()
    assert ("Hidden positives found" in page, "you answered yes" in page) == (True, True)


def test_costs_cut_the_scores_only_once_they_are_chances(sheet, tmp_path):
    with pytest.raises(InputError, match="needs chances"):
        fit().predict(FRAME, miss_cost=9, false_alarm_cost=1)
    fit(checked=sheet).save(tmp_path)
    model = pu_bench.load(tmp_path)
    scored = model.predict(FRAME, miss_cost=9, false_alarm_cost=1)
    assert scored["pu_prediction"].equals((scored["pu_probability"] > 0.1).astype(int))
    assert scored["pu_prediction"].sum() > model.predict(FRAME)["pu_prediction"].sum()
    with pytest.raises(InputError, match="give both"):
        model.predict(FRAME, miss_cost=9)
