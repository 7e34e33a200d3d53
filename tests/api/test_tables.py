"""`fit_table`, as a notebook calls it."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from pu_bench import fit_table
from pu_bench.errors import InputError, NoSignalWarning

CUSTOMERS = Path(__file__).parents[2] / "examples" / "customers.csv"
QUIET = {"log": False, "progress": False}


class Mine(LogisticRegression):
    pass


@pytest.fixture
def frame():
    return pd.read_csv(CUSTOMERS)[:400]


def test_it_gives_the_commands_result_folder_and_log(cli, store, frame, capsys):
    frame.to_csv("a.csv", index=False)
    assert cli("fit a.csv --label is_client --method weighted_logistic --out theirs").code == 0
    found = fit_table(frame, label="is_client", method="weighted_logistic")
    assert "Trying weighted_logistic" in capsys.readouterr().out
    assert found.summary == json.loads(Path("theirs/summary.json").read_text())
    found.save("ours")
    assert {p.name for p in Path("ours").iterdir()} == {p.name for p in Path("theirs").iterdir()}
    for name in ("scores", "candidates", "doubtful_marks"):
        # The last column, of reasons, shows a cell such as 9.50 as it was typed.
        ours, theirs = (
            pd.read_csv(f"{folder}/{name}.csv").iloc[:, :11] for folder in ("ours", "theirs")
        )
        pd.testing.assert_frame_equal(ours, theirs)
        pd.testing.assert_frame_equal(
            getattr(found, name).reset_index(drop=True).replace("", np.nan)[list(theirs)],
            theirs,
            check_dtype=False,
        )
    assert cli("predict ours a.csv --out s.csv").code == 0
    pd.testing.assert_frame_equal(found.predict(frame), pd.read_csv("s.csv"))
    first, second = store.backend.search("")
    assert first.data.metrics == second.data.metrics
    with pytest.raises(InputError, match="add overwrite=True"):
        found.save("ours")


def test_any_index_names_and_dtypes_give_the_same_and_are_kept(cli, frame, capsys):
    plain = fit_table(frame, "is_client", ignore="customer_id", method="boosting", **QUIET)
    odd = frame.convert_dtypes().astype({"region": "category", "first_seen": "datetime64[s]"})
    odd = odd.set_axis(range(7), axis=1).set_axis(["a", "b"] * 200)
    before = odd.copy()
    found = fit_table(odd, 6, ignore=0, method="boosting", **QUIET)
    pd.testing.assert_frame_equal(odd, before)
    assert found.scores.index.equals(odd.index)
    assert found.scores["pu_probability"].tolist() == plain.scores["pu_probability"].tolist()
    assert list(found.predict(found.scores))[-3:-1] == ["pu_prediction (input)", "pu_probability"]
    assert (capsys.readouterr().out.strip(), list(Path().iterdir())) == ("", [])


def test_a_users_classifier_is_copied_seeded_and_saved(cli, frame):
    forest = RandomForestClassifier(10, min_samples_leaf=10)  # it has no decision_function
    first, second = (fit_table(frame, "is_client", method=forest, **QUIET) for _ in range(2))
    assert (first.summary == second.summary, first.summary["signal"]) == (True, True)
    assert (hasattr(forest, "estimators_"), forest.random_state) == (False, None)
    first.save("model")
    assert cli("predict model", [str(CUSTOMERS)], "--out s.csv").code == 0


def test_a_class_that_could_not_be_loaded_is_not_saved(frame, tmp_path):
    found = fit_table(frame, "is_client", method=Mine(), **QUIET)
    with pytest.raises(InputError, match=r"cannot save Mine: .*pickle"):
        found.save(tmp_path / "model")
    assert list(tmp_path.iterdir()) == []


def test_no_signal_is_a_warning(frame):
    frame["is_client"] = np.random.default_rng(1).permutation(400) < 120
    with pytest.warns(NoSignalWarning):
        found = fit_table(frame, "is_client", method=Mine(), **QUIET)
    assert (found.summary["prior_at_most"], len(found.candidates)) == (None, 0)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"label": "region"}, "with positive="),
        ({"prior": 15}, "prior=15 should lie"),
        ({"method": "svm"}, "method='svm': choose"),
        ({"method": Mine}, "classifier object"),
        ({"kind": {"region": "word"}}, "kind= has 'word'"),
        ({"kind": {"region": "number"}}, "fit with ignore= on"),
        ({"decimal": ";"}, "decimal=';' should be"),
        ({"seed": None}, "should be a whole number"),
        ({"frame": "a.csv"}, "DataFrame, not str"),
    ],
)
def test_errors_name_arguments_and_no_flag(frame, arguments, words):
    with pytest.raises(InputError, match=words) as caught:
        fit_table(**{"frame": frame, "label": "is_client"} | arguments | QUIET)
    assert "--" not in str(caught.value)
