"""Tables as people have them, through the same steps as `fit`."""

import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

from pu_bench import fit_table
from pu_bench.columns.cells import read_dates, read_numbers
from pu_bench.columns.files import read
from pu_bench.columns.kinds import kind_of
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.errors import InputError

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


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("₹28473.50", 28473.5),
        ("R$ 12", 12),
        ("110.44-", -110.44),
        ("–3", -3),
        ("1\u2009200", 1200),
        ("9,54,205", 954_205),
        ("$-", 0),
        ("7:37:14", 27_434),
        ("1 days 00:50:00", 89_400),
    ],
)
def test_amounts_and_times_are_numbers(cell, number):
    assert read_numbers(pa.array([cell]), ".")[0].tolist() == [number]


def test_kinds_that_look_like_others(rng):
    def kind(cells, name="a"):
        return kind_of(pd.Series(cells, name=name).astype(str), Notation())

    codes = rng.integers(100, 130, (ROWS, 3)).astype(str)
    assert kind([",".join(row) for row in codes]) == "text"
    assert kind([",".join("E" + row[: 1 + n % 3]) for n, row in enumerate(codes)]) == "text"
    assert kind([f"{n:,}" for n in rng.integers(10**8, 10**9, ROWS)]) == "number"
    assert kind([f"{n:+}" for n in rng.integers(-(10**9), 10**9, ROWS)]) == "number"
    assert kind(rng.normal(40_000, 900, ROWS).astype(int), "run_time") == "number"


@pytest.mark.parametrize("unit", [" km", "°C"])
def test_amounts_with_a_unit_are_not_dropped_in_silence(rng, unit):
    found = fit(x=rng.normal(Y), far=[f"{n}{unit}" for n in rng.integers(10**4, 10**5, ROWS)])
    assert [w["kind"] for w in found.summary["warnings"]] == ["words_among_numbers"]


def test_a_short_year_is_not_far_in_the_future():
    dates, _ = read_dates(pa.array(["07/24/75", "24-Jul-40", "07/24/30", "07/24/2075"]), "mdy")
    assert dates.dt.year.tolist() == [1975, 1940, 2030, 2075]


@pytest.mark.parametrize("stretch", [lambda x: 10 ** (3 * x), lambda x: 10 ** (-5 * (x + 5))])
def test_numbers_that_span_many_powers_of_ten_rank_as_their_logarithms_do(rng, stretch):
    x = rng.normal(2.5 * Y)
    assert auc(fit(x=stretch(x))) == pytest.approx(auc(fit(x=x)), abs=0.005)


@pytest.mark.parametrize(
    "ending",
    ["Total,{sum},0", ",{sum},", "Total (800 rows),,\nSource: ours,,", "Gesamtergebnis,1,"],
)
def test_a_row_of_totals_is_refused(rng, tmp_path, ending):
    frame = pd.DataFrame({"town": rng.choice(["a", "b"], ROWS), "x": rng.random(ROWS), "known": S})
    text = frame.to_csv(index=False) + ending.format(sum=round(frame["x"].sum(), 2))
    (path := tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match="row of totals"):
        fit_table(read(path, ReadOptions()), "known", log=False, progress=False)


def test_a_title_may_hold_the_labels_name(tmp_path):
    (path := tmp_path / "a.csv").write_text("Label:,known,,\na,b,c,known\n1,2,3,1\n")
    assert list(read(path, ReadOptions(), ["known"])) == ["a", "b", "c", "known"]


def test_long_ids_keep_their_digits_in_any_dtype(rng, tmp_path):
    frame = pd.DataFrame({"id": 2**53 + 1 + np.arange(ROWS), "x": rng.normal(3 * Y)})
    frame.to_parquet(tmp_path / "a.parquet")
    assert read(tmp_path / "a.parquet", ReadOptions())["id"][0] == 2**53 + 1

    frame["id"] = pd.Series(10.0**10 + 7 * np.arange(ROWS)).where(frame.index != 9)
    frame["flag"], frame["raw"] = pd.arrays.SparseArray(1.0 * (frame["x"] > 1)), b"\xff"
    listed, quick = frame["id"][S].astype(int).tolist(), {"log": False, "progress": False}
    found = fit_table(frame, positives=listed, key="id", method="weighted_logistic", **quick)
    found.save(tmp_path / "model")
    assert found.summary["labelled"] == S.sum()
    assert '\n"10000000007",' in (tmp_path / "model/scores.csv").read_text()
