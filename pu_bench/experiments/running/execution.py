"""From cells to measurements: split, label, estimate the prior, fit and score."""

import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from pu_bench.arrays import Mask, Matrix, RawFeatures, Rows
from pu_bench.checks import is_built_in
from pu_bench.components import build
from pu_bench.data.checked import rows_to_check
from pu_bench.data.datasets import Dataset
from pu_bench.data.marks import population
from pu_bench.data.preprocessing import Preprocessor, check_preprocess
from pu_bench.data.samples import Labeling, Sample, draw_sample
from pu_bench.data.splitting import at_most, fixed_rows, split_rows, with_prior
from pu_bench.diagnostics import diagnose, diagnosed_by_the_caller, probe_rows
from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.config.metrics import MetricFunction
from pu_bench.experiments.config.request import literal
from pu_bench.experiments.running.trials import Search, Trials, predictions
from pu_bench.experiments.store.runs import SCORED
from pu_bench.methods.together import FitInput, fit_all, stacks
from pu_bench.methods.tuning import (
    ESTIMABLE,
    Criterion,
    MetricCriterion,
    Settings,
    estimated_rates,
    rows_to_hold_out,
)
from pu_bench.metrics import ALWAYS, classification_metrics, ranking_metrics, summed_rises
from pu_bench.scoring import ranking_scores
from pu_bench.seeds import seeded_globals, stream

CRITERION = "validation/criterion"
T = TypeVar("T")


@dataclass
class Outcome:
    """What came of one cell."""

    metrics: dict[str, float] = field(default_factory=dict)
    risk_by_epoch: list[float] = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)  # as `diagnose` words them, by kind
    seconds: float = 0.0  # of fitting; runs that train as a stack share its time equally
    error: Exception | None = None
    # What `save=[...]` may keep.
    test_rows: dict[str, np.ndarray] = field(default_factory=dict)
    test_by_epoch: dict[int, dict[str, float]] = field(default_factory=dict)
    model: tuple[Preprocessor, Any] | None = None

    def record(self, estimator: Any) -> None:
        """Keep what a fitted estimator says of its own fit."""
        self.risk_by_epoch = list(map(float, getattr(estimator, "risk_by_epoch_", ())))
        if self.risk_by_epoch and np.isfinite(self.risk_by_epoch).all():
            self.metrics["train/risk_rises"] = summed_rises(self.risk_by_epoch)
        for key, value in getattr(estimator, "fit_summary", dict)().items():
            if isinstance(value, str):
                self.tags[str(key)] = value
            elif np.isfinite(value):
                self.metrics[str(key)] = float(value)

    def record_choice(self, trials: Sequence[Settings], chosen: int, values: list[float]) -> None:
        self.metrics |= {"tuning/trials": len(trials), "tuning/chosen": chosen}
        self.metrics["tuning/criterion"] = values[chosen]
        self.metrics["tuning/failed"] = int(np.isnan(values).sum())
        self.tags["tuned"] = " ".join(f"{k}={literal(v)}" for k, v in trials[chosen].items())


def _each(outcomes: Mapping[Cell, Outcome], step: Callable[[Cell], T]) -> dict[Cell, T]:
    """Take a step for each cell that has not failed. An error becomes that one cell's outcome."""
    results = {}
    for cell, outcome in outcomes.items():
        try:
            if not outcome.error:
                results[cell] = step(cell)
        except Exception as error:
            outcome.error = error
    return results


def _by_metric(cell: Cell, usual: Criterion, is_exact: bool = False) -> Criterion | MetricCriterion:
    """The criterion of the cell's `tuning.metric`, if it has one that these rows can give."""
    name = cell.condition.criterion
    if name is None or not (is_exact or name in ESTIMABLE):
        return usual
    measure = cell.condition.metrics[name]
    return MetricCriterion(usual, measure.metric, measure if is_exact else None)


def _require_no_training_classes(cell: Cell) -> None:
    """Refuse whatever needs the training rows' true classes, for a data set that has none."""
    config, condition, names = cell.config, cell.condition, cell.condition.names
    needs = {
        "any setting that sees true labels": condition.sees_true_labels,
        "labeling.frequency": "labeling.frequency" in condition.overrides
        and config.labeling.frequency != 1,
        f"noise={names['noise']}": names["noise"] not in ("contaminate", "observed"),
        "noise.rate": cell.value("noise.rate"),
        f"labeling={names['labeling']}": names["labeling"] != "random",
        "labeling.count": config.labeling.count,
        "split.prior": config.split.prior,
        f"rank_by={condition.rank_by}": condition.rank_by
        and not _is_of_ranking(condition.metrics[condition.rank_by]),
    }
    for what in (what for what, is_asked in needs.items() if is_asked):
        raise InputError(
            f"dataset={names['dataset']} has no true classes for its training rows, and scores only "
            f"ranking, so it does not go with {what}"
        )


def _is_of_ranking(measure: MetricFunction) -> bool:
    return not {"prediction", "probability"} & set(measure.inputs)


def group_by_split(cells: Sequence[Cell]) -> list[list[Cell]]:
    """Cells with the same training and test rows, and the same features."""
    groups = defaultdict(list)
    for cell in cells:
        settings = [cell.condition.settings.get(key) for key in ("dataset", "encoder", "split")]
        groups[digest(settings), cell.seed].append(cell)
    return list(groups.values())


class Split:
    """One data set, split by one seed, and what its cells can share."""

    def __init__(
        self,
        cell: Cell,
        dataset: Dataset,
        save: Collection[str] = (),
        metrics: Mapping[str, MetricFunction] | None = None,
    ) -> None:
        self.config = config = cell.config
        self.seed, self.dataset = cell.seed, dataset
        self.save = save  # what any of its cells is to keep
        self.metrics = cell.condition.metrics if metrics is None else metrics
        check_preprocess(dataset.X, config.dataset.preprocess)
        self.pretrained, names = cell.condition.pretrained, cell.condition.names
        is_matrix = dataset.X.ndim == 2 and not hasattr(dataset.X, "iloc")
        if self.pretrained and is_matrix and not dataset.image_shape:
            raise InputError(
                f"encoder={names['encoder']} needs texts or images, and "
                f"dataset={names['dataset']} has neither"
            )
        self.train, self.test = self._rows()
        self.y_train, self.y_test = self.dataset.y[self.train], self.dataset.y[self.test]
        self._samples: dict[str, Sample] = {}
        self._priors: dict[tuple[bytes, bytes, str], float] = {}
        self._rates: dict[tuple[bytes, bytes, str], tuple[float, float]] = {}
        self._trials = Trials(self.seed)

    def _rows(self) -> tuple[Rows, Rows]:
        y, fixed, split = self.dataset.y, self.dataset.test, self.config.split
        rng = stream(self.seed, "split")
        train, test = (
            split_rows(y, split.test_size, rng) if fixed is None else fixed_rows(y, fixed, rng)
        )
        if split.prior:
            train, test = (with_prior(rows, y, split.prior, rng) for rows in (train, test))
        if split.train_rows:
            train = at_most(train, y, split.train_rows, rng)
        return train, test

    @cached_property
    def features(self) -> tuple[Matrix, Matrix]:
        """The training and the test rows, preprocessed."""
        train, test = (self.preprocessor.transform(self.raw(r)) for r in (self.train, self.test))
        return train, test

    @cached_property
    def preprocessor(self) -> Preprocessor:
        kind, shape = self.config.dataset.preprocess, self.dataset.image_shape
        return Preprocessor.of(self.raw(self.train), kind, self.pretrained, shape)

    def raw(self, rows: Rows) -> RawFeatures:
        return getattr(self.dataset.X, "iloc", self.dataset.X)[rows]

    def sample(self, cell: Cell) -> Sample:
        if not self.dataset.knows_training_classes:
            _require_no_training_classes(cell)
            whole = Sample(np.arange(len(self.train)), self.y_train, noise_rate=np.nan)
            return whole.holding_out(self.config.split.validation_size, self.seed)
        config, noise = cell.config.labeling, cell.config.node("noise")
        key = digest([cell.condition.settings["labeling"] | {"checked": None}, noise])
        if key not in self._samples:
            given, own_labels = (
                None if labels is None else labels[self.train]
                for labels in (self.dataset.s, self.dataset.observed)
            )
            with seeded_globals(self.seed):
                sample = draw_sample(
                    self.y_train,
                    Labeling(config.frequency, config.count, build(cell.condition.labeling)),
                    config.scenario,
                    build(noise),
                    self.seed,
                    lambda: self.features[0],
                    given,
                    own_labels,
                )
            self._samples[key] = sample.holding_out(self.config.split.validation_size, self.seed)
        return self._samples[key]

    def prior(self, cell: Cell, X: Matrix) -> float:
        config, sample = cell.config, self.sample(cell)
        node, scenario = config.node("prior"), config.labeling.scenario
        key = (sample.rows.tobytes(), sample.s.tobytes(), digest([node, scenario]))
        if key not in self._priors:
            # `build` hands over only what the function names, and only `known` names true_labels.
            offered = {"X": X.copy(), "s": sample.s.copy(), "true_labels": self.y_train.copy()}
            with seeded_globals(self.seed), diagnosed_by_the_caller():
                self._priors[key] = float(
                    build(node, scenario=scenario, seed=self.seed, **offered)()
                )
        prior, offset = self._priors[key], config.prior.offset
        return float(np.clip(prior + offset, 0.001, 0.999)) if offset else prior

    def outcomes(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, Outcome]]:
        """Train and score the cells, yielding each as it ends. One that fails harms no other."""
        together = defaultdict(list)
        for index, cell in enumerate(cells):
            rows = self._labels(cell)[0].tobytes()
            together[rows, None if stacks(cell.estimator()) else index].append(cell)
        for group in together.values():
            yield from self._run_together(group).items()

    def _labels(self, cell: Cell) -> tuple[Rows, Mask]:
        """The training rows that the method gets, and their labels."""
        sample = self.sample(cell)
        if not cell.condition.method.supervised:
            return sample.rows, sample.s
        rows = np.setdiff1d(np.arange(len(self.train)), sample.held_out_rows)
        return rows, self.y_train[rows]

    def _task(self, cell: Cell, trial: Settings | None, supplied: dict[str, Any]) -> FitInput:
        """The unfitted estimator, its labels, and its checked rows if it takes any."""
        estimator, (rows, labels) = cell.estimator(trial, **supplied), self._labels(cell)
        if not cell.condition.checked_rows:
            return estimator, labels.astype(int)
        drawn = rows_to_check(labels, cell.condition.checked_rows, self.seed)
        checked = np.full(len(rows), np.nan)
        checked[drawn] = self.y_train[rows[drawn]]
        return estimator, labels.astype(int), checked

    def _run_together(self, cells: Sequence[Cell]) -> dict[Cell, Outcome]:
        """Tune, fit and score cells that train on the same rows."""
        X = self.features[0][self._labels(cells[0])[0]]
        outcomes = {cell: Outcome(self._describe(cell, X)) for cell in cells}
        supplied = _each(outcomes, lambda cell: self._supplied(cell, X, outcomes[cell]))
        chosen = self._tune(X, {c: outcomes[c] for c in cells if c.condition.trials}, supplied)
        tasks = _each(outcomes, lambda cell: self._task(cell, chosen.get(cell), supplied[cell]))
        by_estimator = {id(task[0]): outcomes[cell] for cell, task in tasks.items()}
        watcher = partial(self._test_epoch, by_estimator) if "curves" in self.save else None
        start = time.perf_counter()
        errors = fit_all(X, list(tasks.values()), watcher, self.seed)
        seconds = time.perf_counter() - start
        for cell, error in zip(tasks, errors, strict=True):
            outcomes[cell].error = error
            outcomes[cell].seconds += seconds / len(tasks)

        def assess(cell: Cell) -> None:
            estimator = tasks[cell][0]
            with seeded_globals(self.seed, is_needed=not is_built_in(estimator)):
                self._assess(cell, estimator, outcomes[cell])

        _each(outcomes, assess)
        return outcomes

    def _tune(
        self, X: Matrix, outcomes: dict[Cell, Outcome], supplied: dict[Cell, dict[str, Any]]
    ) -> dict[Cell, Settings]:
        """Each cell's best trial. Its method is then fitted again, on all the rows."""
        searches = _each(outcomes, lambda cell: self._search(cell, supplied[cell]))
        start = time.perf_counter()
        self._trials.fit(X, list(searches.values()))
        seconds = time.perf_counter() - start
        fitted = {name for search in searches.values() for name in search.tasks}

        def choose(cell: Cell) -> Settings:
            outcomes[cell].seconds = seconds * len(searches[cell].tasks) / len(fitted)
            best, values = self._trials.choose(searches[cell])
            outcomes[cell].record_choice(cell.condition.trials, best, values)
            return cell.condition.trials[best]

        return _each(outcomes, choose)

    def _search(self, cell: Cell, supplied: dict[str, Any]) -> Search:
        condition, (rows, labels) = cell.condition, self._labels(cell)
        out, supervised = rows_to_hold_out(labels, self.seed), condition.method.supervised
        if supervised or condition.settings["tuning"]["by"] == "oracle":
            scenario = "single_set" if supervised else cell.config.labeling.scenario
            truth = Criterion.by_truth(self.y_train[rows][out], population(labels[out], scenario))
            criterion = _by_metric(cell, truth, is_exact=True)
        else:
            criterion = self._by_labels(cell, labels[out])
        settings = condition.settings | {"tuning": None}  # who chooses changes no trial's result
        tasks = {digest([settings, t]): self._task(cell, t, supplied) for t in condition.trials}
        return Search(tasks, out, criterion)

    def _by_labels(self, cell: Cell, held_out_s: Mask) -> Criterion | MetricCriterion:
        """The criterion for some held-out rows, from their labels alone."""
        sample, scenario = self.sample(cell), cell.config.labeling.scenario
        key = sample.rows.tobytes(), sample.s.tobytes(), scenario
        if key not in self._rates:
            X = self.features[0][sample.rows]
            with diagnosed_by_the_caller():
                self._rates[key] = estimated_rates(X, sample.s.copy(), scenario, self.seed)
        return _by_metric(cell, Criterion.by_labels(held_out_s, scenario, self._rates[key]))

    def _test_epoch(self, outcomes: dict[int, Outcome], estimator: Any, so_far: Any) -> None:
        scores, predicted, _ = predictions(so_far, self.features[1])
        found = classification_metrics(self.y_test, predicted, scores)
        if not self.dataset.knows_training_classes:
            found = ranking_metrics(self.y_test, scores)
        outcomes[id(estimator)].test_by_epoch[len(so_far.risk_by_epoch_)] = found

    def _assess(self, cell: Cell, estimator: Any, outcome: Outcome) -> None:
        """Score a fitted estimator on the test rows and any held-out ones, and diagnose it."""
        train, test = self.features
        further = {name: metric for name, metric in self.metrics.items() if name not in ALWAYS}
        tested = predictions(estimator, test, bool(further) or "scores" in self.save)
        scores, predicted, probabilities = tested
        outcome.metrics["test/positive_share"] = float(self.y_test.mean())
        found = classification_metrics(self.y_test, predicted, scores)
        scored = found
        if not self.dataset.knows_training_classes:  # the test rows may have another prior
            outcome.tags[SCORED], scored = "ranking", ranking_metrics(self.y_test, scores)
            further = {name: each for name, each in further.items() if _is_of_ranking(each)}
        outcome.metrics |= {f"test/{name}": value for name, value in scored.items()}
        for name, measure in further.items():
            with seeded_globals(self.seed, is_needed=not measure.is_built_in):
                if np.isfinite(value := measure(y=self.y_test, **tested._asdict())):
                    outcome.metrics[f"test/{name}"] = value
        outcome.test_rows = {"row": self.test, "true_class": self.y_test.astype(int)}
        outcome.test_rows |= {"score": scores, "prediction": predicted.astype(int)}
        outcome.test_rows["probability"] = (
            scores * np.nan if probabilities is None else probabilities
        )
        outcome.model = self.preprocessor, estimator
        sample = self.sample(cell)
        if len(sample.held_out_rows):
            is_by_metric = cell.condition.criterion is not None
            held_out = predictions(estimator, train[sample.held_out_rows], is_by_metric)
            auc = ranking_metrics(sample.held_out_s, held_out.score)["roc_auc"]
            outcome.metrics["validation/pu_auc"] = auc
            outcome.metrics[CRITERION] = self._by_labels(cell, sample.held_out_s)(*held_out)
        outcome.record(estimator)
        rows, labels = self._labels(cell)
        probe = probe_rows(labels, self.seed)  # indexing copies, so the method spoils no row
        outcome.faults = diagnose(
            labels[probe],
            ranking_scores(estimator, train[rows[probe]]),
            found["predicted_positive"],
            outcome.metrics.get("prior/used"),
            getattr(estimator, "balance", None),
        )
        if cell.condition.method.knows_rates:  # past η = 1 − π, to rank labelled rows low is right
            outcome.faults.pop("ranks_backwards", None)

    def _supplied(self, cell: Cell, X: Matrix, outcome: Outcome) -> dict[str, Any]:
        """The arguments that the method gets from the data. The outcome records its prior."""
        method, supplied = cell.condition.method, dict[str, Any]()
        if method.knows_rates:
            supplied = {"prior": float(self.y_train.mean()), "noise_rate": self._wrong_share(cell)}
        elif method.takes_prior:
            supplied = {"prior": self.prior(cell, X)}
        if supplied:
            outcome.metrics["prior/used"] = supplied["prior"]
        return supplied | self.image_arguments(cell)

    def image_arguments(self, cell: Cell) -> dict[str, Any]:
        gets_pixels = cell.condition.method.is_ours and not self.pretrained
        return {"image_shape": self.dataset.image_shape} if gets_pixels else {}

    def _wrong_share(self, cell: Cell) -> float:
        """The share of labelled rows that are negative, which `noise=hide` leaves at 0."""
        sample = self.sample(cell)
        return float(np.mean(~self.y_train[sample.rows][sample.s]))

    def _describe(self, cell: Cell, X: Matrix) -> dict[str, float]:
        sample, y = self.sample(cell), self.dataset.y[np.concatenate([self.train, self.test])]
        sizes = {
            "data/rows": len(y),
            "data/features": X.shape[1],
            "data/labelled": int(sample.s.sum()),
        }
        if not self.dataset.knows_training_classes:
            return sizes
        return sizes | {
            "data/positive_share": float(y.mean()),
            "prior/true": float(self.y_train.mean()),
            "noise/rate": sample.noise_rate,
            "noise/wrong": self._wrong_share(cell),
        }
