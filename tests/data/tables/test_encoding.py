import numpy as np
import pandas as pd
import pytest

from pu_bench.data.splitting import preprocess
from pu_bench.data.tables.dataset import table
from pu_bench.data.tables.encoding import Encoder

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
    features = [Encoder.of(frame).transform(frame) for frame in frames]
    assert features[0].shape == (4, width)
    assert (features[0][0] != features[0][1]).any()
    for frame, found in zip(frames, features, strict=True):
        np.testing.assert_allclose(found, features[0])
        np.testing.assert_allclose(Encoder.of(frames[0]).transform(frame), features[0])


def test_a_files_kinds_are_not_judged_again_on_a_part_of_it(tmp_path):
    notes = [f"called on day {n}" for n in range(60)]
    pd.DataFrame({"note": notes, "y": [0, 1] * 30}).to_csv(tmp_path / "a.csv", index=False)
    X = table(file=str(tmp_path / "a.csv"), label="y").X
    train, _ = preprocess(X.iloc[[0, 0, 1, 1]], X.iloc[2:], "columns")
    assert train.shape == (4, 5)  # words, where two categories would give two features
