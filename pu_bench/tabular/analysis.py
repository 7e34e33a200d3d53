"""Choose a method for a table, score its rows out of fold, and fit the model to keep."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pu_bench.arrays import Mask, Scores
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.link import fit_link
from pu_bench.correction.rates import NoiseEstimate
from pu_bench.data.pretrained import Pretrained
from pu_bench.data.tables.encoding import Encoder
from pu_bench.data.tables.labelled import LabelledTable
from pu_bench.data.tables.options import setting
from pu_bench.errors import DivergedError, InputError
from pu_bench.seeds import stream
from pu_bench.tabular import importance, validation
from pu_bench.tabular.model import Model
from pu_bench.tabular.validation import Trial, cross_validate

MOST_COMPARED = 20_000  # rows on which methods and columns are compared


@dataclass(frozen=True)
class Analysis:
    """The model to keep, and the evidence about it."""

    model: Model
    best: Trial  # on all rows
    trials: list[Trial]  # on the `compared` rows, best first
    compared: int
    estimates: NoiseEstimate | None  # None if the marks cannot be told from chance
    importances: pd.Series  # by column, greatest first
    without_strongest: Trial | None  # the best method again, without the strongest column
    giveaways: list[str]  # columns that find the labelled rows alone, which suggests a leak


def analyse(
    read: LabelledTable,
    estimators: dict[str, Any],
    group: pd.Series | None,
    prior: float | None,
    seed: int,
    stage: Callable[[str], object],
    pretrained: Pretrained | None = None,
) -> Analysis:
    """`stage` is told what is under way, after each model that is fitted."""
    s, groups = read.labelled, validation.row_groups(read.values, group)
    folds = validation.assign_folds(s, groups, stream(seed, "folds"))
    encoder = Encoder.of(read.values, pretrained)
    X, names = encoder.transform(read.values), np.array(list(read.values), object)
    rows = _sample(s, folds, stream(seed, "compared"))
    sample = X[rows], s[rows], folds[rows]

    def trial(name: str, data: tuple[Any, np.ndarray, np.ndarray], what: str) -> Trial:
        try:
            return cross_validate(name, estimators[name], *data, partial(stage, what))
        except DivergedError as error:
            raise InputError(f"{setting('method', name)}: {error}") from error

    trials = validation.ranked([trial(name, sample, f"Trying {name}") for name in estimators])
    best = trials[0] if rows.all() else trial(trials[0].name, (X, s, folds), "Scoring every row")
    has_signal = validation.beats_chance(best.auc, s, groups)
    calibration, estimates = (
        _calibrate(best.scores, s, prior)
        if has_signal
        else (Calibration.uninformed(best.scores, s), None)
    )

    stage("Weighing the columns")
    strengths = importance.alone(*sample, encoder.sources)
    columns = np.argsort(-strengths, kind="stable")[: importance.MOST_SHUFFLED]
    rng = stream(seed, "shuffles")
    drops = importance.when_shuffled(trials[0], *sample, encoder.sources, columns, rng)
    rest, without = np.flatnonzero(encoder.sources != columns[np.argmax(drops)]), None
    if has_signal and len(rest):
        without = trial(best.name, (sample[0][:, rest], *sample[1:]), "Leaving a column out")

    stage("Fitting the model to keep")
    kinds = {name: read.kinds[name] for name in names}
    estimator = estimators[best.name].fit(X, s.astype(int))
    return Analysis(
        Model(best.name, kinds, read.options, encoder, estimator, calibration, has_signal),
        best,
        trials,
        int(rows.sum()),
        estimates,
        pd.Series(drops, names[columns]).sort_values(ascending=False, kind="stable"),
        without,
        names[importance.giveaways(*sample, encoder.sources, strengths)].tolist(),
    )


def _calibrate(scores: Scores, s: Mask, prior: float | None) -> tuple[Calibration, NoiseEstimate]:
    """`scores` are out of fold. A `prior` that the user gave replaces the estimated one."""
    link = fit_link(scores, s, None)
    if prior is None:
        return link.calibration, link.estimate
    if not s.mean() * (1 - link.noise_interval[1]) <= prior < 1 - link.noise_rate:
        raise InputError(
            f"{setting('prior', prior)} cannot hold with {s.mean():.1%} of rows marked and about "
            f"{link.noise_rate:.0%} of the marks wrong; it is the share of positives among all rows"
        )
    given = replace(link.estimate, prior=prior, prior_interval=None)
    return link.calibration.with_mean(prior, scores), given


def _sample(s: np.ndarray, folds: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The same share of each fold's marked and unmarked rows, with 500 of the rarer kind if it can."""
    share = min(1, max(MOST_COMPARED / len(s), 500 / min(s.sum(), (~s).sum())))
    chosen = np.zeros_like(s)
    for part in pd.Series(s).groupby([s, folds]).indices.values():
        chosen[rng.permutation(part)[: int(np.ceil(share * len(part)))]] = True
    return chosen
