"""A cell's method: what it needs from the runner, and how it is built."""

from typing import Any

from sklearn.utils.validation import has_fit_parameter

from pu_bench.components import Node, build, is_component, locate, nested_estimators, parameters
from pu_bench.errors import InputError
from pu_bench.experiments.config.schema import SUPPLIED, check_node
from pu_bench.methods.base import PUClassifier, for_prepared_rows
from pu_bench.methods.neural import NeuralClassifier
from pu_bench.methods.registry import sees_true_labels, told_true_rates
from pu_bench.methods.tuning import Settings


class Method:
    """An estimator inside another, as in a pipeline or a search, counts as the outer one does."""

    def __init__(self, node: Node) -> None:
        self.node, self._unused = node, set[str]()
        self._checked_under: set[str] = set()  # scenarios
        self._parts = [(locate(n["_target_"]), n) for n in (node, *nested_estimators(node))]
        targets = [target for target, _ in self._parts]
        self.supervised = any(map(sees_true_labels, targets))
        self.knows_rates = any(map(told_true_rates, targets))
        self.takes_checked = False  # known once `checked_settings` has built the estimator
        self.is_network = any(is_subclass(target, NeuralClassifier) for target in targets)
        self.is_ours = all(is_subclass(target, PUClassifier) for target in targets)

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

    def in_trial(self, trial: Settings) -> "Method":
        """The method with a trial's settings, which are checked as an override's would be."""
        node = dict(self.node)
        for key, value in trial.items():
            inner, (*path, name) = node, key.split(".")
            for step in path:
                if not is_component(inner.get(step)):
                    raise InputError(
                        f"method.{step} is no class with settings, so it has no {name}"
                    )
                inner[step] = dict(inner[step])
                inner = inner[step]
            inner[name] = value
        return Method(check_node(node, "method")) if trial else self

    def build(self, **supplied: Any) -> Any:
        """The estimator, for rows that the runner has prepared."""
        return for_prepared_rows(build(self.node, **supplied))

    def checked_settings(self, name: str, scenario: str) -> dict[str, Any]:
        """The settings that can affect the result. Refuses now what `fit` would refuse later."""
        if scenario not in self._checked_under:
            self._check(name, scenario)
            self._checked_under.add(scenario)
        return {key: value for key, value in self.node.items() if key not in self._unused}

    def _check(self, name: str, scenario: str) -> None:
        try:
            estimator = self.build(scenario=scenario, device="cpu", random_state=0)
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


def is_subclass(target: Any, base: type) -> bool:
    """As `issubclass`, for a target that may be a function."""
    return isinstance(target, type) and issubclass(target, base)
