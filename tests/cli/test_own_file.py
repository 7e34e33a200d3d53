"""`pu-bench fit` and `predict`, as an analyst uses them."""

import html
import json
import re
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pu_bench.saved import container
from pu_bench.tables import analysis
from pu_bench.tables.model import TableModel, load

EXAMPLES = Path(__file__).parents[2] / "examples"
QUICK = "fit a.csv --label mark --out model --method two_step"


@pytest.fixture
def table(cli, store):
    """400 rows, 160 of them positive. 80 of those are marked, and 8 negatives."""
    rng, rows = np.random.default_rng(0), np.arange(400)
    y = rows < 160
    frame = pd.DataFrame({"id": [f"{n:05}" for n in rows], "x": rng.normal(size=400) + 5 * y})
    frame["colour"], frame["mark"] = rng.choice(["red", "blue"], 400), (rows < 80) | (rows >= 392)
    frame.to_csv("a.csv", index=False)
    return frame


def summary(folder="model"):
    return json.loads(Path(folder, "summary.json").read_text())


def test_the_lists_the_estimates_and_the_log(cli, table, store):
    folder = "données c=0.3 (v2)"
    shutil.copy("a.csv", f"{folder}.csv")
    reply = cli("fit --label MARK --method noise_aware", [f"{folder}.csv", "--out", folder])
    assert "88 marked and 312 unknown" in reply.out
    assert "left out, identifier: id" in reply.out
    found = summary(folder)
    assert 80 <= found["hidden_positives_at_most"] < 130
    scores, candidates, doubtful = (
        pd.read_csv(f"{folder}/{name}.csv", dtype={"id": str})
        for name in ("scores", "candidates", "doubtful_marks")
    )
    assert scores["id"].tolist() == table["id"].tolist()
    assert scores["pu_prediction"].eq(scores.index < 160).mean() > 0.97
    assert (len(candidates), set(candidates["pu_row"][:70]) <= set(range(81, 161))) == (312, True)
    assert set(doubtful["id"][:8]) == set(table["id"][392:])
    assert "strongest column is <code>x</code>" in Path(folder, "report.html").read_text()
    (run,) = store.backend.search("")
    assert run.data.metrics["data/hidden_positives_at_most"] == found["hidden_positives_at_most"]
    assert ("prior/used" in run.data.metrics, store.runs()) == (False, [])


def test_a_given_prior_is_the_mean_probability(cli, table):
    cli(QUICK, "--prior 0.3")
    assert summary()["prior"] == 0.3
    assert pd.read_csv("model/scores.csv")["pu_probability"].mean() == pytest.approx(0.3)


def test_predict_matches_by_name_and_takes_unseen_categories(cli, table):
    cli(QUICK)
    Path("new.csv").write_text("Colour;other;X\ngreen;=1+1;5,5\nred;b;\nred;c;-1\n")
    assert cli("predict model new.csv --out s.csv").code == 0
    scores = pd.read_csv("s.csv")
    assert (scores["pu_prediction"].tolist(), scores["other"][0]) == ([1, 0, 0], "'=1+1")
    assert "--overwrite" in cli("predict model new.csv --out s.csv").err
    Path("new.csv").write_text("colour,y\nred,1\n")
    assert "lacks the model's columns 'x'" in cli("predict model new.csv --out t.csv").err


def test_pure_noise_gets_no_figures_though_its_rows_are_repeated(cli, table):
    noise = table.assign(x=np.random.default_rng(1).normal(size=400))
    pd.concat([noise] * 3).drop(columns="id").to_csv("a.csv", index=False)
    assert "No signal" in cli(QUICK.replace("two_step", "boosting")).out
    scores = pd.read_csv("model/scores.csv")
    assert roc_auc_score(scores["mark"], scores["pu_probability"]) == pytest.approx(0.5, abs=0.1)
    assert (summary()["prior_at_most"], len(pd.read_csv("model/candidates.csv"))) == (None, 0)


def test_a_giveaway_is_named_and_names_stay_text(cli, table, monkeypatch):
    monkeypatch.setattr(analysis, "MOST_COMPARED", 100)
    name = "=<script>${oc.env:HOME}"
    table[name] = np.where(table["mark"], "@<img src=x>", "")
    table.to_csv("a.csv", index=False)
    assert f"{name!r} alone gives the label away" in cli(QUICK).err
    page = Path("model/report.html").read_text()
    assert ("&lt;script&gt;${oc.env:HOME}" in page, "<script" in page, "<img src=x" in page) == (
        True,
        False,
        False,
    )
    assert pd.read_csv("model/scores.csv")[f"'{name}"][0] == "'@<img src=x>"


@pytest.mark.slow
def test_a_thousand_long_column_names_are_logged(cli, table, store):
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 1000))).add_prefix(
        "a long name " * 9
    )
    wide.assign(mark=np.arange(30) < 10).to_csv("a.csv", index=False)
    assert cli(QUICK).err == ""
    assert store.backend.search("")[0].data.params["columns"].startswith("a long name")


def test_a_model_is_replaced_only_when_asked_and_only_whole(cli, table, monkeypatch):
    cli(QUICK)
    Path("model/notes.txt").write_text("mine")
    assert "--overwrite" in cli(QUICK).err
    assert "holds other files" in cli(QUICK, "--out . --overwrite").err
    with monkeypatch.context() as patch:
        patch.setattr(TableModel, "save", lambda *_: sys.exit(9))
        assert cli(QUICK, "--overwrite --prior 0.3").code == 9
    assert (summary()["prior"] != 0.3, list(Path().rglob(".pu-bench*"))) == (True, [])
    assert cli(QUICK, "--overwrite --prior 0.3").code == 0
    assert (summary()["prior"], Path("model/notes.txt").read_text()) == (0.3, "mine")


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("--ignore color", "did you mean 'colour'"),
        ("--ignore x --ignore colour", "no column to learn from"),
        ("--group colour", "88 marked in 2 groups"),
        ("--prior 15", "between 0 and 1"),
        ("--weight colour", "needs a number"),
        ("--method supervised", "choose from bagging"),
        ("--label colour", "--positive"),
    ],
)
def test_bad_input_leaves_nothing(cli, table, more, words):
    reply = cli(QUICK, more)
    assert (reply.code, reply.err.count("\n"), words in reply.err) == (2, 1, True)
    assert sorted(path.name for path in Path().iterdir()) == ["a.csv", "outputs"]


def test_each_bad_column_has_a_line_of_the_error(cli, table):
    bad = table["x"].astype(str).mask(table.index < 99, "see\nnote")
    table.assign(x=bad, z=bad).to_csv("a.csv", index=False)
    opening, *lines = cli(QUICK, "--kind x=number --kind z=number").err.splitlines()
    assert opening.startswith("error: a.csv has cells that cannot be read")
    assert [line.partition(" is")[0] for line in lines] == ["  * column 'x'", "  * column 'z'"]


def test_a_damaged_newer_or_foreign_model_is_refused(cli, table):
    cli(QUICK)
    manifest = json.loads(Path("model/model.json").read_text())

    def error(content, **changes):
        Path("model/model.zip").write_bytes(content)
        Path("model/model.json").write_text(json.dumps(manifest | changes))
        return cli("predict model a.csv --out s.csv").err

    foreign = container.dumps(shutil.which)
    assert "is damaged" in error(b"half a file")
    assert "has format 5" in error(b"", format=5)
    assert "shutil.which, which no model" in error(foreign, sha256=sha256(foreign).hexdigest())
    assert not Path("s.csv").exists()


@pytest.mark.parametrize(
    ("name", "separator", "label", "positive", "rows", "floor"),
    [
        ("bank.csv", ";", "y", "yes", 4521, 0.87),
        ("sms_spam.tsv", "\t", "label", "spam", 5574, 0.97),
    ],
)
@pytest.mark.slow
def test_real_files(cli, store, outside, name, separator, label, positive, rows, floor):
    header, *lines = (outside / name).read_text(encoding="utf-8").rstrip("\n").split("\n")
    place = header.replace('"', "").split(separator).index(label)
    y = np.array([positive in line.split(separator)[place] for line in lines])
    s = y & (np.random.default_rng(0).random(rows) < 0.5)
    marked = [f"{int(mark)}{separator}{line}" for mark, line in zip(s, lines, strict=True)]
    Path(name).write_text("\n".join([f"mark{separator}{header}", *marked]), encoding="utf-8")
    assert cli(f"fit {name} --label mark --ignore {label} --out model").code == 0
    assert roc_auc_score(y[~s], pd.read_csv("model/scores.csv")["pu_probability"][~s]) >= floor


def test_a_fully_labelled_table_goes_through_the_benchmark(cli, table, store):
    table.assign(mark=np.where(table.index < 160, "in", "out")).to_csv("a.csv", index=False)
    line = "run -m dataset=table dataset.file=a.csv dataset.label=mark noise.rate=0,0.2 method=noise_aware"
    assert "dataset.positive=" in cli(line).err
    assert cli(line, "dataset.positive=in").code == 0
    assert [run.metrics["test/accuracy"] > 0.95 for run in store.runs()] == [True, True]


def test_repeated_identifiers_share_a_fold_and_a_kind_can_be_forced(cli, table):
    noise = table.assign(x=np.random.default_rng(1).normal(size=400)).loc[table.index.repeat(4)]
    noise.assign(visit=np.arange(1600) % 4).to_csv("a.csv", index=False)
    reply = cli(QUICK, "--method forest --kind visit=category")
    assert ("category: colour, visit" in reply.out, "No signal" in reply.out) == (True, True)


def test_predict_warns_of_another_unit(cli, table):
    cli(QUICK)
    table.assign(x=1000 * table["x"]).to_csv("new.csv", index=False)
    assert "'x' is about 1,000 times larger" in cli("predict model new.csv --out s.csv").err
    assert cli("predict model a.csv --out t.csv").err == ""


def test_the_folder_that_is_there_takes_the_files_and_the_fit_is_logged(
    cli, table, store, monkeypatch
):
    Path("empty/lost+found").mkdir(parents=True)  # as a fresh mount point has
    inode = Path("empty").stat().st_ino
    monkeypatch.chdir("empty")
    reply = cli(QUICK.replace("a.csv", "../a.csv"), "--out . --tracking-uri", [str(store)])
    assert (reply.code, reply.err, Path("../empty").stat().st_ino) == (0, "", inode)
    assert store.backend.search("")[0].data.metrics["validation/pu_auc"] == summary(".")["pu_auc"]


@pytest.mark.parametrize("out", ["a.csv/model", "new/" + "long" * 100])
def test_a_place_that_cannot_be_written_is_refused_before_training(cli, table, out):
    reply = cli(QUICK, "--out", out)
    assert (reply.code, reply.out, "cannot write in" in reply.err) == (2, "", True)
    assert not Path("new").exists()


def kinds_of_warning():
    return [warning["kind"] for warning in summary()["warnings"]]


def test_marks_come_from_a_list_several_values_or_counts(cli, table):
    cli(QUICK)
    expected, marks = summary(), table.pop("mark")
    Path("ids.txt").write_text("\n".join(table["id"][marks]))
    grades = np.where(marks, np.where(table.index % 2, "sure", "likely"), "-")
    for more, flags in (
        ({}, ["--positives", "ids.txt"]),
        ({"mark": grades}, ["--label", "mark", "--positive", "sure", "--positive", "likely"]),
        ({"mark": marks * (1 + table.index % 3)}, ["--label", "mark", "--positive", ">0"]),
    ):
        table.assign(**more).to_csv("a.csv", index=False)
        assert cli(QUICK.replace("--label mark", "--overwrite"), flags).err == ""
        assert summary() == expected
    assert "--positive '>0'" in cli(QUICK, "--overwrite").err


def test_a_warning_is_printed_shown_and_listed_until_its_advice_is_taken(cli, table, store):
    label = np.select([table["mark"], table.index % 4 == 3], ["yes", "no"], "")
    table.assign(mark=label, x=table["x"].mask(table.index % 10 == 0, -1e30)).to_csv("a.csv")
    printed, page = cli(QUICK).err, html.unescape(Path("model/report.html").read_text())
    assert '"white-space: nowrap">--negative</span>' in page
    page = re.sub("</?span[^>]*>", "", page)
    assert {"possible_negatives", "missing_code"} <= set(kinds_of_warning())
    for warning in summary()["warnings"]:
        assert warning["text"] in printed
        assert page.index(warning["text"]) < page.index("<h2>")
    assert "missing_code" in store.backend.search("")[0].data.tags["warnings"]
    assert cli(QUICK, "--overwrite --negative no --missing -1e30").err == ""
    assert "no" not in set(pd.read_csv("model/candidates.csv")["mark"])
    assert cli("predict model a.csv --out s.csv").err == ""


def test_a_workbook_with_no_header_keeps_every_row(cli, table):
    table.to_excel("a.xlsx", header=False, index=False)
    assert cli("fit a.xlsx --no-header --label 4 --out model --method two_step").code == 0
    assert (summary()["rows"], summary()["labelled"]) == (400, 88)


def test_a_restarting_index_is_neither_a_feature_nor_a_group(cli, table):
    parts = [part.reset_index(drop=True) for _, part in table.groupby("mark")]
    pd.concat(parts).to_csv("a.csv")
    reply = cli(QUICK)
    assert ("identifier: column 1, id" in reply.out, "one fold" in reply.out) == (True, False)
    assert 0.4 < summary()["prior_at_most"] < 0.55


@pytest.mark.parametrize(("jitter", "flags"), [(0, ""), (0.01, "--block x --block z")])
def test_copies_and_sites_that_were_marked_at_random_show_no_signal(cli, store, jitter, flags):
    rng, sites = np.random.default_rng(0), np.arange(1500) % 150
    points = rng.normal(size=(150, 2))[sites] + rng.normal(0, jitter, (1500, 2))
    frame = pd.DataFrame(points, columns=["x", "z"]).assign(mark=sites < 40)
    frame.to_csv("a.csv", index=False)
    if jitter:
        assert "--group" in cli(QUICK, "--method forest").err
        assert (kinds_of_warning(), summary()["prior_at_most"]) == (["clustered_marks"], None)
    assert "No signal" in cli(QUICK, "--method forest --overwrite", flags).out


def test_a_large_table_is_learnt_from_in_part_and_scored_whole(cli, table, monkeypatch):
    monkeypatch.setattr(analysis, "MOST_COMPARED", 100)
    monkeypatch.setattr(analysis, "MOST_TRAINED", 200)
    cli(QUICK, "--method noise_aware")
    assert len(load("model").estimator.held_out_logits_) < 220
    assert pd.read_csv("model/scores.csv")["pu_prediction"].eq(table.index < 160).mean() > 0.97


def test_errors_name_flags(cli, table):
    assert "contradicts --prior 0.01" in cli(QUICK, "--prior 0.01").err
    table.assign(day=["01/02/2024", "03/04/2024"] * 200).to_csv("a.csv")
    assert "give --date-order dmy or" in cli(QUICK, "--overwrite").err
