import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.options import Notation
from pu_bench.errors import InputError
from pu_bench.tables.grouping import assign_folds, row_groups
from pu_bench.tables.marking import MarkSource, mark_table

ROWS = 500


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def groups_of(columns, group=None, blocks=(), ignore=(), missing=()):
    frame = pd.DataFrame({"x": np.arange(ROWS) / 3, "mark": np.arange(ROWS) % 4 == 0} | columns)
    left_out = [*ignore, *filter(None, [group])]
    table = mark_table(frame, MarkSource("mark"), Notation(missing=missing), left_out, {})
    return row_groups(table, group, blocks, 0)


def test_every_fold_has_both_kinds_of_row_whatever_the_groups(rng):
    for _ in range(200):
        groups = rng.permutation(np.repeat(np.arange(25), 8))
        mixed = rng.choice(25, 5, replace=False)
        s = ~np.isin(groups, mixed) | (rng.random(200) < 0.5)
        s[[np.argmax(groups == group) for group in mixed]] = False
        for marks in (s, ~s):
            folds = assign_folds(marks, groups, rng)
            assert set(folds[marks]) == set(folds[~marks]) == set(range(5))
            assert len(set(zip(groups, folds, strict=True))) == 25


@pytest.mark.parametrize("distinct", [25, 125, 250])
def test_copies_that_share_their_mark_share_a_group(distinct):
    kinds = np.arange(ROWS) % distinct
    assert (groups_of({"x": kinds / 3, "mark": kinds % 4 == 0}) == kinds).all()


@pytest.mark.parametrize("chance", [0.3, 0.8])
def test_equal_rows_that_were_marked_one_by_one_are_not_copies(rng, chance):
    kinds = rng.integers(24, size=ROWS)
    marks = (kinds < 8) & (rng.random(ROWS) < chance)
    assert len(set(groups_of({"x": kinds / 3, "mark": marks}))) == ROWS


def test_a_code_for_no_group_is_named_and_then_obeyed():
    farms = np.where(np.arange(ROWS) % 4 == 0, np.arange(ROWS) // 20, -77)
    with pytest.raises(
        InputError, match=r"375 of the 500 rows have '-77' in 'farm'.*missing='-77'"
    ):
        groups_of({"farm": farms}, "farm")
    assert len(set(groups_of({"farm": farms}, "farm", missing=("-77",)))) == 25 + 375
    emptied = pd.Series(farms).where(farms >= 0)
    assert len(set(groups_of({"farm": emptied}, "farm"))) == 25 + 375


@pytest.mark.parametrize("ignore", [[], ["day"]])
def test_blocks_of_time_are_contiguous(rng, ignore):
    days = rng.permutation(pd.date_range("2020-01-01", periods=ROWS).strftime("%Y-%m-%d"))
    blocks = groups_of({"day": days}, blocks=["day"], ignore=ignore)
    assert np.bincount(blocks).tolist() == [20] * 25
    assert np.count_nonzero(np.diff(blocks[np.argsort(days)])) == 24


def test_blocks_of_place_hold_neighbours_and_whole_groups(rng):
    sites = np.arange(ROWS) // 5
    places = rng.random((100, 2))[sites] + rng.normal(0, 0.02, (ROWS, 2))
    columns = {"lat": places[:, 0], "lon": places[:, 1], "site": sites}
    blocks = groups_of(columns, "site", ["lat", "lon"])
    assert len(set(blocks)) == 25
    assert len(set(zip(sites, blocks, strict=True))) == 100
    assert pd.DataFrame(places).groupby(blocks).std().max(axis=None) < 0.12  # 0.29 over all


def test_a_row_with_no_place_is_a_group_of_its_own():
    depth = np.where(np.arange(ROWS) < 10, np.nan, np.arange(ROWS) / 2)
    assert len(set(groups_of({"depth": depth}, blocks=["depth"]))) == 25 + 10


@pytest.mark.parametrize(
    ("column", "group", "words"),
    [
        (["north", "south"] * 250, None, "read as category.*group='where'"),
        (np.arange(ROWS) // 200, None, "marked in 3 groups.*block="),
        (np.arange(ROWS) / 2, "shop", "far apart in 'where'"),
    ],
)
def test_blocks_that_cannot_be_made_are_refused(column, group, words):
    with pytest.raises(InputError, match=words):
        groups_of({"where": column, "shop": np.arange(ROWS) % 21}, group, ["where"])
