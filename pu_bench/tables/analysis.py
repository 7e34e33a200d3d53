"""Choose a method for a table, score its rows out of fold, and fit the model to keep."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from pu_bench.arrays import Mask, Matrix
from pu_bench.columns.features import Featurizer
from pu_bench.columns.messages import Caution, setting
from pu_bench.data.pretrained import Pretrained
from pu_bench.errors import DivergedError, InputError
from pu_bench.seeds import stream
from pu_bench.tables import checks, estimates, grouping, importance, validation
from pu_bench.tables.drift import profiles_of
from pu_bench.tables.estimates import Estimates
from pu_bench.tables.marking import MarkedTable
from pu_bench.tables.model import TableModel
from pu_bench.tables.negatives import WeightedSum, second_model
from pu_bench.tables.validation import Trial, cross_validate

MOST_COMPARED = 20_000  # rows on which methods and columns are compared
MOST_TRAINED = 250_000  # rows that the chosen method learns from; all are scored

Stage = Callable[[str], object]  # is told what is under way, after each model that is fitted


@dataclass(frozen=True)
class Choices:
    """What the user decided, beyond how the table is read."""

    estimators: dict[str, BaseEstimator]
    seed: int
    prior: float | None = None
    pretrained: Pretrained | None = None
    group: str | None = None
    blocks: tuple[str, ...] = ()
    checked: np.ndarray | None = None  # each row's true class, or NaN


@dataclass(frozen=True)
class Comparison:
    """The methods and the columns, on a sample of the rows."""

    rows: Mask
    trials: list[Trial]  # best first
    importances: pd.Series  # by column, greatest first
    without_strongest: Trial | None  # the best method again, without the strongest column
    leaking: list[str]  # columns that find the labelled rows alone, which suggests a leak


@dataclass(frozen=True)
class Analysis:
    """The model to keep, and the evidence about it."""

    model: TableModel
    choices: Choices
    comparison: Comparison
    best: Trial  # on all rows
    probabilities: np.ndarray  # from each row's columns alone, by a model that did not see it
    estimates: Estimates
    cautions: list[Caution]
    learnt_from_negatives: bool


def analyse(table: MarkedTable, choices: Choices, stage: Stage) -> Analysis:
    """Compare the methods, fit the best, estimate the counts, and check what could spoil them."""
    s, seed = table.labelled, choices.seed
    groups = grouping.row_groups(table, choices.group, choices.blocks, seed)
    folds = grouping.assign_folds(s, groups, stream(seed, "folds"))
    featurizer = Featurizer.of(table.values, choices.pretrained)
    X = featurizer.transform(table.values)
    try:
        # The warnings of single folds are dropped, since the checks judge the whole.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            comparison = _compare(table, choices, X, featurizer.sources, folds, groups, stage)
            best, estimator, used_negatives = _fit_best(table, choices, comparison, X, folds, stage)
    except DivergedError as error:
        raise InputError(f"{setting('method', ', '.join(choices.estimators))}: {error}") from error

    stage("Checking the result")
    rows = np.flatnonzero(~table.negative) if table.negative.any() else slice(None)
    best = best.judged_on(~table.negative, s)
    has_signal = validation.beats_chance(best.scores[rows], s[rows], groups[rows])
    found, pooled = (
        estimates.from_marks(best.scores, table, choices.prior)
        if has_signal
        else (estimates.uninformed(best.scores, table), None)
    )
    evidence = checks.Evidence(
        values=table.values.iloc[rows].reset_index(drop=True),
        X=X[rows],
        sources=featurizer.sources,
        s=s[rows],
        scores=best.scores[rows],
        groups=groups[rows],
        folds=folds[rows],
        sample=comparison.rows[rows],
        estimate=pooled,
        leaking=comparison.leaking,
        scenario=table.scenario,
        seed=seed,
    )
    cautions = checks.find_faults(evidence)
    if choices.checked is not None:  # these counts assume nothing that a check could refute
        found = estimates.with_checked(found, best.scores, X, table, choices.checked, seed)
        cautions = [caution for caution in cautions if caution.kind in checks.WITHHOLDING]
    elif pooled and choices.prior is None:
        sound = checks.guarded(pooled, cautions, s[rows])
        found = replace(found, counts=estimates.counts_of(sound, table) if sound else None)

    profiles = profiles_of(table.values)
    model = TableModel(
        best.name, featurizer, estimator, found.calibration, found.adjustment, has_signal, profiles
    )
    probabilities = model.probabilities(best.scores, X)
    return Analysis(
        model, choices, comparison, best, probabilities, found, cautions, used_negatives
    )


def _compare(
    table: MarkedTable,
    choices: Choices,
    X: Matrix,
    sources: np.ndarray,
    folds: np.ndarray,
    groups: np.ndarray,
    stage: Stage,
) -> Comparison:
    rows = _sample(table.labelled, folds, MOST_COMPARED, stream(choices.seed, "compared"))
    X, s, folds = X[rows], table.labelled[rows], folds[rows]
    names = np.array(list(table.values), object)

    def tried(name: str, features: Matrix, what: str) -> Trial:
        estimator, tick = choices.estimators[name], partial(stage, what)
        trial = cross_validate(name, estimator, features, s, folds, tick)
        return trial.judged_on(~table.negative[rows], s)

    trials = validation.ranked([tried(name, X, f"Trying {name}") for name in choices.estimators])
    stage("Weighing the columns")
    best, strengths = trials[0], importance.alone(X, s, folds, sources)
    columns = np.argsort(-strengths, kind="stable")[: importance.MOST_SHUFFLED]
    rng = stream(choices.seed, "shuffles")
    drops = importance.when_shuffled(best, X, s, folds, sources, columns, rng)
    rest, without = np.flatnonzero(sources != columns[np.argmax(drops)]), None
    if len(rest) and validation.beats_chance(best.scores, s, groups[rows]):
        without = tried(best.name, X[:, rest], "Leaving a column out")
    importances = pd.Series(drops, names[columns]).sort_values(ascending=False, kind="stable")
    leaking = names[importance.leaking(X, s, folds, sources, strengths)].tolist()
    return Comparison(rows, trials, importances, without, leaking)


def _fit_best(
    table: MarkedTable,
    choices: Choices,
    comparison: Comparison,
    X: Matrix,
    folds: np.ndarray,
    stage: Stage,
) -> tuple[Trial, BaseEstimator | WeightedSum, bool]:
    """Every row's held-out score, the estimator to keep, and whether known negatives improved it."""
    s, best = table.labelled, comparison.trials[0]
    estimator = choices.estimators[best.name]
    trained = _sample(s, folds, MOST_TRAINED, stream(choices.seed, "trained"))
    if not comparison.rows.all():
        tick = partial(stage, "Scoring every row")
        best = cross_validate(best.name, estimator, X, s, folds, tick, trained)
    tick = partial(stage, "Learning from the known negatives")
    second = second_model(best, estimator, X, s, table.negative, folds, trained, tick)
    stage("Fitting the model to keep")
    estimator.fit(X[trained], s[trained].astype(int))
    if second is None:
        return best, estimator, False
    return second.trial, second.joined(estimator, X, s, trained & (s | table.negative)), True


def _sample(s: Mask, folds: np.ndarray, most: int, rng: np.random.Generator) -> Mask:
    """The same share of each fold's marked and unmarked rows: about `most` in all.

    It is more if that would leave the rarer kind with under a fortieth as many.
    """
    share = min(1, max(most / len(s), most / 40 / min(s.sum(), (~s).sum())))
    chosen = np.zeros_like(s)
    for part in pd.Series(s).groupby([s, folds]).indices.values():
        chosen[rng.permutation(part)[: int(np.ceil(share * len(part)))]] = True
    return chosen
