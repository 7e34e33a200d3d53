import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.options import Notation
from pu_bench.columns.schema import Schema
from pu_bench.tables import suspects

RNG = np.random.default_rng(2)
NORMAL, AGES, INCOMES = RNG.normal(size=300), RNG.integers(18, 90, 300), RNG.lognormal(10, 1, 300)


def cautions(missing=(), is_fit=True, **columns):
    frame = pd.DataFrame(columns)
    schema = Schema.infer(frame, Notation(missing=missing), {})
    values, _ = schema.parse(frame)
    return suspects.of_values(frame, values) + (
        suspects.of_kinds(frame, schema, values) if is_fit else []
    )


@pytest.mark.parametrize(
    ("others", "code", "count"),
    [
        (NORMAL, -9999, 1),
        (NORMAL, -999.9, 900),
        (NORMAL * 12, -99, 20),
        (NORMAL, -3.4e38, 20),
        (INCOMES, -9999, 20),
        (AGES, 999, 20),
        (AGES, -1, 20),
        (AGES + 11, 255, 20),
        (AGES % 5, 99, 20),
    ],
)
def test_a_code_that_stands_apart_is_named_until_it_is_declared(others, code, count):
    cells = np.r_[others, [code] * count]
    (found,) = cautions(a=cells, b=cells[::-1], sound=np.resize(NORMAL, len(cells)))
    assert found.kind == "missing_code"
    assert f"{code} fills {2 * count:,} of the cells of 'a', 'b', and" in found.text
    assert f"missing='{code}'" in found.text
    assert cautions((str(code),), a=cells) == []


@pytest.mark.parametrize(
    "cells",
    [
        [-1, 0, 1] * 50,
        [-1, 1] * 50,
        [9, 19, 49, 99] * 50,
        [*range(-1, 100)] * 4,
        [*RNG.integers(1000, size=300), 999, 999, 999],
        [*np.clip(NORMAL, -1, 1)],
        ["A+", "A-", "A", "C", "C#", "1.5 l", "15 l", "type a", "type b"] * 30,
        ["male"] * 99 + ["female", "Austria"] + ["Australia"] * 99,
        [f"unit{n % 200}" for n in range(2000)],
    ],
)
def test_a_sound_column_gets_no_warning(cells):
    assert cautions(a=cells) == []


@pytest.mark.parametrize("twin", ["south.", "sóuth", "so uth", "sotuh", "soth"])
def test_a_near_twin(twin):
    (found,) = cautions(region=["north", "south"] * 50 + [twin])
    assert found.kind == "near_twin"
    assert f"{twin!r} (1) beside 'south' (50) in 'region'" in found.text


def test_nd_may_mean_no_data():
    cells = ["ND", *map(str, AGES)]
    assert [found.kind for found in cautions(lead=cells)] == ["not_detected"]
    assert cautions(("ND",), lead=cells) == []


def test_levels_too_rare_to_learn_from():
    (found,) = cautions(soil=[f"unit{n % 300}" for n in range(600)])
    assert found.kind == "pooled_levels"
    assert "'soil' has 300 different values. The rarest 251, in 84% of the rows" in found.text
    assert cautions(is_fit=False, soil=[f"unit{n % 300}" for n in range(600)]) == []


def test_numbers_that_look_like_a_spreadsheets_dates():
    (found,) = cautions(visit=45_000 + AGES, wage=AGES * 700, band=40_000 + AGES * 100)
    assert (found.kind, "in 'visit', such as 450" in found.text) == ("date_serials", True)


def test_among_pixels_255_is_a_value():
    assert cautions(edge=[*AGES, 255, 255, 255], middle=np.arange(303) * 7 % 256) == []
