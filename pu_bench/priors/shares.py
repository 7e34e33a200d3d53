"""From what an estimator measures to π, under either scenario."""

import numpy as np

from pu_bench.arrays import Mask
from pu_bench.checks import Scenario

# The risks degenerate as π nears 0 or 1.
LOWEST, HIGHEST = 0.01, 0.95


def clipped(prior: float) -> float:
    return float(np.clip(prior, LOWEST, HIGHEST))


def from_unlabelled_share(share: float, s: Mask, scenario: Scenario) -> float:
    """π, from the share of positives among the unlabelled rows."""
    return clipped(share if scenario == "case_control" else s.mean() + share * (~s).mean())


def from_label_frequency(c: float, s: Mask, scenario: Scenario) -> float:
    """π, from c, the share of all positive rows that are labelled."""
    positives = s.sum() / max(c, s.mean())
    return from_unlabelled_share((positives - s.sum()) / (~s).sum(), s, scenario)
