"""Prior estimators by name."""

from pu_bench.arrays import FeaturesLike, LabelsLike
from pu_bench.checks import RandomState, Scenario, check_arguments
from pu_bench.components import build, locate, parameters, standalone
from pu_bench.data.features import read_sample
from pu_bench.errors import InputError
from pu_bench.seeds import as_seed


def estimate_prior(
    X: FeaturesLike,
    s: LabelsLike,
    method: str = "corrected",
    *,
    scenario: Scenario = "single_set",
    prepare: bool = True,
    random_state: RandomState = 0,
) -> float:
    """Give a best guess of the class prior: the share of positives in the population.

    Labels alone do not fix it. Each estimator assumes that they fall on positives at random, and that
    some region holds only positives. `estimate_noise` gives a bound that needs only the first.

    Parameters
    ----------
    X : array, DataFrame or sparse matrix of shape (n, d)
        The features, in any form that the estimators take.
    s : array of shape (n,)
        1 or True where a row is labelled, and 0, -1 or False elsewhere.
    method : str, default="corrected"
        The estimator: "corrected" or "bbe_two_way", which allow for wrong labels; or "bbe",
        "elkan_noto", "dedpul", "km2" or "tice", which do not. docs/methods.md gives their sources.
    scenario : {"single_set", "case_control"}, default="single_set"
        Whether all rows are a sample of the population, or the unlabelled ones alone.
    prepare : bool, default=True
        Whether to prepare X as the estimators do. If not, it must hold finite numbers.
    random_state : int, RandomState or None, default=0
        Fixes every use of chance.

    Returns
    -------
    float
        The guess, clipped to [0.01, 0.95].

    Examples
    --------
    >>> from pu_bench.data.datasets import toy_problem
    >>> X, s, y = toy_problem()
    >>> round(estimate_prior(X, s), 1)
    0.5
    """
    check_arguments(estimate_prior, {"scenario": scenario, "random_state": random_state})
    node = standalone("prior", method)
    if "X" not in parameters(locate(node["_target_"])):
        raise InputError(f"the prior {method!r} is given, not estimated from X and s")
    X, labelled = read_sample(X, s, prepare)
    return float(build(node, X=X, s=labelled, scenario=scenario, seed=as_seed(random_state))())
