"""Tables as people have them, through the same steps as `fit`."""

import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

from pu_bench import fit_table
from pu_bench.columns.files import read
from pu_bench.columns.kinds import kind_of
from pu_bench.columns.options import Notation, ReadOptions

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 800
Y = np.arange(ROWS) % 10 < 3
S = Y & (np.arange(ROWS) // 10 % 2 == 0)


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def fit(method="weighted_logistic", **columns):
    frame = pd.DataFrame(columns).assign(known=S)
    return fit_table(frame, "known", method=method, log=False, progress=False)


def auc(found):
    return roc_auc_score(Y[~S], found.scores["pu_probability"][~S])


@pytest.mark.parametrize(
    "name",
    ["URIC_ACID", "LIPID", "NO", "exhaled_NO", "sample_id", "steps_per_day", "days_since", "index"],
)
@pytest.mark.parametrize("as_text", [False, True])
def test_a_measurement_is_a_number_whatever_its_name(rng, name, as_text):
    for numbers in (rng.normal(5, 1, ROWS).round(3), rng.normal(17_000, 60, ROWS).astype(int)):
        column = pd.Series(numbers, name=name)
        assert kind_of(column.astype(str) if as_text else column, Notation()) == "number"


@pytest.mark.parametrize("name", ["customer_id", "customerID", "Order No", "ID"])
def test_a_name_settles_whole_numbers_that_could_be_either(rng, name):
    ids = rng.choice(rng.integers(10**6, size=300), ROWS)
    assert [kind_of(pd.Series(ids, name=n), Notation()) for n in (name, "a")] == [
        "identifier",
        "number",
    ]


@pytest.mark.parametrize(
    ("write", "kind"),
    [
        (lambda rng: str(uuid.UUID(bytes=rng.bytes(16))), "identifier"),
        (lambda rng: f"order-2024-{rng.integers(10 ** rng.integers(4, 9))}", "identifier"),
        (
            lambda rng: "".join(rng.choice(list("abcdefg"), rng.integers(6, 20))) + "@a.org",
            "identifier",
        ),
        (lambda rng: " ".join("".join(rng.choice(list("abcdefg"), 8)) for _ in "ab"), "identifier"),
        (lambda rng: "".join(rng.choice(list("ACGT"), 30)), "text"),
        (lambda rng: ";".join(f"E{n}" for n in rng.integers(99, size=rng.integers(1, 4))), "text"),
    ],
    ids=["uuid", "order", "email", "name", "gene", "short list"],
)
def test_strings_that_never_repeat_are_learnt_from_if_they_have_parts(rng, write, kind):
    assert kind_of(pd.Series([write(rng) for _ in range(ROWS)], name="a"), Notation()) == kind


@pytest.mark.parametrize("powers", [[15.7, 21, 28.3], [37, 90, 162.9], [300, 305, 308]])
def test_a_few_huge_values_are_named_and_flatten_nothing(rng, powers):
    power = rng.normal(6 + 3 * Y)
    power[[4, 50, 600]] = powers
    found = fit("boosting", size=10**power)
    assert auc(found) > 0.93
    (warning,) = [w["text"] for w in found.summary["warnings"] if w["kind"] == "wild_values"]
    assert [row for row in range(ROWS) if f"in data row {row}," in warning.replace(".", ",")] == [
        5,
        51,
        601,
    ]


@pytest.mark.parametrize("method", ["weighted_logistic", "noise_aware", "nnpu"])
@pytest.mark.parametrize(("code", "spread"), [(-9999, 1), (-999, 150), (9999, 300)])
def test_a_code_is_learnt_from_as_an_empty_cell_is(rng, method, code, spread):
    numbers, is_missing = spread * rng.normal(4 + 2 * Y).clip(0), rng.random(ROWS) < 0.1
    coded, empty = (fit(method, a=np.where(is_missing, cell, numbers)) for cell in (code, np.nan))
    np.testing.assert_allclose(coded.scores["pu_probability"], empty.scores["pu_probability"])
    assert "missing_code" in [warning["kind"] for warning in coded.summary["warnings"]]


def test_lists_of_codes_and_molecules_are_learnt_from(rng):
    lists = [
        "|".join([*(f"J{n}" for n in rng.integers(99, size=4)), *["E10"][: int(y)]]) for y in Y
    ]
    pieces = ["C", "CC", "C(C)", "O", "N", "c1ccccc1"]
    molecules = [
        "".join(rng.permutation([*rng.choice(pieces, 9), "C(=O)N" if y else "C"])) for y in Y
    ]
    assert min(auc(fit(a=lists)), auc(fit(a=molecules))) > 0.97


def test_a_duration_means_the_same_in_any_unit_and_other_types_do_no_harm(rng, tmp_path):
    seconds = rng.normal(100 + 45 * Y, 15).astype(int)
    for unit, factor in {"s": 1, "ms": 1000}.items():
        keys = pa.array([rng.bytes(16) for _ in Y], pa.uuid())
        columns = {
            "key": keys,
            "call": pa.array(seconds * factor, pa.duration(unit)),
            "band": pd.cut(Y * 1, 2),
        }
        table = pa.table(
            columns | {"band": pa.array(pd.arrays.IntervalArray(columns["band"].tolist()))}
        )
        pq.write_table(table, tmp_path / "a.parquet")
        frame = read(tmp_path / "a.parquet", ReadOptions())
        values = fit(**frame, other=rng.random(ROWS)).table.values
        assert (list(values), values["call"].tolist()) == (
            ["call", "band", "other"],
            seconds.tolist(),
        )


@pytest.mark.parametrize("with_difference", [False, True])
def test_pairs_that_are_listed_both_ways_show_no_signal(rng, with_difference):
    left, right, shared = rng.normal(size=(3, ROWS, 4)).round(3)
    middle = [left - right, right - left] if with_difference else [shared, shared]
    frame = pd.DataFrame(
        np.block([[left, right, middle[0], shared], [right, left, middle[1], shared]])
    )
    found = fit_table(
        frame.assign(known=np.tile(S, 2)), "known", method="forest", log=False, progress=False
    )
    assert (found.summary["signal"], abs(found.summary["pu_auc"] - 0.5) < 0.06) == (False, True)
