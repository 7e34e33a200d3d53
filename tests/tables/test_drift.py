import numpy as np
import pandas as pd
import pytest

from pu_bench.saved import container
from pu_bench.tables.drift import drift, profiles_of


def sample(rows, seed, prior=0.25):
    rng = np.random.default_rng(seed)
    y = rng.random(rows) < prior
    return pd.DataFrame(
        {
            "heat": rng.normal(15 + 6 * y, 2),
            "rain": rng.lognormal(6 + y, 0.4),
            "spend": rng.lognormal(0, 2, rows),
            "wild": rng.standard_cauchy(rows),
            "age": np.where(rng.random(rows) < 0.1, np.nan, rng.integers(18, 80, rows)),
            "shop": pd.Categorical(rng.choice(["harbour", "market", "station"], rows)),
            "town": pd.Categorical(rng.zipf(1.2, rows).astype(str)),
            "day": pd.to_datetime(rng.integers(200, size=rows), unit="D", utc=True),
            "note": ["private " * n for n in rng.integers(4, 12, rows) * (1 + 2 * y)],
        }
    )


@pytest.fixture(scope="module")
def profile():
    return container.loads(container.dumps(profiles_of(sample(1500, 0))))


@pytest.mark.parametrize("fitted", [12, 200, 1500])
@pytest.mark.parametrize("rows", [0, 1, 3, 40, 25_000])
def test_rows_from_the_same_source_get_no_warning(fitted, rows):
    profile = profiles_of(sample(fitted, 1))
    assert drift(profile, sample(fitted, 1)) == []
    assert drift(profile, sample(rows, 2)) == []


@pytest.mark.parametrize("prior", [0, 1])
def test_a_file_of_one_class_gets_no_warning(profile, prior):
    assert drift(profile, sample(3000, 1, prior)) == []


def test_many_columns_do_not_add_up_to_a_warning():
    fitted, new = np.random.default_rng(0).standard_t(2, (2, 100, 2000))
    profile = profiles_of(pd.DataFrame(fitted))
    assert drift(profile, pd.DataFrame(new)) == []
    [caution] = drift(profile, pd.DataFrame(new + 1e6))
    assert "and 1,992 more" in caution.text


@pytest.mark.parametrize(
    ("name", "change", "words"),
    [
        ("rain", lambda c: c / 10, "'rain' is about 10 times smaller"),
        ("spend", lambda c: c * 10, "'spend' is about 10 times larger"),
        ("heat", lambda c: c * 1.8 + 32, "in 400 of 400 rows"),
        ("heat", lambda c: c.clip(12, 20) + 40 * (c.index < 30), "in 30 of 400 rows"),
        ("shop", lambda c: c.cat.rename_categories(["h", "m", "s"]), "new value in 400 of 400"),
        ("note", lambda c: c.str[:7], "shorter texts in 400 of 400"),
        ("note", lambda c: c * 30, "longer texts"),
        ("day", lambda c: c + pd.Timedelta(days=4000), "(1970-01-01 to 1970-07-19)"),
    ],
)
def test_a_shifted_column_is_named_alone(profile, name, change, words):
    new = sample(400, 1)
    [caution] = drift(profile, new.assign(**{name: change(new[name])}))
    assert caution.kind == "shifted"
    assert words in caution.text
    assert [column for column in new if repr(column) in caution.text] == [name]


def test_dates_may_run_on(profile):
    new = sample(400, 1)
    assert drift(profile, new.assign(day=new["day"] + pd.Timedelta(days=300))) == []


def test_one_warning_lists_the_emptied_columns(profile):
    new = sample(60, 1)
    new = new.assign(age=np.nan, note="", shop=pd.Categorical([""] * 60), day=new["day"][:10])
    [caution] = drift(profile, new)
    assert caution.kind == "emptied"
    assert [name for name in new if repr(name) in caution.text] == ["age", "shop", "day", "note"]
    assert "'day' is empty in 50 of 60 rows, up from 0%" in caution.text


def test_a_column_that_was_empty_when_fitted_is_not_judged():
    fitted = sample(100, 0)
    profile = profiles_of(fitted.assign(age=np.nan, note="", day=fitted["day"][:0]))
    assert drift(profile, sample(100, 1)) == []


def test_it_keeps_no_text(profile):
    assert not any(word in repr(profile) for word in ("private", "harbour"))


def test_swapped_columns_are_named_though_both_stay_in_range():
    rng = np.random.default_rng(0)
    fitted, new = (pd.DataFrame(rng.beta([2, 4, 3], [4, 2, 3], (n, 3))) for n in (2000, 200))
    [caution] = drift(profiles_of(fitted), new.rename(columns={0: 1, 1: 0}))
    assert ": 0 seems to be swapped with 1" in caution.text
    assert "; 1 seems to be swapped with 0" in caution.text
    assert "; 2 " not in caution.text


def test_a_quarter_of_the_rows_just_out_of_range_is_too_many(profile):
    new = sample(400, 1)
    low = profile["heat"].ends[0] - np.linspace(0.1, 0.5, 400)
    [caution] = drift(profile, new.assign(heat=new["heat"].mask(new.index < 100, low)))
    assert "'heat' is outside the fitted range" in caution.text


@pytest.mark.parametrize(
    ("name", "value", "rows"), [("heat", 16, 400), ("rain", 500.5, 240), ("wild", 0, 400)]
)
def test_a_number_that_is_stuck_within_its_range(profile, name, value, rows):
    new = sample(400, 1)
    [caution] = drift(profile, new.assign(**{name: new[name].mask(new.index < rows, value)}))
    assert f": {name!r} is stuck at {value} in {rows} of 400 rows." in caution.text


@pytest.mark.parametrize("name", ["month", "debt", "change", "cover", "fee"])
def test_a_file_may_hold_just_the_rows_with_one_common_value(name):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(4, 2000))
    fitted = pd.DataFrame(
        {
            "month": rng.integers(1, 13, 2000).astype(float),
            "debt": noise[0].clip(0),
            "change": noise[1] * (rng.random(2000) < 0.3),
            "cover": (90 + 10 * noise[2]).clip(0, 100),
            "fee": np.where(rng.random(2000) < 0.85, 9.5, 10 + noise[3]),
        }
    )
    assert drift(profiles_of(fitted), fitted[fitted[name] == fitted[name].mode()[0]]) == []
