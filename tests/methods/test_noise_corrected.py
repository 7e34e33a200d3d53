import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from pu_bench import NoiseCorrected, estimate_noise, make_estimator, make_scorer, rows_to_check
from pu_bench.errors import InputError, NoSignalWarning


@pytest.fixture
def noisy():
    """π = 0.4, and a fifth of the labels are wrong."""
    rng = np.random.default_rng(0)
    y = np.arange(1000) < 400
    return rng.normal(size=(1000, 2)) + 3 * y[:, None], rng.random(1000) < np.where(y, 0.6, 0.1), y


@pytest.mark.parametrize(
    "estimator",
    [
        LinearSVC(),
        HistGradientBoostingClassifier(max_depth=2),
        [LinearSVC(), KNeighborsClassifier(30)],
    ],
)
def test_any_classifier_gives_the_rates_and_the_class(noisy, estimator):
    X, s, y = noisy
    model = NoiseCorrected(estimator, random_state=0).fit(X, s)
    assert (model.prior_, model.noise_rate_) == pytest.approx((0.4, np.mean(~y[s])), abs=0.05)
    assert model.estimate_.prior_range_if_pure[0] < 0.4 < model.estimate_.prior_range_if_pure[1]
    assert model.score(X, y) > 0.95
    wrong = model.wrong_label_probability_
    assert np.isnan(wrong[~s]).all()
    assert wrong[s & ~y].mean() > 0.7 > 0.1 > wrong[s & y].mean()


def test_a_pipeline_gets_the_table_or_the_texts_as_they_are(noisy):
    X, s, y = noisy
    texts = ["yes please" if positive else "no thanks" for positive in y]
    frame = pd.DataFrame(
        {"text": texts, "x": X[:, 0], "unused": np.nan}, index=np.arange(1000)[::-1]
    )
    columns = make_column_transformer((TfidfVectorizer(), "text"), ("passthrough", ["x"]))
    checked = np.full(1000, np.nan)
    checked[rows_to_check(s, 100)] = y[rows_to_check(s, 100)]
    for first, rows in ((columns, frame), (TfidfVectorizer(), texts)):
        model = NoiseCorrected(make_pipeline(first, LogisticRegression()), random_state=0)
        assert model.fit(rows, s).score(rows, y) == 1
        assert model.fit(rows, s, checked=checked).score(rows, y) == 1


def test_a_search_reaches_the_inner_estimator(noisy):
    X, s, _ = noisy
    model = NoiseCorrected(KNeighborsClassifier(), cv=KFold(3, shuffle=True, random_state=0))
    grid = {"estimator__n_neighbors": [1, 40]}
    search = GridSearchCV(
        model, grid, scoring=make_scorer("pu_auc"), cv=KFold(2, shuffle=True, random_state=0)
    )
    assert search.fit(X, s).best_params_ == {"estimator__n_neighbors": 40}


def test_groups_keep_a_label_from_leaking():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 4)
    X, s = (
        rng.normal(size=(150, 5))[groups] + rng.normal(0, 0.01, (600, 5)),
        (rng.random(150) < 0.3)[groups],
    )
    model = NoiseCorrected(KNeighborsClassifier(3), random_state=0)
    leaked = model.fit(X, s).model_.gain
    assert model.fit(X, s, groups=groups).model_.gain < leaked / 10


@pytest.mark.parametrize("name", ["noise_aware", "noise_stack", "noise_corrected"])
def test_copies_of_rows_are_no_evidence(name):
    rng = np.random.default_rng(0)
    X, s = np.tile(rng.normal(size=(300, 5)), (3, 1)), np.tile(rng.random(300) < 0.3, 3)
    with pytest.warns(NoSignalWarning):
        model = make_estimator(name, random_state=0).fit(X, s)
    assert len(model.wrong_label_probability_) == 900


def test_copies_change_no_estimate(noisy):
    X, s, _ = noisy
    assert estimate_noise(np.tile(X, (2, 1)), np.tile(s, 2)) == estimate_noise(X, s)


@pytest.mark.parametrize("name", ["noise_aware", "noise_stack", "noise_corrected"])
def test_checked_rows_count_the_errors_that_look_like_positives(noisy, name):
    X, _, looks_positive = noisy
    y, s = (
        looks_positive & (np.arange(1000) % 10 >= 3),
        looks_positive & (np.arange(1000) % 20 < 10),
    )
    checked = np.full(1000, np.nan)
    checked[rows_to_check(s, 200)] = y[rows_to_check(s, 200)]
    model = make_estimator(name, random_state=0)
    assert model.fit(X, s).noise_rate_ < 0.1
    low, high = model.fit(X, s, checked=checked).noise_rate_interval_
    assert 0.1 < low < np.nanmean(1 - checked[s]) < high


@pytest.mark.parametrize(
    ("settings", "more", "words"),
    [
        ({"estimator": LinearSVC}, {}, "classifier object"),
        ({"estimator": []}, {}, "classifier object"),
        ({"cv": 1}, {}, "at least 2"),
        ({"cv": ShuffleSplit(3)}, {}, "exactly once"),
        ({}, {"groups": [1, 2]}, "groups has shape"),
    ],
)
def test_bad_settings_are_named(noisy, settings, more, words):
    with pytest.raises(InputError, match=words):
        NoiseCorrected(**settings).fit(*noisy[:2], **more)


@pytest.mark.parametrize(
    ("cv", "groups"), [(KFold(5, shuffle=True, random_state=0), None), (5, np.arange(800) // 7)]
)
def test_copies_leak_no_label_through_own_folds(cv, groups):
    rng = np.random.default_rng(0)
    X, s = np.tile(rng.normal(size=(400, 3)), (2, 1)), np.tile(rng.random(400) < 0.3, 2)
    model = NoiseCorrected(KNeighborsClassifier(3), cv=cv, random_state=0)
    with pytest.warns(NoSignalWarning):
        model.fit(X, s, groups=groups)
    assert not model.estimate_.estimable


@pytest.mark.parametrize(
    ("cv", "groups", "cause"),
    [
        ("five", None, "cv=five"),
        ([(np.arange(1000), np.arange(1000))], None, "not train on the rows"),
        (5, [None] + [f"patient {row // 4}" for row in range(999)], "missing values"),
    ],
)
def test_unusable_own_folds_are_named(noisy, cv, groups, cause):
    X, s, _ = noisy
    with pytest.raises(InputError, match=cause):
        NoiseCorrected(LogisticRegression(), cv=cv).fit(X, s, groups=groups)


def test_checked_rows_refuse_reordered_columns(noisy):
    X, s, y = noisy
    frame, checked = pd.DataFrame(X, columns=["a", "b"]), np.where(np.arange(1000) % 10, np.nan, y)
    by_name = make_column_transformer(("passthrough", ["a", "b"]))
    model = NoiseCorrected(make_pipeline(by_name, LogisticRegression()), random_state=0)
    model.fit(frame, s, checked=checked)
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["b", "a"]])
