import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import pu_bench
from pu_bench.data import real_marks
from pu_bench.data.datasets import BUNDLE
from pu_bench.errors import InputError

BUILT = ("kidney", "kepler", "defects", "spam_rules")


@pytest.fixture
def load(tmp_path, monkeypatch):
    """A data set from the test's own files, in place of the pinned ones."""

    def from_texts(name, files):
        for file, text in files.items():
            (tmp_path / file).write_text(text, encoding="latin-1")
        monkeypatch.setattr(real_marks, "_sources", lambda *_: [tmp_path / file for file in files])
        return getattr(real_marks, name)(root="")

    return from_texts


def test_a_sweep_can_train_on_the_marks_as_they_are(cli, store):
    cli("run dataset=diabetes noise=observed labeling.frequency=1 method=boosting workers=0")
    (run,) = pu_bench.load_runs().to_dict("records")
    assert run["data/labelled"] == pytest.approx(0.7 * 804, abs=20)
    assert run["noise/wrong"] == pytest.approx(67 / 804, abs=0.02)
    assert run["test/roc_auc"] > 0.8


def test_the_filtration_rate_is_that_of_ckd_epi_2021():
    creatinine, age, is_female = pd.DataFrame(
        [[0.9, 0, 0], [0.7, 0, 1], [1.8, 60, 0], [0.35, 0, 1]]
    ).T.iloc
    expected = [142, 143.7, 42.6, 169.8]
    assert list(real_marks.filtration_rate(creatinine, age, is_female)) == pytest.approx(
        expected, abs=0.1
    )


def test_kepler_has_the_old_measures_and_marks_and_the_later_verdicts(load):
    measures = ",".join(f"koi_{name}" for name in real_marks.KEPLER_MEASURES.split())
    rows = ["1,a,CONFIRMED", "1,b,CANDIDATE", "1,c,CANDIDATE", "2,d,CANDIDATE", "3,gone,CANDIDATE"]
    then = f"# A remark\nkepid,kepoi_name,koi_disposition,{measures}\n"
    then += "".join(f"{row}{f',{n}' * 11}\n" for n, row in enumerate(rows))
    now = "kepoi_name,koi_disposition,koi_period\n"
    now += "d,CONFIRMED,9\nc,CANDIDATE,9\nb,FALSE POSITIVE,9\na,CONFIRMED,9"
    data = load("kepler", {"then.csv": then, "now.csv": now})
    assert data.X[["koi_period", "signals_on_star"]].to_numpy().tolist() == [[0, 3], [1, 3], [3, 1]]
    assert (data.observed.tolist(), data.y.tolist()) == ([1, 0, 0], [1, 0, 1])


def test_no_count_of_defects_is_a_feature(load):
    header = "File,CountLine,HeuBug,HeuBugCount,RealBug,RealBugCount\n"
    data = load(
        "defects", {"a.csv": header + "a,5,TRUE,1,FALSE,0", "b.csv": header + "b,7,FALSE,0,TRUE,2"}
    )
    assert data.X.to_dict("list") == {"CountLine": [5, 7]}
    assert (data.observed.tolist(), data.y.tolist()) == ([1, 0], [0, 1])


def test_only_the_patterns_for_spam_mark_a_message(load):
    rules = "ham\tthanks\tThanks!\nspam\t( |^)free( |$)\tIt is free\n"
    messages = "v1,v2\nspam,FREE prize\nham,thanks\nham,are you free\nspam,carefree £5"
    data = load("spam_rules", {"rule.txt": rules, "train.csv": messages})
    assert (data.observed.tolist(), data.y.tolist()) == ([1, 0, 1, 0], [1, 0, 0, 1])


@pytest.mark.parametrize("name", BUILT)
def test_a_source_that_is_missing_or_altered_is_refused(name, tmp_path):
    listed = pd.read_csv(BUNDLE / "marks/sources.csv").query("dataset == @name")
    assert listed["url"].str.contains("/[0-9a-f]{40}/").all()
    with pytest.raises(InputError, match=r"is missing; set dataset\.download=true"):
        getattr(real_marks, name)(root=str(tmp_path), download=False)
    (tmp_path / name).mkdir()
    (tmp_path / name / listed["name"].iloc[0]).write_text("other")
    with pytest.raises(InputError, match="wrong checksum"):
        getattr(real_marks, name)(root=str(tmp_path), download=False)


@pytest.mark.parametrize("name", BUILT)
def test_the_pinned_sources_give_the_reference_rows(name):
    root, outside = (os.environ.get(f"PU_BENCH_{key}") for key in ("SOURCES", "TEST_DATA"))
    if not (root and outside):
        pytest.skip("PU_BENCH_SOURCES and PU_BENCH_TEST_DATA should name the sources and the rows")
    data = getattr(real_marks, name)(root=root, download=False)
    rows = pd.read_csv(Path(outside, "marks", f"{name}.csv.gz"))
    assert np.array_equal(data.observed, rows.pop("marked"))
    # One adult's ratio is exactly 30, and the reference took it for 29.999...
    assert np.sum(data.y != rows.pop("truth")).item() == (name == "kidney")
    if name == "spam_rules":  # the reference masks long numbers and addresses
        pairs = [pair for pair in zip(data.X, rows["text"], strict=True) if "@" not in pair[0]]
        assert all(re.sub(r"\d", "0", ours) == re.sub(r"\d", "0", theirs) for ours, theirs in pairs)
    else:
        pd.testing.assert_frame_equal(data.X, rows, check_dtype=False, check_categorical=False)
