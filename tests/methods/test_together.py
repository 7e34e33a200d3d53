"""Whatever a user's code does to its input, each run gives what it gives alone."""

import random
from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from pu_bench.errors import RanksBackwardsWarning
from pu_bench.methods.base import PUClassifier
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.methods.risk import RiskMinimizer
from pu_bench.methods.together import fit_all, stacks
from pu_bench.seeds import globals_state
from pu_bench.training.losses import logistic
from pu_bench.training.objectives import Objective, PURisk


class FlipsInFit(LogisticRegression):
    def fit(self, X, y):
        X *= -1
        y[:] = 1 - y
        return super().fit(X, y)


class FlipsInObjective(RiskMinimizer):
    def _objective(self, X, s, seed):
        X *= -1
        return super()._objective(X, s, seed)


class FlipsInPlan(RiskMinimizer):
    def plan(self, X, y):
        y[:] = 1 - y
        return super().plan(X, y)


@dataclass(frozen=True)
class Overwrites(PURisk):
    def batch_loss(self, batch):
        batch.scores.mul_(2)
        losses = super().batch_loss(batch)
        batch.x.numpy()[:] = 0
        batch.rows.numpy()[:] = batch.rows.numpy()[::-1].copy()
        return losses


class OverwritesBatches(RiskMinimizer):
    def _objective(self, X, s, seed):
        return Overwrites(self._loss(), "kiryo"), self._pu_data(X, s, seed)


def hinge_in_place(z):
    return z.neg_().add_(1).relu_()


def network(kind=RiskMinimizer, **params):
    return kind(prior=0.5, epochs=2, random_state=0, **params)


@pytest.mark.parametrize(
    ("mine", "convert"),
    [
        (FlipsInFit(), np.array),
        (network(FlipsInObjective), np.array),
        (network(FlipsInObjective), sparse.csr_matrix),
        (network(FlipsInPlan), np.array),
        (network(OverwritesBatches), np.array),
        (network(loss=hinge_in_place), np.array),
        (network(balance=True), np.array),
    ],
)
def test_no_run_is_changed_by_its_company(blobs, mine, convert):
    rows, s = blobs[0].astype(np.float32), blobs[1]
    X, labels = convert(rows), s.copy()
    models = [network(), clone(mine), network(loss="ramp"), network(risk="unbiased")]
    assert fit_all(X, [(model, labels) for model in models]) == [None] * 4
    assert abs(X - convert(rows)).max() == 0
    assert (labels == s).all()
    for model in models:
        alone = clone(model)
        assert fit_all(convert(rows), [(alone, s.copy())]) == [None]
        assert model.decision_function(rows) == pytest.approx(
            alone.decision_function(rows), abs=1e-4
        )


def test_a_subclass_that_changes_its_rows_is_trained_on_them_as_in_fit(blobs):
    X, s = blobs[0].astype(np.float32), blobs[1]
    stacked, fitted = network(FlipsInObjective), network(FlipsInObjective).fit(X.copy(), s)
    assert stacks(stacked)
    fit_all(X, [(stacked, s)])
    assert stacked.decision_function(X) == pytest.approx(fitted.decision_function(X))


def test_objectives_that_are_no_dataclasses_keep_their_own_settings(blobs):
    class Towards(Objective):
        def __init__(self, sign):
            self.sign = sign

        def batch_loss(self, batch):
            risk = logistic(self.sign * batch.scores).mean(-1)
            return risk, risk

    class Constant(NeuralClassifier):
        def _objective(self, X, s, seed):
            return Towards(1 if s[0] else -1), {}

    X, s, _ = blobs
    up, down = Constant(random_state=0), Constant(random_state=0)
    assert fit_all(X, [(up, s), (down, 1 - s)]) == [None, None]
    assert (up.predict(X).mean(), down.predict(X).mean()) == (1, 0)


def test_a_failure_in_finish_is_that_runs_alone(blobs):
    class Fails(RiskMinimizer):
        def finish(self, trained):
            raise KeyError("mine")

    X, s, _ = blobs
    failed, fine = fit_all(X, [(network(Fails), s), (network(), s)])
    assert (type(failed), fine) == (KeyError, None)


def test_only_a_fit_outside_fit_all_scores_its_rows_to_warn_of_faults(blobs):
    scored = []

    class Backwards(PUClassifier):
        def _fit(self, X, s, seed):
            self.direction_ = X.mean(axis=0) - X[s].mean(axis=0)

        def _scores(self, X):
            scored.append(len(X))
            return X @ self.direction_

    X, s, _ = blobs
    assert (fit_all(X, [(Backwards(), s)]), scored) == ([None], [])
    with pytest.warns(RanksBackwardsWarning):
        Backwards().fit(X, s)


def test_a_whole_number_as_a_setting_trains_as_the_same_float_does(blobs):
    class Mine(RiskMinimizer):
        pass

    X, s, y = blobs
    models = [network(Mine, weight_decay=0, lr=lr) for lr in (0.01, 0.03)]
    assert fit_all(X, [(model, s) for model in models]) == [None, None]
    assert min(model.score(X, y) for model in models) > 0.95


def chance():
    return torch.randn(()) + np.random.normal() + random.gauss(0, 1)  # noqa: NPY002


@dataclass(frozen=True)
class Jittered(PURisk):
    def batch_loss(self, batch):
        noise = torch.randn_like(batch.scores) + chance()
        return super().batch_loss(replace(batch, scores=batch.scores + noise))


class Jitters(RiskMinimizer):
    def _objective(self, X, s, seed):
        data = self._pu_data(X, s, seed)
        return Jittered(self._loss(), "kiryo"), data | {"prior": 0.5 + float(chance()) / 100}


@pytest.mark.parametrize("mine", [network(Jitters), network(loss=lambda z: logistic(z + chance()))])
def test_code_that_draws_from_a_global_generator_repeats_alone_or_in_any_stack(blobs, mine):
    X, s, _ = blobs
    before = globals_state()
    alone, again = (clone(mine).fit(X, s).decision_function(X) for _ in range(2))
    models = [clone(mine), network(), clone(mine), clone(mine).set_params(lr=0.02)]
    labels = [np.roll(s, 7), s, s, s]
    assert fit_all(X, list(zip(models, labels, strict=True))) == [None] * 4
    assert (alone == again).all()
    assert models[2].decision_function(X) == pytest.approx(alone, abs=1e-4)
    assert globals_state() == before


def test_an_estimator_that_draws_from_a_global_generator_gets_the_cells_seed(blobs):
    class Draws(LogisticRegression):
        def fit(self, X, y):
            self.drawn_ = float(chance())

    models = [Draws(), Draws(), Draws()]
    for model, seed in zip(models, (0, 0, 1), strict=True):
        fit_all(blobs[0], [(model, blobs[1])], seed=seed)
    assert models[0].drawn_ == models[1].drawn_ != models[2].drawn_
