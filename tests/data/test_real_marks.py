import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata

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


@pytest.mark.parametrize("name", [*BUILT, "species"])
def test_a_source_that_is_missing_or_altered_is_refused(name, tmp_path):
    listed = pd.read_csv(BUNDLE / "marks/sources.csv").query("dataset == @name")
    assert listed["url"].str.contains("/[0-9a-f]{40}/").all()
    with pytest.raises(InputError, match=r"is missing; set dataset\.download=true"):
        getattr(real_marks, name)(root=str(tmp_path), download=False)
    (tmp_path / name).mkdir()
    (tmp_path / name / listed["name"].iloc[0]).write_text("other")
    with pytest.raises(InputError, match="wrong checksum"):
        getattr(real_marks, name)(root=str(tmp_path), download=False)


@pytest.fixture
def folders():
    root, outside = (os.environ.get(f"PU_BENCH_{key}") for key in ("SOURCES", "TEST_DATA"))
    if not (root and outside):
        pytest.skip("PU_BENCH_SOURCES and PU_BENCH_TEST_DATA should name the sources and the rows")
    return root, outside


@pytest.mark.parametrize("name", BUILT)
def test_the_pinned_sources_give_the_reference_rows(name, folders):
    root, outside = folders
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


def test_the_pinned_sources_give_the_reference_rows_of_every_species(folders):
    root, outside = folders
    seen, background, survey = (
        pd.read_csv(Path(outside, "marks", f"species_{part}.csv.gz"))
        for part in ("seen", "background", "survey")
    )
    for tree, (name, own) in enumerate(seen.groupby("spid"), 1):
        data = real_marks.species(root=root, tree=tree, download=False)
        for rows, expected in (
            (data.s, own),
            (~data.s & ~data.test, background),
            (data.test, survey),
        ):
            np.testing.assert_allclose(data.X[rows], expected[background.columns])
        assert np.array_equal(data.y[data.test], survey[name])


@pytest.fixture
def swiss_trees(tmp_path, monkeypatch):
    """R files in which the first species grows where the first measure is high."""
    rng, columns = np.random.default_rng(0), real_marks.SITE_MEASURES.split()
    records, background, survey = (
        pd.DataFrame(rng.normal(size=(rows, 13)), columns=columns) for rows in (200, 300, 100)
    )
    records["spid"] = np.where(records["bcc"] > 0.5, "swi01", "swi02")
    survey["siteid"] = [f"site{n}" for n in range(100)]
    found = survey[["siteid"]].assign(swi01=1.0 * (survey["bcc"] > 0.5))[::-1]
    files = [tmp_path / f"{n}.rds" for n in range(4)]
    for file, frame in zip(files, (records, background, survey, found), strict=True):
        rdata.write_rds(
            file,
            frame.reset_index(drop=True).astype(dict.fromkeys(frame.select_dtypes("str"), object)),
        )
    monkeypatch.setattr(real_marks, "_sources", lambda *_: files)


@pytest.mark.usefixtures("swiss_trees")
@pytest.mark.parametrize("asked", ["", "noise=observed labeling.frequency=1"])
def test_a_species_is_learnt_under_case_control_and_scored_by_ranking_alone(cli, store, asked):
    line = f"run dataset=species method=elkan_noto workers=0 metrics=[brier,precision_at_k] {asked}"
    assert cli(line).code == 0
    assert cli("export trees.zip").code == cli("import trees.zip output_dir=other").code == 0
    (run,) = pu_bench.load_runs("other").dropna(axis=1).to_dict("records")
    assert (run["labeling.scenario"], run["test/roc_auc"] > 0.95) == ("case_control", True)
    assert run["data/rows"] - run["data/labelled"] == 400
    assert {key for key in run if key.startswith(("test/", "noise/", "prior/true"))} == {
        f"test/{name}" for name in ("roc_auc", "pr_auc", "precision_at_k", "positive_share")
    }


@pytest.mark.usefixtures("swiss_trees")
@pytest.mark.parametrize(
    "asked",
    [
        "method=supervised",
        "prior=known",
        "noise.rate=0.2",
        "noise=matched",
        "labeling=hard",
        "labeling.frequency=0.1",
        "split.prior=0.1",
        "rank_by=f1",
    ],
)
def test_what_needs_a_species_true_classes_is_refused_before_training(cli, asked):
    result = cli(f"run dataset=species {asked}")
    assert result.code != 0
    assert "dataset=species has no true classes for its training rows" in result.err


@pytest.mark.usefixtures("swiss_trees")
def test_an_imported_run_on_downloaded_data_is_reused(cli, store):
    line = "run dataset=species method=elkan_noto workers=0"
    assert cli(line).code == cli("export trees.zip").code == 0
    assert cli("import trees.zip output_dir=other").code == 0
    assert "1 reused, 0 to train" in cli(f"{line} output_dir=other").out
