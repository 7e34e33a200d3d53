import numpy as np
import pandas as pd
import pytest

from pu_bench.tables.candidates import make_candidates, within_reach


@pytest.mark.parametrize(
    ("shape", "kind", "is_tried"),
    [
        ((10_000, 3), float, True),
        ((10_001, 3), float, False),
        ((3, 1001), float, False),
        ((3, 5), "str", True),
        ((3, 6), "str", False),
    ],
)
def test_noise_stack_sits_out_on_a_large_table_unless_it_is_asked_for(shape, kind, is_tried):
    values = pd.DataFrame(np.zeros(shape)).astype(kind)
    assert ("noise_stack" in within_reach(make_candidates(None, None, 0), values)) == is_tried
    assert list(within_reach(make_candidates("noise_stack", None, 0), values)) == ["noise_stack"]
