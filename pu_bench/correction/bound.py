"""The one thing that labels alone say about the number of positives: an upper bound.

Suppose that every positive was equally likely to be labelled. Walk down a ranking until some share of
the labels has been passed. About the same share of the hidden positives has been passed too, and
those are at most all the unlabelled rows on the way. Wrong labels only loosen the bound. There is no
lower bound, since none of those rows need be positive.
"""

from bisect import bisect_left

import numpy as np
from scipy.stats import hypergeom

from pu_bench.arrays import Mask, RowWeights, Scores
from pu_bench.data.weights import or_ones

LABELS_PASSED = (0.15, 0.4, 0.7, 0.9)  # the shares at which the walk stops
RISK = 0.05  # that the bound fails at any of those stops


def hidden_share_at_most(scores: Scores, s: Mask, weights: RowWeights | None = None) -> float:
    """A 95% upper bound on the share of positives among the unlabelled rows.

    The scores must be held out. `weights` say how many independent rows each one is worth.

    Examples
    --------
    >>> scores = np.arange(1000.0)
    >>> s = (scores >= 600) & (scores % 2 == 0)  # half of the top 400 rows, so 200 of 800 are hidden
    >>> round(hidden_share_at_most(scores, s), 2)
    0.27
    """
    w = or_ones(weights, len(s))
    labelled, unlabelled = round(w[s].sum()), max(round(w[~s].sum()), 1)
    bounds = []
    for share in LABELS_PASSED:
        top = scores >= np.quantile(scores[s], 1 - share)
        passed = round(w[top & s].sum()), round(w[top & ~s].sum())
        bounds.append(_most_hidden(labelled, unlabelled, *passed))
    return min(bounds) / unlabelled


def _most_hidden(labelled: int, unlabelled: int, top_labelled: int, top_unlabelled: int) -> int:
    """The most hidden positives among which the top could still hold so many labels by chance."""

    def is_too_many(hidden: int) -> bool:
        top = top_labelled + top_unlabelled
        chance = hypergeom.sf(top_labelled - 1, labelled + hidden, labelled, top)
        return bool(chance < RISK / len(LABELS_PASSED))

    return bisect_left(range(unlabelled + 1), True, lo=top_unlabelled, key=is_too_many) - 1
