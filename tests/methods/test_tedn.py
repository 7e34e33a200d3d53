import numpy as np
import pytest

from pu_bench.data.datasets import toy_problem
from pu_bench.methods import tedn


def test_the_two_classes_weigh_a_half_each_whatever_the_prior(row, batch):
    risk = tedn.Discarding().batch_loss(batch(negative=row(0, 0, 0, 1, 1)))[1]
    assert risk.item() == pytest.approx(-np.log(0.8 * 0.5) / 4 - np.log(0.8 * 0.9) / 4)


def test_each_run_drops_its_own_share_of_its_own_members():
    scores = np.array([[9.0, 3, 1, 2, 0], [0, 1, 2, 3, 4], [4, 3, 2, 1, 0]])
    members = np.array([[0, 1, 1, 1, 1], [1, 1, 1, 1, 1], [1, 1, 1, 1, 0]], bool)
    kept = tedn.without_top(scores, members, np.array([0.25, 0.6, 0.95]))
    assert kept.tolist() == [[0, 0, 1, 1, 1], [1, 1, 0, 0, 0], [0, 0, 0, 1, 0]]


@pytest.mark.parametrize(("progress", "prior", "kept"), [(0.1, 0.4, 3), (0.2, 1 / 3, 2)])
def test_rows_are_discarded_only_after_the_warm_up(row, batch, progress, prior, kept):
    on_u = row(0, 0, 1, 1, 1)
    made = batch(negative=on_u.clone(), held_out_labelled=1 - on_u, held_out_population=on_u)
    tedn.Discarding(warm_up=0.2).end_epoch(made.team, lambda: made.scores, progress)
    assert made.data["prior"].item() == pytest.approx(prior)
    assert made.data["negative"].sum() == kept


def test_as_published_it_reports_its_own_prior_and_otherwise_the_one_that_it_answers_for():
    X, s, _ = toy_problem()
    assert tedn.TEDn(prior=0.1, balance=False, random_state=0).fit(X, s).prior_ > 0.4
    assert tedn.TEDn(prior=0.1, random_state=0).fit(X, s).prior_ == 0.1
