"""The paper's problem: which positives get a label, which labels go wrong, and what counts."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin


def textbook(X, y, *, strength):
    """A positive is the likelier to be labelled, the nearer it lies to the positives' centre."""
    distance = np.linalg.norm(X - X[y].mean(axis=0), axis=1)
    return np.exp(-strength * (distance - distance[y].min()) / distance[y].std())


def next_door(s, y, X, rng, *, rate):
    """A share of the labels slip to the nearest negative, as a result is filed under a neighbour."""
    slipped = rng.permutation(np.flatnonzero(s))[: round(rate * s.sum())]
    for row in slipped:
        free = np.flatnonzero(~y & ~s)
        s[row], s[free[pairwise_distances_argmin(X[[row]], X[free])]] = False, True
    return s


def reading(y, score):
    """The share of the ranked list that must be read to find nine positives in ten."""
    return np.mean(score >= np.quantile(score[y], 0.1))


reading.higher_is_better = False
