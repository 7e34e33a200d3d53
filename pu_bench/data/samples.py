"""Turn fully labelled training rows into a positive-unlabeled sample."""

import copy
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from pu_bench import plugins
from pu_bench.arrays import Mask, Matrix
from pu_bench.checks import Scenario
from pu_bench.data import labelings
from pu_bench.data.splitting import a_part_lacks_a_class, stratified_mask
from pu_bench.errors import InputError
from pu_bench.plugins import Plugin
from pu_bench.seeds import stream

LABELING_INPUTS = ("X", "y", "rng")
NOISE_INPUTS = ("s", "y", "rng", "X", "own_labels", "draw_labels")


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


@dataclass(frozen=True)
class Labeling:
    """How many of the positives get a label, and which."""

    frequency: float = 0.5
    count: int | None = None  # in place of the frequency
    chances: Plugin = labelings.random

    def draw(self, among: Mask, chances: np.ndarray, rng: np.random.Generator) -> Mask:
        """Label some of these rows, drawing one at a time in proportion to their chances."""
        rows, chances = np.flatnonzero(among), chances[among]
        count, possible = self.count or round(self.frequency * len(rows)), np.count_nonzero(chances)
        asked = f"labeling.count={count}" if self.count else f"labeling.frequency={self.frequency}"
        if not count:
            raise InputError(f"{asked} marks none of {len(rows)} positives")
        if count > len(rows):
            raise InputError(f"{asked}, but there are only {len(rows)} positives to label")
        if count > possible:
            cause = f"gives a chance to {possible} positives, and {asked} needs {count}"
            raise plugins.fault("labelling", self.chances, cause)
        if (chances == chances[0]).all():
            order = rng.permutation(rows)
        else:  # sorting with Gumbel noise draws by weight, without replacement
            with np.errstate(divide="ignore"):
                order = rows[np.argsort(-np.log(chances) - rng.gumbel(size=len(rows)))]
        return np.isin(np.arange(len(among)), order[:count])


def draw_sample(
    y: Mask,
    labeling: Labeling,
    scenario: Scenario,
    noise: Plugin,
    seed: int,
    features: Callable[[], Matrix] | None = None,
    given: Mask | None = None,
    own_labels: Mask | None = None,
) -> Sample:
    """Label some of the positives, or take the labels that are `given`; and then add `noise`.

    Under `case_control` the labels come from one stratified half, whose other rows are dropped,
    so that the unlabelled half stays a fair sample of the population. `features` is called only if
    the labelling or the noise reads X. `own_labels` are the data set's fallible ones, if it has any.
    """
    rng, single_set = stream(seed, "labels"), scenario == "single_set"
    source = np.ones(len(y), bool) if single_set else stratified_mask(y, 0.5, rng)
    truth, of_noise = y[source], plugins.inputs_of(noise, "noise", NOISE_INPUTS)
    reads_X = "X" in (*of_noise, *plugins.inputs_of(labeling.chances, "labelling", LABELING_INPUTS))
    inputs = {"X": features()[source] if reads_X and features else None, "y": truth}
    chances = plugins.call(labeling.chances, "labelling", **inputs, rng=stream(seed, "labeling"))
    chances = _checked_chances(chances, labeling.chances, len(truth))

    def draw_labels(among: Mask) -> Mask:
        return labeling.draw(np.asarray(among, bool), chances, copy.deepcopy(rng))

    if given is not None:
        _check_given(given, labeling, single_set, "s" in of_noise)
    clean = given if given is not None or "s" not in of_noise else draw_labels(truth)
    own = None if own_labels is None else own_labels[source]
    inputs |= {"s": clean, "own_labels": own, "draw_labels": draw_labels}
    noisy = plugins.call(noise, "noise", **inputs, rng=stream(seed, "noise"))
    s = np.zeros(len(y), bool)
    s[source] = _checked_labels(noisy, noise, len(truth))
    if s.all() and not (clean is not None and clean.all()):
        raise plugins.fault("noise", noise, "leaves no row unlabelled")
    rows = np.flatnonzero(s | ~source | single_set)
    moved = 0 if clean is None else np.mean(~s[source][clean])
    return Sample(rows, s[rows], float(max(moved, np.mean(~y[s]))))


def _check_given(given: Mask, labeling: Labeling, single_set: bool, is_used: bool) -> None:
    if not (single_set and given.any()):
        raise InputError("a data set's own labels need labeling.scenario=single_set, and a label")
    if labeling.count or plugins.unwrapped(labeling.chances) is not labelings.random or not is_used:
        raise InputError(
            "this data set says which rows are labelled, so it goes with no other labelling, no "
            "labeling.count, and no noise that draws labels of its own"
        )


def _one_a_row(values: object, role: str, plugin: Plugin, rows: int, what: str) -> np.ndarray:
    array = np.asarray(values)
    if array.shape != (rows,) or array.dtype.kind not in "biuf":
        given = f"{array.dtype} of shape {array.shape}" if array.ndim else repr(values)
        raise plugins.fault(
            role, plugin, f"should return {what} for each of {rows} rows, but gave {given}"
        )
    return array


def _checked_chances(values: object, plugin: Plugin, rows: int) -> np.ndarray:
    chances = _one_a_row(values, "labelling", plugin, rows, "a number").astype(float)
    if len(bad := chances[~(np.isfinite(chances) & (chances >= 0))]):
        cause = f"should give finite chances of at least 0, but gave {bad[0]:g}"
        raise plugins.fault("labelling", plugin, cause)
    return chances


def _checked_labels(values: object, plugin: Plugin, rows: int) -> Mask:
    labels = _one_a_row(values, "noise", plugin, rows, "True or False")
    if len(bad := labels[~np.isin(labels, (0, 1))]):
        raise plugins.fault("noise", plugin, f"should give True or False, but gave {bad[0]:g}")
    if not labels.any():
        raise plugins.fault("noise", plugin, "leaves no row labelled; lower noise.rate")
    return labels == 1
