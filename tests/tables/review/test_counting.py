"""The estimates and the stop, on pools whose truth is known."""

import numpy as np
import pytest
from scipy import stats

from pu_bench.tables.review.counting import RoundSample, hits_left, hits_left_at_most
from pu_bench.tables.review.drawing import inclusion_chances, pivotal
from pu_bench.tables.review.lines import Draw, added_and_removed, tally


def review(y, guesses, rounds, size, rng):
    """After each round, the samples so far and the rows that are left."""
    pool, drawn = np.argsort(guesses), []
    for _ in range(rounds):
        chances = inclusion_chances(guesses[pool], size)
        at = pivotal(chances, rng)
        drawn.append((y[pool[at]] * 1.0, chances[at], chances.min(), len(pool)))
        pool = np.delete(pool, at)
        since = np.cumsum([hits.sum() for hits, *_ in drawn][::-1])[::-1]
        yield [RoundSample(*one, int(n)) for one, n in zip(drawn, since, strict=True)], pool


def population(model, rng):
    guesses = rng.beta(0.3, 2, 1000)
    truths = {"right": guesses, "blind spot": guesses + 0.08, "backwards": 0.3 * (1 - guesses) ** 4}
    return rng.random(1000) < truths[model], guesses


def test_each_row_is_drawn_with_its_chance():
    rng = np.random.default_rng(0)
    chances = inclusion_chances(np.array([0.01, 0.2, 0.3, 0.99, 0.4, 0.1]), 3)
    draws = np.array([np.bincount(pivotal(chances, rng), minlength=6) for _ in range(4000)])
    assert (set(draws.sum(axis=1)), draws.max(), chances.max()) == ({3}, 1, 1)
    assert draws.mean(axis=0) == pytest.approx(chances, abs=0.025)
    assert np.triu(np.cov(draws.T), 1).max() < 0.01


@pytest.mark.parametrize("model", ["right", "blind spot", "backwards"])
def test_the_count_is_unbiased_and_its_interval_holds_whatever_the_model(model):
    rng = np.random.default_rng(0)
    y, guesses = population(model, rng)
    last = [list(review(y, guesses, 4, 40, rng))[-1] for _ in range(200)]
    value, low, high = np.transpose([hits_left(samples, len(pool)) for samples, pool in last])
    truth = np.array([y[pool].sum() for _, pool in last])
    assert value.mean() == pytest.approx(truth.mean(), rel=0.07)
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93
    assert np.mean(high - low) < 1.6 * y.sum()


@pytest.mark.parametrize("model", ["right", "blind spot", "backwards"])
def test_the_bound_holds_after_every_round_at_once(model):
    rng = np.random.default_rng(1)
    y, guesses = population(model, rng)
    slack = [
        [
            hits_left_at_most(s, len(pool)) - y[pool].sum()
            for s, pool in review(y, guesses, 15, 60, rng)
        ]
        for _ in range(60)
    ]
    assert np.mean(np.min(slack, axis=1) < 0) <= 0.05
    assert np.median(np.array(slack)[:, -1]) < 0.25 * y.sum()


@pytest.mark.parametrize("hits", [0, 5, 30])
def test_even_chances_give_about_the_exact_binomial_interval(hits):
    sample = RoundSample(1.0 * (np.arange(100) < hits), np.full(100, 1e-4), 1e-4, 10**6, hits)
    exact = stats.binomtest(hits, 100).proportion_ci()
    assert np.divide(hits_left([sample], 10**6), 1e6) == pytest.approx(
        [hits / 100, *exact], abs=0.006
    )


def test_a_skipped_row_counts_as_either_and_new_rows_as_any():
    hits, chances = 1.0 * (np.arange(100) < 20), np.full(100, 0.1)
    plain = hits_left([RoundSample(hits, chances, 0.1, 1000, 20)], 900)
    skipped = hits_left([RoundSample(np.r_[hits[:95], [np.nan] * 5], chances, 0.1, 1000, 20)], 900)
    grown = hits_left([RoundSample(hits, chances, 0.1, 1000, 20, added=90)], 990)
    assert (skipped.low, skipped.high - plain.high) == pytest.approx((plain.low, 53), abs=5)
    assert grown == pytest.approx((1.1 * plain.value, plain.low, plain.high + 90))


@pytest.mark.parametrize(("added", "removed"), [(0, 0), (1, 0), (0, 700), (300, 300)])
def test_a_tally_shows_how_a_set_has_changed(added, removed):
    rng, found = np.random.default_rng(0), []
    for _ in range(30):
        rows = rng.integers(2**62, size=2000 + added).astype(np.uint64)
        found.append(added_and_removed(tally(rows[:2000]), tally(rows[removed:])))
    assert {gain - loss for gain, loss in found} == {added - removed}
    assert np.mean(np.array(found)[:, 0] >= added) >= 0.75
    assert np.mean(found) <= 1.2 * max(added, removed) + min(added, removed)


def test_a_record_is_read_back_or_refused_whole():
    for draw in (
        Draw(3, True, bucket=5),
        Draw(2, False, 7, 50, 1.25e-05, 40, 2**-20, tuple(range(16)), 9, 60_000),
    ):
        assert Draw.parse(str(draw)) == draw
    assert Draw.parse(str(draw)[:-2]) is None
