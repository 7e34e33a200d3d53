import numpy as np
import pytest

from pu_bench.priors.km2 import distance_to_valid


def test_km2s_distance_by_hand():
    # With the identity as kernel, it is the Euclidean distance from the simplex.
    points = np.array([[0.2, 0.3, 0.5], [1.5, -0.5, 0]])
    assert distance_to_valid(points, np.eye(3)) == pytest.approx([0, 0.5**0.5], abs=1e-6)
