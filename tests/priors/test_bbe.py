import numpy as np
import pytest

from pu_bench.priors.bbe import best_bin, deviation_bound


def test_the_bound_at_100_rows():
    assert deviation_bound(100, delta=0.1) == pytest.approx(0.1358, abs=5e-5)


def test_best_bin_by_hand():
    # From 1 up: q_P = 1, q_U = 0.4. From 2 up: q_P = 0.5, q_U = 0.15, a lower ratio.
    component, mixture = np.repeat([1, 2], 10), np.repeat([0, 1, 2], [12, 5, 3])
    assert best_bin(component, mixture) == pytest.approx(0.4)  # 20 rows cannot support the top bin
    assert best_bin(component.repeat(1000), mixture.repeat(1000)) == pytest.approx(0.3)
