"""Learn from the marks: choose a method, score each row out of fold, and fit the model to keep."""

import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits

from pu_bench.arrays import FEWEST_FOR_THREADS, Mask, Matrix, RowWeights, Scores
from pu_bench.columns.features import Featurizer
from pu_bench.columns.messages import Caution, setting
from pu_bench.correction.bound import hidden_share_at_most
from pu_bench.correction.calibration import Calibration
from pu_bench.correction.folds import fit_copy
from pu_bench.correction.link import fit_link
from pu_bench.data.pretrained import Pretrained
from pu_bench.data.weights import weights_of
from pu_bench.diagnostics import diagnosed_by_the_caller
from pu_bench.errors import DivergedError, InputError
from pu_bench.seeds import stream
from pu_bench.tables import checks, grouping, importance, validation
from pu_bench.tables.candidates import stand_in_for
from pu_bench.tables.drift import profiles_of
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
    weights: RowWeights | None = None


@dataclass(frozen=True)
class Comparison:
    """The methods and the columns, on a sample of the rows."""

    rows: Mask
    trials: list[Trial]  # of the methods that finished, best first
    dropped: dict[str, int]  # the folds that each other method ran
    with_all: Trial  # the method by which the columns are weighed
    importances: dict[str, float]  # by column, greatest first
    without_strongest: Trial | None  # that method again, without the strongest column
    leaking: list[str]  # columns that find the labelled rows alone, which suggests a leak


@dataclass(frozen=True)
class Analysis:
    """What the marks alone give. It does not depend on any answer."""

    model: TableModel
    comparison: Comparison
    best: Trial  # on all rows
    has_signal: bool
    hidden_at_most: int | None  # if the marks are a random sample; None where a fault spoils it
    faults: list[Caution]
    learnt_from_negatives: bool


def analyse(table: MarkedTable, choices: Choices, stage: Stage) -> Analysis:
    """Compare the methods, fit the best, and check what could make it look better than it is."""
    s, seed = table.labelled, choices.seed
    groups = grouping.row_groups(table, choices.group, choices.blocks, seed)
    folds = grouping.assign_folds(s, groups, stream(seed, "folds"))
    featurizer = Featurizer.of(table.values, choices.pretrained)
    X = featurizer.transform(table.values)
    try:
        # The warnings of single folds are dropped, since the checks judge the whole.
        with (
            warnings.catch_warnings(action="ignore", category=UserWarning),
            diagnosed_by_the_caller(),
            _threads_for(X),
        ):
            comparison = _compare(table, choices, X, featurizer.sources, folds, groups, stage)
            best, estimator, used_negatives = _fit_best(table, choices, comparison, X, folds, stage)
    except DivergedError as error:
        raise InputError(f"{setting('method', ', '.join(choices.estimators))}: {error}") from error

    stage("Checking the result")
    rows = np.flatnonzero(~table.negative) if table.negative.any() else slice(None)
    best = replace(best.judged_on(~table.negative, s), models=[])
    has_signal = validation.beats_chance(best.scores[rows], s[rows], groups[rows])
    evidence = checks.Evidence(
        values=table.values.iloc[rows].reset_index(drop=True),
        X=X[rows],
        sources=featurizer.sources,
        s=s[rows],
        scores=best.scores[rows],
        groups=groups[rows],
        folds=folds[rows],
        sample=comparison.rows[rows],
        has_signal=has_signal,
        leaking=comparison.leaking,
        scenario=table.scenario,
        seed=seed,
    )
    faults, bound = checks.find_faults(evidence), None
    if has_signal and not faults:
        worth = grouping.independent_share(evidence.s, evidence.groups)
        share = hidden_share_at_most(evidence.scores, evidence.s, np.full(len(evidence.s), worth))
        bound = round(share * table.unknown.sum())
    calibration = _best_guess(best.scores, table, choices.prior, has_signal)
    profiles = profiles_of(table.values)
    model = TableModel(best.name, featurizer, estimator, calibration, None, has_signal, profiles)
    return Analysis(model, comparison, best, has_signal, bound, faults, used_negatives)


def _threads_for(X: Matrix) -> AbstractContextManager[object]:
    import_module("lightgbm")  # only a library that is loaded is limited
    return threadpool_limits(1 if X.size < FEWEST_FOR_THREADS else None)


def _best_guess(
    scores: Scores, table: MarkedTable, prior: float | None, has_signal: bool
) -> Calibration:
    """Guess the log-odds of the true class, as if the top rows were all positive. They only rank."""
    if not has_signal:
        return Calibration.uninformed(scores, table.labelled)
    link = fit_link(scores[~table.negative], table.labelled[~table.negative], None)
    if prior is not None:
        return link.calibration.with_mean(prior, scores[table.population])
    right = table.labelled.sum() * (1 - link.noise_rate)
    shift = table.shift_to_population(link.prior * (~table.negative).sum() - right, right)
    return replace(link.calibration, intercept=link.calibration.intercept + shift)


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
    names, judged = np.array(list(table.values), object), ~table.negative[rows]
    weights = weights_of(choices.weights, rows)

    def tried(name: str, features: Matrix, what: str) -> Trial:
        estimator, tick = choices.estimators[name], partial(stage, what)
        return cross_validate(name, estimator, features, s, folds, tick, weights).judged_on(
            judged, s
        )

    trials, dropped = validation.race(
        choices.estimators, X, s, folds, judged, lambda name: stage(f"Trying {name}"), weights
    )
    name = stand_in_for(trials[0].name, choices.estimators, X)
    best = next((t for t in trials if t.name == name), None) or tried(
        name, X, "Weighing the columns"
    )
    stage("Weighing the columns")
    strengths = importance.alone(X, s, folds, sources)
    columns = np.argsort(-strengths, kind="stable")[: importance.MOST_SHUFFLED]
    rng = stream(choices.seed, "shuffles")
    drops = importance.when_shuffled(best, X, s, folds, sources, columns, rng)
    rest, without = np.flatnonzero(sources != columns[np.argmax(drops)]), None
    if len(rest) and validation.beats_chance(best.scores, s, groups[rows]):
        without = tried(best.name, X[:, rest], "Leaving a column out")
    importances = {names[columns[at]]: float(drops[at]) for at in np.argsort(-drops, kind="stable")}
    leaking = names[importance.leaking(X, s, folds, sources, strengths)].tolist()
    best, *trials = (replace(trial, models=[]) for trial in (best, *trials))  # which are large
    without = without and replace(without, models=[])
    return Comparison(rows, trials, dropped, best, importances, without, leaking)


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
        best = cross_validate(best.name, estimator, X, s, folds, tick, choices.weights, trained)
    tick = partial(stage, "Learning from the known negatives")
    second = second_model(
        best, estimator, X, s, table.negative, folds, trained, tick, choices.weights
    )
    stage("Fitting the model to keep")
    fitted = fit_copy(estimator, X, s, choices.weights, trained)
    if second is None:
        return best, fitted, False
    return second.trial, second.joined(fitted, X, s, trained & (s | table.negative)), True


def _sample(s: Mask, folds: np.ndarray, most: int, rng: np.random.Generator) -> Mask:
    """The same share of each fold's marked and unmarked rows: about `most` in all.

    It is more if that would leave the rarer kind with under a fortieth as many.
    """
    share = min(1, max(most / len(s), most / 40 / min(s.sum(), (~s).sum())))
    chosen = np.zeros_like(s)
    for part in pd.Series(s).groupby([s, folds]).indices.values():
        chosen[rng.permutation(part)[: int(np.ceil(share * len(part)))]] = True
    return chosen
