import numpy as np
import pytest

from pu_bench import make_estimator
from pu_bench.errors import InputError
from pu_bench.methods import pubn


def test_pubn_by_hand():
    # The two lowest rows of U weigh (1 − σ)/4. The labelled row with σ = 0.8 weighs 0.2 × 0.2/0.8.
    sigma, known = np.array([0.8, 0.1, 0.1, 0.3, 0.6, 0.9]), np.array([0.2, 0.2, 0, 0, 0, 0])
    weights = pubn.negative_weights(sigma, known, known == 0, share=0.5)
    assert weights == pytest.approx([0.05, 0, 0.225, 0.175, 0, 0])


def test_pubn_takes_biased_negatives(blobs):
    X, s, y = blobs
    negatives = ~y & (X[:, 0] < -2) & (np.arange(400) % 2 == 0)
    model = make_estimator("pubn", rho=0.2, prior=0.5, random_state=0)
    assert model.fit(X, s, negatives=negatives).score(X, y) > 0.95
    with pytest.raises(InputError, match="both rho= and"):
        model.fit(X, s)
