import math

import numpy as np
import pytest
import torch

from pu_bench.training import risks
from pu_bench.training.losses import find_loss
from pu_bench.training.objectives import Batch, OrdinaryRisk, PURisk, Team


def batch_of(scores, **data):
    team = Team(None, {}, slice(0, 1), data, None)
    return Batch(team, None, torch.arange(scores.shape[1]), scores, 0.0)


def evaluate(objective, p_scores, u_scores, prior):
    """The step's value, the logged risk and the gradient, for separate P and U."""
    scores = torch.tensor([[*p_scores, *u_scores]], dtype=torch.float64, requires_grad=True)
    labelled = (torch.arange(scores.shape[1]) < len(p_scores)).double()[None]
    data = {"labelled": labelled, "population": 1 - labelled, "prior": torch.tensor([prior])}
    step, risk = objective.batch_loss(batch_of(scores, **data))
    return step.item(), risk.item(), torch.autograd.grad(step, scores)[0][0].numpy()


@pytest.mark.parametrize(
    ("risk", "u_scores", "step", "logged"),
    [
        # R⁺ = 0.4 × (0 + 0.5)/2 = 0.1, and π·E_P ℓ(−1) = 0.4 × (1 + 0.5)/2 = 0.3.
        ("unbiased", [0.0, 0.0], 0.3, 0.3),  # E_U ℓ(−1) = 0.5, so R⁻ = 0.2
        ("non_negative", [0.0, 0.0], 0.3, 0.3),
        ("kiryo", [0.0, 0.0], 0.3, 0.3),
        ("unbiased", [-1.0, -0.5], -0.075, -0.075),  # E_U ℓ(−1) = 0.125, so R⁻ = −0.175
        ("non_negative", [-1.0, -0.5], 0.1, 0.1),
        ("kiryo", [-1.0, -0.5], 0.175, 0.1),
    ],
)
def test_risk_by_hand(risk, u_scores, step, logged):
    result = evaluate(PURisk(find_loss("ramp", 2), risk), [1.0, 0.0], u_scores, 0.4)
    assert result[:2] == pytest.approx((step, logged))


def test_ordinary_risk_by_hand():
    batch = batch_of(torch.tensor([[0.5, 0.5]]), sign=torch.tensor([[1.0, -1]]))
    assert OrdinaryRisk(find_loss("ramp", 2)).batch_loss(batch)[1].item() == (0.25 + 0.75) / 2


def test_an_overfitted_batch_sends_only_the_unbiased_risk_below_zero():
    sigmoid, batch = find_loss("sigmoid", 2), ([10.0, 10.0], [-10.0, -10.0], 0.5)
    assert evaluate(PURisk(sigmoid, "unbiased"), *batch)[1] == pytest.approx(-0.4999, abs=1e-4)
    assert evaluate(PURisk(sigmoid, "non_negative"), *batch)[1] == pytest.approx(2.27e-5, rel=0.01)


def test_kiryo_logs_the_clamped_risk_and_scales_its_ascent_by_gamma():
    sigmoid, batch = find_loss("sigmoid", 2), ([10.0, 10.0], [-10.0, -10.0], 0.5)
    _, risk, gradient = evaluate(PURisk(sigmoid, "kiryo", gamma=1.0), *batch)
    _, same_risk, halved = evaluate(PURisk(sigmoid, "kiryo", gamma=0.5), *batch)
    slope = math.exp(-10) / (1 + math.exp(-10)) ** 2
    assert risk == same_risk == pytest.approx(2.27e-5, rel=0.01)
    assert gradient == pytest.approx([slope / 4, slope / 4, -slope / 2, -slope / 2])
    assert halved == pytest.approx(gradient / 2)


def test_kiryo_descends_as_usual_above_minus_beta():
    objective = PURisk(find_loss("ramp", 2), "kiryo", beta=0.2)
    assert evaluate(objective, [1.0, 0.0], [-1.0, -0.5], 0.4)[0] == pytest.approx(-0.075)


def test_a_batch_with_no_labelled_row_has_no_p_terms():
    assert evaluate(PURisk(find_loss("ramp", 2), "unbiased"), [], [0.0, 1.0], 0.4)[1] == 0.75


@pytest.mark.parametrize("single_set", [True, False])
def test_the_unbiased_risk_is_unbiased(single_set):
    rng, loss, prior, draws = np.random.default_rng(0), find_loss("logistic", 2), 0.3, 20_000
    y = rng.random((draws, 40)) < prior
    scores = torch.tensor(rng.normal(np.where(y, 1.0, -1.0)))
    # Both classes' margins are N(1, 1), so the true risk is one integral.
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)
    truth = weights @ np.logaddexp(0, -(1 + nodes)) / weights.sum()
    first_half = np.arange(40) < 20
    labelled = y & first_half
    population = np.ones_like(y) if single_set else np.broadcast_to(~first_half, y.shape)
    masks = [torch.tensor(mask, dtype=torch.float64) for mask in (labelled, population)]
    right, wrong = (
        risks.unbiased(*risks.risk_parts(loss, scores, *masks, torch.full((draws,), given)))
        for given in (prior, prior + 0.02)
    )
    tolerance = 4 * right.std().item() / draws**0.5
    assert abs(right.mean().item() - truth) < tolerance < abs(wrong.mean().item() - truth)


@pytest.mark.parametrize(("name", "cap"), [("ramp", 1), ("trunc_logistic", 2), ("logistic", None)])
def test_eq_10_bounds_what_noise_does_to_a_bounded_risk(name, cap):
    rng, loss, rate = np.random.default_rng(0), find_loss(name, 2), 0.3
    clean = rng.normal(rng.uniform(-20, 20, (500, 1)), size=(500, 100))
    noisy = clean.copy()
    noisy[:, :30] = rng.normal(rng.uniform(-20, 20, (500, 1)), size=(500, 30))
    everyone = torch.ones(500, 100)
    true_risk, noisy_risk = (
        risks.risk_parts(loss, torch.tensor(scores), everyone, everyone, torch.ones(500))[0]
        for scores in (clean, noisy)
    )
    widest = (true_risk - noisy_risk).abs().max().item()
    if cap:
        assert widest == pytest.approx(rate * cap, abs=1e-6)  # the bound holds, and is reached
    else:
        assert widest > 10 * rate


def test_balance_weighs_each_class_by_a_half():
    parts = risks.balanced(torch.tensor(0.1 * 0.6), torch.tensor(0.9 * 0.2), torch.tensor(0.1))
    assert parts == pytest.approx((0.3, 0.1))
