"""Turn fully labelled training rows into a positive-unlabeled sample."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Scenario
from pu_bench.data.noise import most_positive_first
from pu_bench.data.splitting import a_part_lacks_a_class, stratified_mask
from pu_bench.errors import InputError
from pu_bench.seeds import stream

Noise = Callable[..., np.ndarray]


@dataclass(frozen=True)
class Sample:
    """Which training `rows` a method gets, and whether each is labelled, `s`."""

    rows: np.ndarray
    s: Mask
    noise_rate: float  # the share of labels that the noise moved or removed, or that are wrong
    held_out_rows: np.ndarray = field(default_factory=lambda: np.zeros(0, int))
    held_out_s: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))

    def holding_out(self, share: float, seed: int) -> "Sample":
        """The same with a `share` of each kind of row kept from the method, to validate it on."""
        if not share:
            return self
        out = stratified_mask(self.s, share, stream(seed, "validation"))
        if a_part_lacks_a_class(self.s, out):
            raise InputError(
                f"split.validation_size={share} cannot share out {self.s.sum()} labelled rows"
            )
        return Sample(self.rows[~out], self.s[~out], self.noise_rate, self.rows[out], self.s[out])


def reads_features(noise: Noise) -> bool:
    return "X" in inspect.signature(noise).parameters


def draw_sample(
    y: Mask,
    frequency: float,
    scenario: Scenario,
    noise: Noise,
    seed: int,
    given: np.ndarray | None = None,
    X: Matrix | None = None,
    bias: float = 0.0,
    observed: Mask | None = None,
) -> Sample:
    """Label a share `frequency` of the positives at random, or take `given`; then add `noise`.

    Under `case_control` the labels come from one stratified half, whose other rows are dropped,
    so that the unlabelled half stays a fair sample of the population. `X` is for a noise that
    depends on the features, and for a `bias` towards labelling the most obvious positives.
    `observed` is the data set's own noisy labels, for a noise that draws from them.
    """
    rng = stream(seed, "labels")
    single_set = scenario == "single_set"
    source = np.ones(len(y), bool) if single_set else stratified_mask(y, 0.5, rng)
    s = np.zeros(len(y), bool)
    if "own_labels" in inspect.signature(noise).parameters:
        if bias or given is not None:
            raise InputError(
                "noisy labels of the data's own go with no labeling.bias, and no other labels"
            )
        own = _share_of(observed, source, frequency, rng)
        s[source] = noise(own, y[source], stream(seed, "noise"), own_labels=own)
        rows = np.flatnonzero(s | ~source | single_set)
        return Sample(rows, s[rows], float(np.mean(~y[s])))

    positives = np.flatnonzero(y[source])
    clean = np.zeros(source.sum(), bool)
    features = {} if X is None else {"X": X[source]}
    if bias:
        order = most_positive_first(features["X"], y[source], bias, rng, positives)
    else:
        order = rng.permutation(positives)
    clean[order[: round(frequency * len(positives))]] = True
    if given is not None:
        if not single_set or not given.any():
            raise InputError(
                "a data set's own labels need labeling.scenario=single_set, and a label"
            )
        clean = given
    if not clean.any():
        raise InputError(f"labeling.frequency={frequency} marks none of {len(positives)} positives")

    features = features if reads_features(noise) else {}
    s[source] = noise(clean, y[source], stream(seed, "noise"), **features)
    if not s.any():
        raise InputError(f"noise.rate leaves none of the {clean.sum()} labelled rows labelled")
    rows = np.flatnonzero(s | ~source | single_set)
    return Sample(rows, s[rows], float(np.mean(~s[source][clean])))


def _share_of(observed: Mask | None, source: Mask, share: float, rng: np.random.Generator) -> Mask:
    """Among the `source` rows, a random share of those that the data's own labels call positive."""
    if observed is None:
        raise InputError(
            "this noise needs a data set with noisy labels of its own: cifar10n, noisy_agnews, or a "
            "file with dataset.observed=..."
        )
    called = rng.permutation(np.flatnonzero(observed[source]))
    if not (count := round(share * len(called))):
        raise InputError(
            f"labeling.frequency={share} marks none of {len(called)} observed positives"
        )
    return np.isin(np.arange(source.sum()), called[:count])
