import numpy as np
import pandas as pd
import pytest

from pu_bench.columns.features import MOST_TERMS, Featurizer
from pu_bench.columns.options import Notation
from pu_bench.columns.schema import TYPED
from pu_bench.data.splitting import preprocess
from pu_bench.data.tables import table

WORDS, NUMBERS = ["a", "b", None, "a"], [1, 2, None, 1]
DAYS = ["2024-01-13", "2024-02-03", None, "2024-01-13"]


@pytest.mark.parametrize(
    ("columns", "width"),
    [
        (
            [
                pd.Series(WORDS, dtype=d)
                for d in (object, str, "string", "category", "string[pyarrow]")
            ],
            3,
        ),
        (
            [
                pd.Series(NUMBERS, dtype=d)
                for d in (float, "float32", "Int64", "Float64", object, "int64[pyarrow]")
            ],
            2,
        ),
        (
            [
                pd.Series([True, False, None, True], dtype=d)
                for d in (object, "boolean", "category")
            ],
            3,
        ),
        ([pd.Series(DAYS, dtype=d) for d in (str, "datetime64[s]", "datetime64[ns, UTC]")], 6),
        ([pd.to_timedelta(pd.Series(NUMBERS), "D")], 2),
    ],
)
def test_every_dtype_of_the_same_values_gives_the_same_features(columns, width):
    frames = [column.set_axis(list("zzyx")).to_frame(7) for column in columns]
    features = [Featurizer.of(frame).transform(frame) for frame in frames]
    assert features[0].shape == (4, width)
    assert (features[0][0] != features[0][1]).any()
    for frame, found in zip(frames, features, strict=True):
        np.testing.assert_allclose(found, features[0])
        np.testing.assert_allclose(Featurizer.of(frames[0]).transform(frame), features[0])


def test_a_files_kinds_are_not_judged_again_on_a_part_of_it(tmp_path):
    notes = [f"called on day {n}" for n in range(60)]
    pd.DataFrame({"note": notes, "y": [0, 1] * 30}).to_csv(tmp_path / "a.csv", index=False)
    X = table(file=str(tmp_path / "a.csv"), label="y").X
    train, _ = preprocess(X.iloc[[0, 0, 1, 1]], X.iloc[2:], "columns")
    assert train.shape == (4, 5)  # words, where two categories would give two features


def as_typed(**columns):
    frame = pd.DataFrame(columns)
    frame.attrs[TYPED] = Notation()
    return frame


def test_a_tables_numbers_are_scaled_as_an_arrays_are():
    numbers = np.random.default_rng(0).lognormal(size=50)
    gaps = np.where(numbers > 2, np.nan, numbers)
    for column in (numbers, gaps, np.full(50, 0.1), np.full(50, np.nan)):
        featurizer = Featurizer.of(as_typed(a=column))
        expected = preprocess(column[:, None], gaps[:, None], "auto")[1]
        np.testing.assert_allclose(featurizer.transform(as_typed(a=gaps)), expected, atol=1e-6)
        assert len(featurizer.sources) == expected.shape[1]


@pytest.mark.parametrize("fitted", [["0", "1", "2"], ["0.0", "1.0", "2.0"], ["00", "01", "02"]])
def test_a_code_is_one_level_however_it_was_saved(fitted):
    featurizer = Featurizer.of(as_typed(zone=pd.Categorical(fitted)))
    for cells in (fitted, [0, 1, 2], ["0.0", "1.00", "2,0"]):
        np.testing.assert_array_equal(
            featurizer.transform(pd.DataFrame({"zone": cells})), np.eye(3)
        )


def test_hundreds_of_levels_each_get_a_feature():
    frame = pd.DataFrame({"soil": [f"unit{n % 300}" for n in range(1500)] + ["rare", "rarer"]})
    features = Featurizer.of(frame).transform(frame)
    assert len(np.unique(features[:300], axis=0)) == 300
    assert features.shape[1] == 301


def test_text_columns_share_one_allowance_of_words():
    texts = [" ".join(f"w{row}x{n}" for n in range(150)) for row in range(100)]
    assert len(Featurizer.of(as_typed(a=texts)).sources) == 15_000
    assert (
        np.bincount(Featurizer.of(as_typed(a=texts, b=texts)).sources).tolist()
        == [MOST_TERMS // 2] * 2
    )


def test_the_benchmark_takes_codes_and_files_with_no_header(tmp_path):
    (tmp_path / "a.csv").write_text("1.5,1\n-9999,0\n2.5,0\n")
    found = table(file=str(tmp_path / "a.csv"), label=2, missing=[-9999], no_header=True)
    assert (found.X["column 1"].isna().tolist(), found.y.sum()) == ([False, True, False], 1)
    featurizer, rows = Featurizer.of(found.X), pd.DataFrame({"column 1": [-9999, np.nan]})
    np.testing.assert_array_equal(*featurizer.transform(rows))
