from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

from pu_bench.data.npz import arrays
from pu_bench.errors import InputError

X, Y = np.arange(6.0).reshape(3, 2), [1, 0, 1]


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("y", "positive"),
    [
        (Y, None),
        ([True, False, True], None),
        ([[1.0], [-1.0], [1.0]], None),
        ([0, 1, 0], 0),
        ([3.0, 5.0, 7.0], [3, 7]),
        (["3", "5", "3"], [3]),
        ([b"cat", b"dog", b"cat"], "cat"),
    ],
)
def test_classes_are_read_however_they_are_coded(y, positive):
    np.savez("a.npz", X=X, y=y)
    assert arrays(file="a.npz", positive=positive).y.tolist() == Y


@pytest.mark.parametrize("rows", [X, np.array(["a b", "é", "c"]), np.ones((3, 5, 4, 3), np.uint8)])
def test_a_test_file_is_appended_and_needs_no_noisy_labels(rows):
    np.savez("a.npz", X=rows, y=[2, 1, 3], crowd=[2, 3, 1])
    np.savez_compressed("b.npz", X=rows[:2], y=[1, 2])
    data = arrays(file="a.npz", positive=[2, 3], observed="crowd", test_file="b.npz")
    assert data.X[3:].tolist() == data.X[:2].tolist()
    assert (data.y.tolist(), data.test.tolist()) == ([1, 0, 1, 0, 1], [0, 0, 0, 1, 1])
    assert data.observed[:3].tolist() == [1, 1, 0]
    assert data.image_shape == ((3, 5, 4) if rows.ndim == 4 else None)


@pytest.mark.parametrize(
    ("saved", "keys", "words"),
    [
        ({"x": X, "y": Y}, {}, r"a\.npz: it has no array 'X', only \['x', 'y'\]"),
        ({"X": X, "y": Y}, {"file": "c.npz"}, r"c\.npz: there is no such file"),
        ({"X": X, "y": Y}, {"observed": "crowd"}, "no array 'crowd'"),
        ({"X": X, "y": Y}, {"positive": [1, 4]}, "has '4', but y holds '0', '1'"),
        ({"X": X, "y": Y}, {"test_file": "./a.npz"}, "overlaps the training data"),
        ({"X": X, "y": Y}, {"test_file": "b.npz"}, "holds 3 features, but the training file 2"),
        ({"X": X, "y": [0, 1, 2]}, {}, "dataset.positive"),
        ({"X": X, "y": [0, 0, 0]}, {}, "none of the rows are positive"),
        ({"X": X, "y": [0, 1, np.nan]}, {"positive": 1}, "y is missing in 1 rows"),
        ({"X": X, "y": np.eye(3)}, {}, r"y has shape \(3, 3\)"),
        ({"X": X, "y": [0, 1]}, {}, "X has 3 rows"),
        ({"X": X[:, 0], "y": Y}, {}, r"X has shape \(3,\)"),
        ({"X": np.ones((3, 2, 2, 2, 2)), "y": Y}, {}, "X has shape"),
        ({"X": "one text", "y": Y}, {}, r"X has shape \(\)"),
        ({"X": sparse.csr_array(X), "y": Y}, {}, "X holds Python objects"),
    ],
)
def test_bad_arrays_are_named(saved, keys, words):
    np.savez("a.npz", **saved)
    np.savez("b.npz", X=np.eye(3), y=Y)
    with pytest.raises(InputError, match=words):
        arrays(**{"file": "a.npz"} | keys)


def test_other_kinds_of_file_are_named():
    sparse.save_npz("a.npz", sparse.csr_array(X))
    with pytest.raises(InputError, match="dataset=svmlight"):
        arrays(file="a.npz")
    np.save("b.npy", X)
    Path("cut.npz").write_bytes(Path("a.npz").read_bytes()[:100])
    for name in ("b.npy", "cut.npz"):
        with pytest.raises(InputError, match=r"cannot be read as an \.npz file"):
            arrays(file=name)


def test_a_pickle_is_not_run():
    class Planted:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    np.savez("a.npz", X=np.array([Planted()] * 3), y=Y)
    with pytest.raises(InputError, match="X holds Python objects"):
        arrays(file="a.npz")
    assert not Path("ran").exists()


def test_a_sweep_learns_from_images_in_a_file(cli, store, blobs):
    features, _, y = blobs
    np.savez("a.npz", X=np.tile(features, 8).reshape(-1, 4, 4), y=y)
    assert cli("run dataset=arrays dataset.file=a.npz method=elkan_noto").code == 0
    assert store.runs()[0].metrics["test/f1"] > 0.9
