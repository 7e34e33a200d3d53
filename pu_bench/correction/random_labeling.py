"""Test whether the labelled rows are a random sample of the positives (Teisseyre et al. 2024)."""

from typing import NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from pu_bench.arrays import FeaturesLike, LabelsLike, Mask
from pu_bench.checks import Count, RandomState, Scenario, Share, check_arguments
from pu_bench.correction.forest import MOST_ROWS_A_TREE
from pu_bench.correction.projection import Projection
from pu_bench.data.features import read_sample
from pu_bench.data.marks import population, require_rows
from pu_bench.errors import InputError
from pu_bench.seeds import as_seed, child_seed, stream

FEWEST_OF_A_KIND, MOST_POSITIVES = 10, 5000


class LabelingTest(NamedTuple):
    """The result of `random_labeling_test`.

    Attributes
    ----------
    statistic : float
        The Kolmogorov–Smirnov distances from the labelled rows to the presumed positives, summed
        over the features.
    p_value : float
        The share of random labellings of those positives whose sum is as great.
    """

    statistic: float
    p_value: float


def random_labeling_test(
    X: FeaturesLike,
    s: LabelsLike,
    prior: Share,
    *,
    scenario: Scenario = "single_set",
    draws: Count = 300,
    random_state: RandomState = 0,
) -> LabelingTest:
    """Test whether the labels fell on the positives at random, as most methods assume.

    It takes the labelled rows and the top unlabelled ones, up to the prior, as the positives. It then
    asks whether the labelled rows differ from those more than a random sample of them would.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n, d)
        The features, in any form that the estimators take.
    s : array of shape (n,)
        1 or True for a labelled row, and 0, -1 or False for the rest.
    prior : float
        π, the share of positives in the population. It must come from elsewhere, since an estimate
        from the labels assumes what is being tested.
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are a sample of the population, or only the unlabelled ones.
    draws : int, default=300
        The number of random labellings. The least p-value is 1 / (draws + 1).
    random_state : int, RandomState or None, default=0
        Fixes the result.

    Returns
    -------
    LabelingTest

    Notes
    -----
    A small p-value does not prove bias. Wrong labels or a wrong prior can give one too:
    docs/results.md has the rates of false alarms.

    References
    ----------
    Teisseyre, Furmańczyk and Mielniczuk (2024), Verifying the selected completely at random
    assumption in positive-unlabeled learning.

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> random_labeling_test(X, s, prior=0.5).p_value > 0.05
    True
    >>> random_labeling_test(X, y & (X[:, 0] > 1.8), prior=0.5).p_value < 0.05
    True
    """
    settings = {"prior": prior, "scenario": scenario, "draws": draws, "random_state": random_state}
    check_arguments(random_labeling_test, settings)
    features, labelled = read_sample(X, s, prepare=True)
    require_rows(labelled, FEWEST_OF_A_KIND, "the test")
    seed, sample = as_seed(random_state), population(labelled, scenario)
    hidden = round(prior * sample.sum()) - int(labelled[sample].sum())
    if hidden < FEWEST_OF_A_KIND:
        raise InputError(
            f"prior={prior} leaves {max(hidden, 0)} positives unlabelled, and the test needs "
            f"{FEWEST_OF_A_KIND} to compare the labelled ones with"
        )
    Z = Projection.of(features, child_seed(seed, "projection")).transform(features)
    # Scores of the forest's own rows favour those near a labelled one. Held-out scores would favour
    # the extreme ones, which differ from any sample of positives, and so raise false alarms.
    rows = min(len(Z), MOST_ROWS_A_TREE)
    forest = RandomForestClassifier(max_samples=rows, random_state=child_seed(seed, "forest"))
    scores = forest.fit(Z, labelled).predict_proba(Z)[:, 1]
    rng = stream(seed, "relabelling")
    presumed = np.lexsort([rng.random(len(scores)), -scores, ~labelled])[: labelled.sum() + hidden]
    presumed = rng.permutation(presumed)[:MOST_POSITIVES]
    own = labelled[presumed]
    labellings = np.array([own, *(rng.permutation(own) for _ in range(draws))])
    sums = np.sum([ks_distances(column, labellings) for column in Z[presumed].T], axis=0)
    return LabelingTest(float(sums[0]), float(np.mean(sums >= sums[0] - 1e-12)))


def ks_distances(values: np.ndarray, subsets: Mask) -> np.ndarray:
    """The Kolmogorov–Smirnov distance from all the values to each subset, which is a row of the mask.

    Examples
    --------
    >>> ks_distances(np.array([1, 2, 3, 4]), np.array([[1, 1, 0, 0], [0, 1, 0, 1]]) == 1).tolist()
    [0.5, 0.25]
    """
    order = np.argsort(values)
    last_of_ties = np.flatnonzero(np.r_[np.diff(values[order]) > 0, True])
    counts = subsets[:, order].cumsum(axis=1)[:, last_of_ties]
    gaps = counts / counts[:, -1:].clip(1) - (last_of_ties + 1) / len(values)
    return np.asarray(np.abs(gaps).max(axis=1))
