import pytest

from pu_bench.tables.checks import find_faults


@pytest.mark.parametrize("marked", [0.5, 0.2])
@pytest.mark.parametrize("wrong", [0, 0.2])
@pytest.mark.parametrize("gap", [1, 2.5])
def test_a_sound_table_gets_no_warning(draw, weigh, rng, marked, wrong, gap):
    values, y, s = draw(gap=gap, marked=marked * (1 - wrong))
    s |= ~y & (rng.random(len(y)) < marked * wrong * 0.3 / 0.7)
    assert find_faults(weigh(values, s)) == []
