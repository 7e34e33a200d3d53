import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pu_bench import Dataset
from pu_bench.data.splitting import preprocess
from pu_bench.errors import InputError

X, Y = [[1, 0], [0, 1], [1, 1]], [True, False, True]
FORMATS = [
    sparse.coo_matrix(X).asformat(name)
    for name in ("coo", "csr", "csc", "lil", "dok", "dia", "bsr")
]


@pytest.mark.parametrize(
    "labels",
    [
        Y,
        (1, 0, 1),
        [1.0, -1.0, 1.0],
        [[1], [0], [1]],
        pd.Series([1, 0, 1], index=[7, 3, 5]),
        pd.Series(Y, dtype="boolean"),
        pd.Series([1, 0, 1], dtype="category"),
        pd.Series(Y, dtype=object),
        pd.DataFrame({"y": Y}),
    ],
)
def test_every_coding_of_the_labels_gives_the_same_mask(labels):
    data = Dataset(X, labels, labels)
    assert (data.y.dtype, data.s.dtype, data.y.tolist(), data.s.tolist()) == (bool, bool, Y, Y)


@pytest.mark.parametrize(
    "features", [X, np.array(X, bool), np.array(X, object), sparse.coo_array(X), *FORMATS]
)
def test_every_container_of_numbers_can_be_split_and_scaled(features):
    rows = Dataset(features, Y).X[np.array([0, 1])]
    scaled, _ = preprocess(rows, rows, "standardize")
    assert (scaled[0, 0] - scaled[1, 0], sparse.issparse(scaled)) == (2, sparse.issparse(features))


@pytest.mark.parametrize("container", [list, tuple, pd.Series, np.array])
def test_texts_become_a_vector(container):
    texts = ["red wine", "tea", "white wine"]
    assert Dataset(container(texts), Y).X[[2, 0]].tolist() == ["white wine", "red wine"]


@pytest.mark.parametrize("features", [np.array(X, np.uint8), sparse.csr_matrix(X), pd.DataFrame(X)])
def test_what_is_usable_is_left_untouched(features):
    y = np.array(Y)
    data = Dataset(features, y)
    assert (data.X is features, data.y is y) == (True, True)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((X, [0, 1, 2]), "y holds 0, 1, 2"),
        ((X, [-1, 0, 1]), "y holds -1, 0, 1"),
        ((X, [1, 2, 2]), "y == 2"),
        ((X, ["no", "yes", "no"]), "y == 'yes'"),
        ((X, [1, np.nan, 0]), "y is missing in 1 of 3"),
        ((X, pd.Series([True, None, False], dtype="boolean")), "y is missing in 1 of 3"),
        ((X, Y, [None, 1, 0]), "s is missing in 1 of 3"),
        ((X, [1, 0]), r"3 rows, but y has shape \(2,\)"),
        ((X, None), "3 rows, but y has shape"),
        (([1, 2, 3], Y), "reshape"),
        (([[1], [1, 2], [3]], Y), "differ in length"),
        ((["tea", np.nan, "wine"], Y), "1 of X's 3 rows are missing or not text"),
        (([["a"], ["b"], ["c"]], Y), "not real numbers"),
        (([[1], [np.inf], [3]], Y), "1 infinite"),
        ((np.zeros((3, 2, 2, 2, 2)), Y), r"shape \(3, 2, 2, 2, 2\)"),
        (([], []), r"shape \(0,\)"),
        (("data.csv", Y), "give numbers"),
    ],
)
def test_anything_else_is_refused_with_its_cause(arguments, words):
    with pytest.raises(InputError, match=words):
        Dataset(*arguments)


def test_images_become_rows_with_the_colours_first():
    first = np.arange(3 * 3 * 4 * 5).reshape(3, 3, 4, 5)
    for images in (first, np.moveaxis(first, 1, 3)):
        data = Dataset(images, Y)
        assert (data.X.tolist(), data.image_shape) == (first.reshape(3, -1).tolist(), (3, 4, 5))
    assert Dataset(first[:, 0], Y).image_shape == (1, 4, 5)
