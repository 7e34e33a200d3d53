"""Values as instruments and programs write them."""

import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.cells import holds_code, stripped
from pu_bench.columns.kinds import kind_of
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import Schema
from pu_bench.errors import InputError

PLAIN, NAN = Notation(), float("nan")
AMOUNTS = [f"{n / 8 + 2:.4f}" for n in range(40)]


def kind(cells, name="a", missing=()):
    return kind_of(pd.Series(cells, name=name), Notation(missing=missing))


def read(cells, given=None, usual=PLAIN, missing=()):
    frame, schema = (
        pd.DataFrame({"a": cells}),
        Schema({"a": given or kind(cells, "a", missing)}, usual),
    )
    return schema.for_table(frame, Notation(missing=missing)).parse(frame)[0]["a"]


def test_a_code_in_any_spelling():
    cells = pd.Series(["-9999", " -9999.0", "−9,999.00", "Not Asked", "9999", "-9.999", "-9999.5"])
    assert holds_code(stripped(cells), ["-9999", "not asked"], ".").tolist() == [1] * 4 + [0] * 3
    assert holds_code(stripped(pd.Series([-9999.0, 1, NAN])), ["-9999"], None).tolist() == [1, 0, 0]


@pytest.mark.parametrize(
    "cells", [["-9999.000", "1.5", "-9,999"], [-9999, 1.5, -9999], ["-9999", "1,5", "-9999,0"]]
)
def test_a_code_is_an_empty_cell_in_a_fit_and_in_what_follows(cells):
    for found in (
        read(cells, missing=("-9999",)),
        read(cells, usual=Notation(missing=("-9999",))),
    ):
        np.testing.assert_array_equal(found, [NAN, 1.5, NAN])


def test_a_code_in_other_kinds_of_column():
    assert read(["lost"] * 40 + AMOUNTS, missing=("LOST",)).isna().sum() == 40
    assert read(["a", "-99", ""], missing=("-99",)).tolist() == ["a", "", ""]
    assert read(["2024-01-13", "-99"], missing=("-99",)).dt.day.fillna(0).tolist() == [13, 0]


@pytest.mark.parametrize("missing", [(), ("-9999",)])
def test_a_code_among_notes_is_not_a_number(missing):
    notes = [f"seen near gate {n}" for n in range(12)]
    assert kind(["-9999"] * 300 + notes, "a", missing) == "text"
    assert kind(["-9999"] * 300 + AMOUNTS + ["lost"], "a", missing) == "number"


@pytest.mark.parametrize("count", [1, 60])
@pytest.mark.parametrize(
    ("cell", "number"),
    [("<2", 1.98), ("≤ 2.0", 1.98), ("<=2e-1", 0.198), (">500", 505), ("<-3", -3.03)]
    + [(word, 0) for word in ("ND", "n.d.", "BDL", "< LOD", "<LOQ", "not detected")],
)
def test_a_detection_limit_lies_just_past_the_numbers(cell, number, count):
    found = read([cell] * count + AMOUNTS)
    assert found.tolist() == pytest.approx([number] * count + list(map(float, AMOUNTS)))


def test_limits_with_commas_or_below_zero_and_bands():
    assert read(["<0,5", "1", "2"]).tolist() == [0.495, 1, 2]
    assert read(["BDL", "-2.5", "1"]).tolist() == [-2.5, -2.5, 1]
    for bands in (["<50", ">=50"], ["<5", "5-10", ">10"], ["ND", "SD", "NY"]):
        assert kind(bands * 9, "a") == "category"


def test_excels_counts_of_days():
    days = pd.to_datetime(["2024-01-13 00:00", "2023-03-15 12:00"], utc=True).tolist()
    assert read(["2024-01-13", "45000.5"]).tolist() == days
    assert read(["45304", "45000,5"], "date").tolist() == days
    assert read([45304, 45000.5], "date").tolist() == days
    assert read(["20240113"], "date").tolist() == days[:1]
    assert read(["45304", "45000"]).tolist() == [45304, 45000]
    assert [kind(["45304", "45000"], name) for name in ("start_date", "rank")] == ["date", "number"]
    assert kind(["3", "45000"], "date") == "number"
    with pytest.raises(InputError, match=r"not a date .* \('2024'"):
        read(["45304", "2024", "2024"], "date")


def test_a_few_strays_are_empty_and_named():
    frame = pd.DataFrame(
        {
            "page": [*AMOUNTS, "2-3", "S40", "S40"],
            "day": ["soon", *["2024-01-13"] * 42],
            "ratio": [np.inf, *np.arange(42) / 7],
        }
    )
    values, (caution,) = Schema.infer(frame, PLAIN, {}).parse(frame)
    assert values.isna().sum().tolist() == [3, 1, 1]
    assert "in 3 of its rows, from data row 41 on ('S40', '2-3')" in caution.text
    assert all(f"({cell!r})" in caution.text for cell in ("soon", "inf"))


def test_one_error_lists_every_column_with_many_strays():
    frame = pd.DataFrame({f"x{n}": [*["lost"] * n, *AMOUNTS[n:]] for n in range(25)})
    with pytest.raises(InputError) as caught:
        Schema(dict.fromkeys(frame, "number"), PLAIN).parse(frame)
    assert [name for name in frame if repr(name) in str(caught.value)] == list(frame)[5:]
