import gzip
import hashlib

import numpy as np
import pytest
from scipy.stats import norm

from pu_bench.data import datasets


def test_the_bundled_data_is_whole():
    heart, mnist = datasets.heart(), datasets.mnist(positive=[0])
    assert (heart.X.shape, heart.y.sum(), np.isnan(heart.X).sum()) == ((303, 13), 139, 6)
    assert (mnist.X.shape, mnist.y.sum()) == ((10_000, 784), 980)
    images = gzip.decompress((datasets.BUNDLE / "t10k-images-idx3-ubyte.gz").read_bytes())
    assert hashlib.sha256(images).hexdigest().startswith("0fa7898d509279e482958e8ce81c8e77")


def test_synthetic_has_its_stated_means_and_best_accuracy():
    data = datasets.synthetic(seed=0, rows=200_000)
    assert data.X[data.y].mean(axis=0) == pytest.approx([1, 1], abs=0.01)
    assert np.mean((data.X.sum(axis=1) > 0) == data.y) == pytest.approx(norm.cdf(2**0.5), abs=0.002)
