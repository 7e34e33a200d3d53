import numpy as np
import pytest

from pu_bench.data.splitting import preprocess, split_rows
from pu_bench.seeds import stream

Y = np.arange(500) % 5 < 2  # 200 positives and 300 negatives


def test_the_split_is_stratified_and_disjoint():
    train, test = split_rows(Y, 0.3, stream(0, "split"))
    assert sorted([*train, *test]) == list(range(500))
    assert (len(test), Y[test].sum()) == (150, 60)


def test_preprocessing_learns_from_the_training_part_alone():
    train, test = np.array([[0.0], [2], [2], [np.nan], [4]]), np.array([[np.nan], [1000]])
    assert preprocess(train, test, "standardize")[1][:, 0] == pytest.approx([0, 998 / 1.6**0.5])
    pixels = preprocess(np.uint8([[0], [102]]), np.uint8([[0], [255]]), "center_pixels")[1]
    assert pixels[:, 0] == pytest.approx([-0.2, 0.8])
