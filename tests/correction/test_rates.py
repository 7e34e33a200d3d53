import numpy as np
import pytest

from pu_bench.correction.rates import chance_label_is_wrong, label_evidence, label_rates


def test_the_label_rates_by_hand():
    # Of 1,000 rows 400 are positive and 200 labelled, 40 of them wrongly.
    assert label_rates(0.4, 0.2, 0.2) == pytest.approx((40 / 600, 160 / 400))
    assert label_evidence(np.array([True, False]), 0.1, 0.4) == pytest.approx(np.log([4, 2 / 3]))


def test_the_posterior_given_a_label_by_hand():
    # Of 200 labelled rows 40 are negative, and of the other 800, 240 are positive.
    s, logits = np.arange(5) == 0, np.full(5, np.log(0.4 / 0.6))
    assert chance_label_is_wrong(logits, s, 0.4, 0.2)[:2] == pytest.approx([40 / 200, 240 / 800])
