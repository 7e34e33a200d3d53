import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.frames import tidy
from pu_bench.columns.options import Notation, ReadOptions
from pu_bench.errors import InputError
from pu_bench.tables.grouping import repeating_identifier
from pu_bench.tables.marking import MarkSource, mark_table
from pu_bench.tables.positives import read_positives

ROWS = [41, 3, 17, 58, 20, 9]


def wells(seed=0, rows=60):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "well": [f"W{seed}-{n:03}" for n in range(rows)],
            "depth": rng.normal(50, 9, rows),
            "flow": rng.normal(5, 1, rows),
            "rock": rng.choice(["chalk", "clay"], rows),
        }
    )


def read(main, second, key=None, **arguments):
    second = second if hasattr(second, "iloc") else pd.DataFrame(second)
    source = MarkSource(
        positives=tidy(second),
        key=key,
        **arguments,
    )
    return mark_table(tidy(main), source, Notation(), [], {})


def marked(found):
    return np.flatnonzero(found.labelled).tolist()


def lines(*top):
    return lambda part, path: path.write_text("\n".join([*top, *part["well"]]))


SAVED = {
    "bare.txt": lines(),
    "headed.txt": lines("Well"),
    "renamed.txt": lines("polluted wells"),
    "spaced.txt": lambda part, path: path.write_text("\n\n".join(" " + part["well"].str.lower())),
    "whole.csv": lambda part, path: part.to_csv(path, index=False),
    "semicolons.csv": lambda part, path: part.to_csv(path, sep=";", decimal=",", index=False),
    "renumbered.csv": lambda part, path: part.reset_index(drop=True).to_csv(path),
    "other_names.csv": lambda part, path: part[["well", "flow"]].to_csv(
        path, header=["site", "litres"], index=False
    ),
    "no_header.csv": lambda part, path: part.to_csv(path, header=False, index=False),
    "bare.xlsx": lambda part, path: part["well"].to_excel(path, header=False, index=False),
    "whole.xlsx": lambda part, path: part.to_excel(path, sheet_name="Found", index=False),
    "ids.parquet": lambda part, path: part[["well"]].to_parquet(path, index=False),
}


@pytest.mark.parametrize("key", [None, "well"])
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_the_positives_gives_the_same_marks(tmp_path, name, key):
    main = wells()
    SAVED[name](main.iloc[ROWS], tmp_path / name)
    options = ReadOptions(separator=",", sheet="All", header_row=3)  # true of the main file alone
    found = read(main, read_positives(tmp_path / name, main, options), key)
    assert marked(found) == sorted(ROWS)
    assert "6 of the 6 positives matched a row of 'well'" in found.notes
    assert (found.cautions, found.label) == ([], None)
    assert list(found.values) == ["depth", "flow", "rock"]


@pytest.mark.parametrize(
    "names",
    [["Roe, Ann", "Poe, Al"], ["Roe, Ann", "Cher"], ["ash", "depth", "elm"], ["depth", "elm"]],
)
def test_a_list_loses_no_id_that_holds_a_comma_or_names_a_column(tmp_path, names):
    main = wells()
    main.loc[: len(names) - 1, "well"] = names
    (tmp_path / "ids.txt").write_text("\n".join(names))
    second = read_positives(tmp_path / "ids.txt", main, ReadOptions())
    assert marked(read(main, second, "well")) == list(range(len(names)))


def test_ids_match_loosely_only_where_one_fits():
    ids = ["007", "012", "0012", "AB 1", "x", "X", "30", "1.10", "5"]
    found = read(wells(rows=9).assign(well=ids), ["7", "12", "ab1", "X", "30.0", "1.1"], "well")
    assert marked(found) == [0, 3, 5, 6]
    (caution,) = found.cautions
    assert caution.kind == "unmatched_positives"
    assert "2 of the 6" in caution.text
    assert "'12', '1.1'" in caution.text


def test_a_repeated_key_marks_all_its_rows_and_groups_them():
    found = read(wells().assign(well=np.arange(60) // 3), [1, 19], "well")
    assert marked(found) == [3, 4, 5, 57, 58, 59]
    assert "well" not in found.values
    assert repeating_identifier(found) == "well"


def test_some_of_a_customers_rows_mark_those_rows_alone():
    main = wells().drop(columns="well").assign(customer_id=np.arange(60) * 2 // 3)
    assert marked(read(main, main.iloc[ROWS])) == sorted(ROWS)


def test_whole_rows_match_despite_rounding_and_row_numbers_of_their_own():
    main = wells().drop(columns="well")
    second = main.iloc[ROWS].round(13).reset_index(drop=True).reset_index()
    found = read(main.reset_index(), second)
    assert marked(found) == sorted(ROWS)
    assert found.notes == ["6 of the 6 positives matched a whole row"]


def test_a_list_of_numbers_finds_its_column_beside_a_row_counter():
    main = wells().assign(well=np.arange(60) * 7).reset_index()
    found = read(main, main["well"][ROWS].tolist())
    assert marked(found) == sorted(ROWS)
    assert "well" not in found.values


@pytest.mark.parametrize(
    ("main", "second", "words"),
    [
        (wells().assign(a=range(60), b=range(59, -1, -1)), ROWS, "'a', 'b'; say which.*key="),
        (wells().assign(flow=np.arange(60) % 2), {"rock": ["clay"], "flow": [1]}, "clear.*key="),
        (wells(), ["V1", "V2"], "none of the 2 positives.*'V1'.*key=$"),
        (wells(), wells(1, 8), "none of the 8.*scenario='case_control'"),
        (wells(), wells(), "all of the 60 rows"),
    ],
)
def test_positives_that_cannot_be_placed_are_refused(main, second, words):
    with pytest.raises(InputError, match=words):
        read(main, second)


def test_a_separate_sample_is_appended_without_columns_that_give_it_away():
    main = wells().assign(cost=np.arange(60) / 7, salt=np.arange(60) / 9, source=0)
    second = wells(1, 8).rename(columns={"flow": "Flow"}).assign(by="Ann", salt=None, source=1)
    found = read(main, second, scenario="case_control")
    assert marked(found) == list(range(60, 68))
    assert list(found.values) == ["depth", "flow", "rock"]
    assert found.values["flow"].tolist() == [*main["flow"], *second["Flow"]]
    assert "'cost', 'salt', 'by'" in found.notes[-1]
    assert (found.scenario, len(found.frame)) == ("case_control", 68)


def test_a_list_of_ids_is_never_appended():
    main = wells()
    found = read(main, main[["well"]].iloc[ROWS], scenario="case_control")
    assert (marked(found), len(found.values)) == (sorted(ROWS), 60)


@pytest.mark.parametrize("scenario", ["single_set", "case_control"])
@pytest.mark.parametrize(
    "answers", [("Yes", "No"), ("detected", "negative"), (1, 0), (True, False), ("Y", "N")]
)
def test_a_second_table_that_says_no_of_some_rows(answers, scenario):
    second = wells().iloc[ROWS].assign(result=np.repeat(answers, [4, 2]))
    (caution,) = read(wells(), second, "well", scenario=scenario).cautions
    assert caution.kind == "listed_negatives"
    assert f"'result' is '{answers[1]}' in 2 of its 6 rows" in caution.text


def test_other_columns_of_a_second_table_deny_nothing():
    main = wells().assign(capped=["yes", "no"] * 30)
    notes = {"sex": ["F", "M"] * 3, "visits": [0, 1, 2] * 2, "result": "yes", "fee": 0}
    assert read(main, main.iloc[ROWS].assign(**notes), "well").cautions == []
