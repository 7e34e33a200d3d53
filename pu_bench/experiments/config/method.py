"""A cell's method: what it needs from the runner, and how it is built."""

from collections.abc import Mapping
from typing import Any

from sklearn.utils.validation import has_fit_parameter

from pu_bench.components import Node, build, locate, nested_estimators, parameters
from pu_bench.errors import InputError
from pu_bench.experiments.config.schema import SUPPLIED
from pu_bench.methods.base import PUClassifier, for_prepared_rows
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.methods.registry import sees_true_labels, told_true_rates


class Method:
    """An estimator inside another, as in a pipeline or a search, counts as the outer one does."""

    def __init__(self, node: Node) -> None:
        self.node, self._unused = node, set[str]()
        self._parts = [(locate(n["_target_"]), n) for n in (node, *nested_estimators(node))]
        self.supervised = any(sees_true_labels(target) for target, _ in self._parts)
        self.knows_rates = any(told_true_rates(target) for target, _ in self._parts)
        self.takes_checked = False  # known once `checked_settings` has built the estimator
        self.is_network = any(
            isinstance(target, type) and issubclass(target, NeuralClassifier)
            for target, _ in self._parts
        )
        self.is_ours = all(
            isinstance(target, type) and issubclass(target, PUClassifier)
            for target, _ in self._parts
        )

    @property
    def takes_prior(self) -> bool:
        """Whether the config group `prior` reaches it."""
        return self.takes("prior") and not self.knows_rates and "prior" not in self._unused

    def takes(self, argument: str) -> bool:
        """Whether it has this argument, and its config leaves the value to the runner."""
        return any(argument in parameters(t) and argument not in node for t, node in self._parts)

    def defaults(self) -> dict[str, Any]:
        """The plain arguments that the config leaves out. Runs log them, so that none is blank."""
        return {
            name: argument.default
            for name, argument in parameters(self._parts[0][0]).items()
            if isinstance(argument.default, int | float | str)
            and name not in (*self.node, *SUPPLIED, "prepare", *self._unused)
        }

    def build(self, **supplied: Any) -> Any:
        """The estimator, for rows that the runner has prepared."""
        return for_prepared_rows(build(self.node, **supplied))

    def checked_settings(self, name: str, supplied: Mapping[str, Any]) -> dict[str, Any]:
        """Those that can affect the result. Refuses now what `fit` would refuse in mid-sweep."""
        try:
            estimator = self.build(**supplied)
            if isinstance(estimator, PUClassifier):
                estimator.check_settings()
        except InputError as error:
            raise InputError(f"method.{error}") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"method={name} cannot be built: {error}") from error
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise InputError("method._target_ should be a class with fit and predict")
        self.takes_checked = has_fit_parameter(estimator, "checked")
        self._unused = getattr(estimator, "unused_settings", set)()
        return {key: value for key, value in self.node.items() if key not in self._unused}
