import numpy as np
import pytest
from scipy.special import expit

from pu_bench import make_estimator
from pu_bench.correction import stack
from pu_bench.correction.boosting import gradients
from pu_bench.metrics import roc_auc


def test_the_boosting_gradient_is_that_of_the_noisy_likelihood():
    z, s = np.array([-1.0, 2.0]), np.array([True, False])

    def loss(z):
        p = 0.1 + 0.4 * expit(z)
        return -np.log(np.where(s, p, 1 - p))

    assert gradients(z, s, 0.1, 0.5)[0] == pytest.approx(
        (loss(z + 1e-6) - loss(z)) / 1e-6, abs=1e-5
    )


@pytest.mark.parametrize("most_rows", [20_000, 600])
def test_it_learns_a_rule_that_the_smoothers_cannot(monkeypatch, most_rows):
    monkeypatch.setattr(stack, "MOST_ROWS", most_rows)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 20))
    y = (np.abs(X[:, 0]) > 0.8) & (X[:, 1] > -0.5)
    s = rng.random(3000) < np.where(y, 0.45, 0.03)
    ours, quick = (
        make_estimator(name, random_state=0).fit(X[:2000], s[:2000])
        for name in ("noise_stack", "noise_aware")
    )
    assert ours.score(X[2000:], y[2000:]) > max(0.92, quick.score(X[2000:], y[2000:]) + 0.04)
    assert ours.prior_ == pytest.approx(y.mean(), abs=0.04)


def test_rows_unlike_any_label_rank_below_positives_that_are_seldom_labelled(monkeypatch):
    """Labels follow the first feature. The negatives lie far out on the second."""
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.85
    X = rng.normal(size=(4000, 4)) + [0, 5, 0, 0] * ~y[:, None] * rng.choice([-1, 1], (4000, 1))
    s = y & (rng.random(4000) < 0.6 * expit(2 * X[:, 0] - 4))

    def logits():
        model = make_estimator("noise_stack", random_state=0).fit(X[:2500], s[:2500])
        return model.decision_function(X[2500:])

    with_veto = logits()
    monkeypatch.setattr(stack, "MOST_LABELS", 0)
    without = logits()
    assert roc_auc(y[2500:], with_veto) > roc_auc(y[2500:], without) + 0.03
    # It changes the order, and leaves the model as sure as it was.
    ends = [np.quantile(own, [0.05, 0.95]) for own in (with_veto, without)]
    assert ends[0] == pytest.approx(ends[1], abs=1)
