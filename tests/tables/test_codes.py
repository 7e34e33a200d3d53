import pandas as pd
import pytest

from pu_bench.columns.options import Notation
from pu_bench.tables.marking import MarkSource, mark_table


def read(*missing):
    frame = pd.DataFrame(
        {
            "temp": ["99", "99.0", "4.5", "", "-1.0E+30", "7.5"],
            "cover": [99, 98, 100, 40, 50, 60],
            "soil": ["clay", "unknown", "sand", "clay", "sand", "clay"],
            "seen": [1, 0, 0, 1, 0, 0],
        }
    )
    return mark_table(frame, MarkSource("seen"), Notation(missing=missing), [], {})


def test_each_code_is_counted_in_each_column():
    found = read("99", "-1e30", "Unknown")
    assert found.notes == [
        "Cells emptied by missing='99': 2 in 'temp', 1 in 'cover'",
        "Cells emptied by missing='-1e30': 1 in 'temp'",
        "Cells emptied by missing='Unknown': 1 in 'soil'",
    ]
    assert found.cautions == []


@pytest.mark.parametrize(("code", "advice"), [("-99", "Check how"), ("temp=99", "every column")])
def test_a_code_that_matches_nothing(code, advice):
    (caution,) = read("99", "-1e30", code).cautions
    assert caution.kind == "unused_missing_code"
    assert (f"No cell holds {code!r}, " in caution.text, advice in caution.text) == (True, True)
