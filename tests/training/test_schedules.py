import pytest

from pu_bench.training.schedules import rate_factor


def test_the_schedules_by_hand():
    def rates(name):
        return [rate_factor(name, progress) for progress in (0, 1 / 3, 0.5, 5 / 6)]

    assert rates("step") == pytest.approx([1, 1, 0.1, 0.01])
    assert rates("cosine") == pytest.approx([1, 0.75, 0.5, 0.067], abs=1e-3)
    assert rates("restarts") == pytest.approx([1, 1, 0.5, 0.5])
