"""Try a user's metrics, networks and objectives on a few rows, before a sweep trains anything."""

import warnings
from collections.abc import Sequence

import numpy as np
from sklearn.base import clone

from pu_bench import plugins
from pu_bench.arrays import Rows
from pu_bench.checks import is_built_in
from pu_bench.data.splitting import at_most_of_each
from pu_bench.errors import InputError, PluginError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.running.execution import Split
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.methods.together import fit_all, stacks
from pu_bench.seeds import seeded_globals, stream

ROWS = 24  # of each kind, labelled and unlabelled
OF_FORM = (TypeError, LookupError, AttributeError, NameError, RuntimeError)  # torch's, for a shape


class Preflight:
    """Each thing is tried once. A failure that is no fault of form is left for its own cell to meet."""

    def __init__(self) -> None:
        self._tried: set[str] = set()

    def check(self, cells: Sequence[Cell], split: Split) -> None:
        for cell in cells:
            condition = cell.condition
            for measure in condition.metrics.values():
                if not measure.is_built_in and self._is_new([measure.node, len(split.y_test)]):
                    with seeded_globals(0), warnings.catch_warnings(action="ignore"):
                        measure.try_out(split.y_test)
            settings = [condition.settings.get(key) for key in ("method", "dataset", "encoder")]
            if self._is_new(settings):
                _require_probabilities(cell)
                _try_network(cell, split)

    def _is_new(self, settings: object) -> bool:
        is_new = (key := digest(settings)) not in self._tried
        self._tried.add(key)
        return is_new


def _require_probabilities(cell: Cell) -> None:
    """A method with none merely lacks such a metric, unless it is to be ranked or tuned by it."""
    condition = cell.condition
    for name in filter(None, (condition.rank_by, condition.criterion)):
        needs_them = "probability" in condition.metrics[name].inputs
        if needs_them and not hasattr(cell.estimator(), "predict_proba"):
            raise InputError(
                f"rank_by={name} needs probabilities, and method={condition.names['method']} has no "
                "predict_proba"
            )


def _try_network(cell: Cell, split: Split) -> None:
    """Train for one epoch on a few rows, if the method has a class or a network of the user's."""
    if not cell.condition.method.is_network:
        return
    rates = {"prior": 0.5, "noise_rate": 0.0}
    estimator = cell.estimator(None, **rates, **split.image_arguments(cell))
    if not (isinstance(estimator, NeuralClassifier) and stacks(estimator)):
        return
    if is_built_in(estimator) and not estimator._runs_own_code():
        return
    sample = split.sample(cell)

    def error_on(rows: Rows, **settings: int) -> Exception | None:
        X = split.preprocessor.transform(split.raw(split.train[sample.rows[rows]]))
        fresh = clone(estimator).set_params(device="cpu", **settings)
        return fit_all(X, [(fresh, np.asarray(sample.s[rows], int))])[0]

    error = error_on(at_most_of_each(sample.s, ROWS, stream(cell.seed, "preflight")), epochs=1)
    if isinstance(error, OF_FORM) and not is_built_in(estimator):  # it may only need more rows
        error = error_on(np.arange(len(sample.s)))
        if isinstance(error, OF_FORM):
            cause = f"raised {type(error).__name__}: {error}"
            raise plugins.fault("method", estimator, cause) from error
    if isinstance(error, PluginError):
        raise PluginError(f"method={cell.condition.names['method']}: {error}") from error
