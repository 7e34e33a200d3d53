import numpy as np
import pandas as pd
import pytest

from pu_bench.tables.checks.clusters import clustered_marks


@pytest.mark.parametrize(("visits", "jitter", "gap"), [(8, 0.01, 0), (3, 0.01, 2.5), (8, 0.08, 0)])
def test_near_copies_warn_until_they_share_a_fold(draw, weigh, rng, visits, jitter, gap):
    sites, _, s = draw(rows=1600 // visits, gap=gap)
    site = rng.permutation(np.repeat(np.arange(len(s)), visits))
    values = sites.iloc[site] + rng.normal(0, jitter, (len(site), 3))
    [caution] = clustered_marks(weigh(values, s[site]))
    assert all(words in caution.text for words in ("near copies", "group=", "block="))
    assert not clustered_marks(weigh(values, s[site], groups=site))


def test_near_copies_that_were_marked_one_by_one_are_no_fault(draw, weigh, rng):
    sites, y, _ = draw(rows=200)
    site = np.repeat(np.arange(200), 8)
    values = sites.iloc[site] + rng.normal(0, 0.01, (1600, 3))
    assert not clustered_marks(weigh(values, y[site] & (rng.random(1600) < 0.5)))


def test_texts_that_differ_by_a_word_are_near_copies(weigh, rng):
    letter = np.repeat(np.arange(80), 6)
    words = np.column_stack([rng.integers(500, size=(80, 25))[letter], rng.integers(9, size=480)])
    values = pd.DataFrame({"body": [" ".join(f"w{n}" for n in row) for row in words]})
    assert clustered_marks(weigh(values, letter < 20))


def test_a_column_that_names_the_site_in_effect_is_named(draw, weigh, rng):
    values, site = draw(gap=0)[0], np.arange(1500) // 10
    values["height"] = rng.normal(size=150)[site]
    [caution] = clustered_marks(weigh(values, site < 30))
    assert "'height'" in caution.text


def test_patches_on_a_map_warn_but_a_slope_does_not(draw, weigh, rng):
    values, (east, north), seen = draw(gap=0)[0], rng.random((2, 1500)), rng.random(1500) < 0.7
    values = values.assign(Longitude=east, Latitude=north)
    square = (10 * east).astype(int) * 10 + (10 * north).astype(int)
    s = (rng.random(100) < 0.2)[square] & seen
    [caution] = clustered_marks(weigh(values, s))
    assert "in place, by 'Longitude', 'Latitude'" in caution.text
    assert not clustered_marks(weigh(values, s, groups=square))
    assert not clustered_marks(weigh(values, (east > 0.7) & seen))


def test_patches_that_cross_the_edges_of_blocks_do_not_warn_again(draw, weigh, rng):
    east, north = rng.random((2, 1500))
    values = draw(gap=0)[0].assign(lon=east, lat=north)
    s = (np.abs(east % 0.4 - 0.2) < 0.07) & (np.abs(north % 0.4 - 0.2) < 0.07)
    assert clustered_marks(weigh(values, s))
    blocks = (5 * east).astype(int) * 5 + (5 * north).astype(int)
    assert not clustered_marks(weigh(values, s, groups=blocks))


def test_bursts_in_time_warn_but_weekends_and_trends_do_not(draw, weigh, rng):
    day, seen = rng.integers(700, size=1500), rng.random(1500) < 0.7
    values = draw(gap=0)[0].assign(day=pd.to_datetime(day, unit="D", utc=True))
    s = (rng.random(100) < 0.2)[day // 7] & seen
    [caution] = clustered_marks(weigh(values, s))
    assert "in time, by 'day'" in caution.text
    assert not clustered_marks(weigh(values, s, groups=day // 7))
    assert not clustered_marks(weigh(values, (day % 7 < 2) & seen))
    assert not clustered_marks(weigh(values, (day > 500) & seen))


def test_a_file_sorted_by_its_label_has_no_clumps(draw, weigh):
    values, _, s = draw()
    order = np.argsort(s)
    assert not clustered_marks(weigh(values.round().iloc[order], s[order]))
