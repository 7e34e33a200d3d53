import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.options import Notation
from pu_bench.errors import InputError
from pu_bench.tables.marking import MarkSource, mark_table


def read(labels, positive=None, missing=(), **arguments):
    frame = pd.DataFrame({"size": np.arange(len(labels)) / 3, "seen": labels})
    source = MarkSource(
        "seen", [positive] if isinstance(positive, str) else positive or [], **arguments
    )
    return mark_table(frame, source, Notation(missing=missing), [], {})


@pytest.mark.parametrize(
    ("labels", "positive", "marked"),
    [
        (["1", "0", "TRUE", "no", " Yes"], None, [0, 2, 4]),
        (["1", "NA", "1.0", ""], None, [0, 2]),
        (["1", "-1", "+1"], None, [0, 2]),
        (["sure", "open", "Likely ", ""], ["likely", "sure"], [0, 2]),
        (["2", "2.0", "2,0", "20", "3.00"], ["2.0", "3"], [0, 1, 2, 4]),
        (["0", "1", "12", "0.5", "1,200"], ">0", [1, 2, 3, 4]),
        (["0", "1", "2", "-999"], ">0", [1, 2]),
        (["0", "1", "2", "999"], [">0", "999"], [1, 2, 3]),
        (["0", "12", "60", "99"], ">0", [1, 2, 3]),
        (["0", "1", "2", "3"], ">= 2", [2, 3]),
        ([">30", "<30", "45", "never"], ">30", [0]),
        (["1", "2", "2", "1"], "1", [0, 3]),
        (["9007199254740993", "9007199254740992"], "9007199254740993", [0]),
    ],
)
def test_marks_as_people_write_them_raise_no_caution(labels, positive, marked):
    found = read(labels, positive)
    assert np.flatnonzero(found.labelled).tolist() == marked
    assert not found.negative.any()
    assert found.cautions == []


@pytest.mark.parametrize(
    ("labels", "positive", "negative", "rows"),
    [
        (["yes", "No", "", "no"], None, ["no"], [1, 3]),
        (["1", "-1", "0", "-1.0"], None, ["-1"], [1, 3]),
        (["1", "cleared", "0"], None, ["cleared"], [1]),
        (["ill", "", "untested"], "ill", [""], [1]),
        ([True, False, None], None, ["0"], [1]),
        ([3, 0, None], ">0", ["0"], [1]),
    ],
)
def test_known_negatives(labels, positive, negative, rows):
    found = read(labels, positive, negative=negative)
    assert np.flatnonzero(found.labelled).tolist() == [0]
    assert np.flatnonzero(found.negative).tolist() == rows
    assert found.cautions == []


@pytest.mark.parametrize(
    ("labels", "positive", "kind", "words"),
    [
        (["yes", "no", "no", ""], None, "possible_negatives", ["The 2 rows", "negative='no'"]),
        ([1, 0, None], None, "possible_negatives", ["negative='0'"]),
        (["1", "0", "-1"], None, "possible_negatives", ["negative='-1'"]),
        (["yes", "no", "pending"], "yes", "possible_negatives", ["'pending'"]),
        ([0, 1, 2, 5, 5], "1", "higher_counts", ["3 rows", "positive='>0'"]),
        ([0, 1, 2, 999] * 3, ">0", "missing_code", ["999 in 3 rows", "missing='999'"]),
        (["", "1", "99"] * 3, ">0", "missing_code", ["taken as marks"]),
        (["", "3", "X"], ">0", "words_among_counts", ["positive='X'"]),
        (["sure", "likely", ""], ["sure", "likly"], "unused_label_value", ["'likly'"]),
    ],
)
def test_a_label_that_may_be_misread_gets_a_caution(labels, positive, kind, words):
    (caution,) = read(labels, positive).cautions
    assert caution.kind == kind
    assert all(word in caution.text for word in words)


def test_a_missing_code_is_unknown_and_not_a_count():
    found = read(["2", "999", "999.0", "0", ""], ">0", ("999",), negative=["0"])
    assert found.labelled.tolist() == [True, False, False, False, False]
    assert found.negative.tolist() == [False, False, False, True, False]
    assert read(["1", "-99"], missing=("-99",)).labelled.tolist() == [True, False]


@pytest.mark.parametrize(
    ("labels", "arguments", "words"),
    [
        ([0, 1, 4], {}, "positive='>0'"),
        (["1", "2", "unknown"], {}, "with positive=, and .* with negative=$"),
        (["a", "b"], {"positive": "c"}, "none of the 2 rows"),
        ([0, 1, 4], {"positive": ">0", "negative": ["1"]}, "'1' would be both"),
        ([0, 1], {"negative": ["0"]}, "none is left to rank"),
        ([0, 1], {"key": "size"}, "key= goes with positives="),
        ([0, 1], {"scenario": "both"}, "scenario='both' should be"),
        ([0, 1], {"positives": pd.DataFrame([1])}, "not both"),
    ],
)
def test_what_cannot_be_meant_is_refused(labels, arguments, words):
    with pytest.raises(InputError, match=words):
        read(labels, **arguments)


AMOUNTS = np.random.default_rng(0).gamma(3, 3, 300)


def of_amounts(missing=(), forced=(), **columns):
    frame = pd.DataFrame({"size": AMOUNTS, "seen": AMOUNTS > 9, **columns})
    table = mark_table(frame, MarkSource("seen"), Notation(missing=missing), [], dict(forced))
    return [caution for caution in table.cautions if caution.kind == "words_among_numbers"]


@pytest.mark.parametrize(
    ("write", "words"),
    [
        (
            lambda x: "trace" if x < 5 else f"{x:.1f}",
            f"{sum(AMOUNTS < 5)} of its cells are not ('trace')",
        ),
        (lambda x: "trace" if x < 10 else f"{x:.1f}".replace(".", ","), "read as a category"),
        (lambda x: f"{x:.1f}" + " U" * int(x < 5), " U', "),
        (lambda x: f"{x:.5f}" + " U" * int(x < 5), "left out as an identifier"),
        (lambda x: f"{10 * x:.0f} mm", "300 of its cells"),
    ],
)
def test_amounts_that_some_cells_keep_from_being_numbers(write, words):
    lead = [write(x) for x in AMOUNTS]
    (caution,) = of_amounts(lead=lead)
    assert words in caution.text
    assert of_amounts(forced=[("lead", "category")], lead=lead) == []


def test_names_with_digits_are_not_amounts():
    columns = {
        "seat": [f"{n % 30}{'ABCDEF'[n % 7 % 6]}" for n in range(300)],
        "zip": [f"{90_000 + n % 50}" if n % 4 else "abroad" for n in range(300)],
        "rooms": ["1", "2", "3", "4", "5 or more"] * 60,
        "street": [f"{n % 90} High Street" for n in range(300)],
        "lead": ["trace" if x < 5 else f"{x:.1f}" for x in AMOUNTS],
    }
    assert of_amounts(("trace",), **columns) == []


def test_several_unknown_values_are_listed():
    notes = read(["won", "open", "", "Lost", "open"], "won").notes
    assert notes == ["4 rows are unknown, where 'seen' is 'open', empty, 'Lost'"]
    assert read(["1", "0", "0.0"]).notes == []
