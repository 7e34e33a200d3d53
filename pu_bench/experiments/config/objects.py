"""A user's Python objects as config nodes, so that they are run and reused as YAML files are."""

import inspect
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from torch.nn import Module

from pu_bench.components import Given, imported, parameters
from pu_bench.data.datasets import Dataset
from pu_bench.errors import InputError
from pu_bench.experiments.config.axes import Choice
from pu_bench.experiments.config.hashing import content_hash
from pu_bench.experiments.config.request import GROUPS, name_of, top_key
from pu_bench.experiments.config.schema import SUPPLIED
from pu_bench.methods.base import PUClassifier
from pu_bench.secrets import with_passwords_moved

STAND_IN = "_object_"


class Objects:
    """A config holds only plain values, so until it is resolved each object has a stand-in."""

    def __init__(self, objects: Mapping[tuple[str, str], Any]) -> None:
        self._objects = objects
        self._places = {named: place for place, named in enumerate(objects)}
        self._nodes = [_node(key, name, value) for (key, name), value in objects.items()]

    def stand_in(self, choice: Choice) -> dict[str, int] | None:
        place = self._places.get((choice.key, str(choice.value)))
        return None if place is None else {STAND_IN: place}

    def shared_settings(self, choice: Choice, keys: Sequence[str]) -> dict[str, str]:
        """What a method's YAML file would say, for these keys to reach an estimator of ours."""
        chosen = self._objects[choice.key, str(choice.value)]
        if choice.key != "method" or not isinstance(chosen, PUClassifier):
            return {}
        shared = [key for key in keys if key.startswith("trainer.")]
        if "model" in map(top_key, keys):
            shared.append("model")
        references = {key.removeprefix("trainer."): f"${{{key}}}" for key in shared}
        return {name: text for name, text in references.items() if name in parameters(type(chosen))}

    def is_set_on_object(self, choice: Choice, chosen: Sequence[Choice]) -> bool:
        """Whether the choice's key lies inside an object that is among those chosen."""
        return any(choice.key.startswith(f"{c.key}.") and self.stand_in(c) for c in chosen)

    @property
    def metrics(self) -> dict[str, Any]:
        """The nodes of the metrics that were given as functions, by name."""
        return {
            name: self._nodes[at] for (key, name), at in self._places.items() if key == "metrics"
        }

    def filled(self, values: Any, node: Any = None) -> Any:
        """The config with its objects. Settings that were made on a stand-in apply to its object.

        They are merged into `node`, the part of the object that they fall on, as Hydra would.
        """
        if not (self._nodes and isinstance(values, dict)):
            return values
        settings = {key: value for key, value in values.items() if key != STAND_IN}
        if STAND_IN in values:
            node = self._nodes[values[STAND_IN]]
            if not settings:
                return node
            if not isinstance(node, dict):
                raise InputError(
                    f"{node} is an object, so {', '.join(settings)} cannot be set on it"
                )
        elif "_target_" in values or not isinstance(node, dict):
            node = {}
        return node | {key: self.filled(value, node.get(key)) for key, value in settings.items()}


def given_dataset(*, data: Dataset) -> Dataset:
    """The loader of a data set that is in memory already."""
    return data


def given_module(*, module: Module) -> Module:
    """The builder of a network that is in memory already."""
    return module


def _node(key: str, name: str, value: Any) -> Any:
    """What a YAML file would hold for an object that is given under this key."""
    if key == "dataset":
        if not isinstance(value, Dataset):
            raise InputError(f"dataset {name} should be a name or a pu_bench.Dataset(X, y)")
        # Its content is checked by the run's `data` hash.
        return {"_target_": _path(given_dataset), "data": Given(value, name), "preprocess": "auto"}
    if key == "method":
        if not _is_rebuilt_by_parameters(value):
            raise InputError(
                f"method {name} should be a name, or an instance of a scikit-learn estimator: "
                "a subclass of BaseEstimator whose __init__ only stores its arguments"
            )
        return _estimator_node(value)
    if key == "model":
        if not callable(value):
            raise InputError(
                f"model {name} should be a name, a torch.nn.Module, or a function that builds one"
            )
        if isinstance(value, Module):
            return {"_target_": _path(given_module), "module": _given(value, name)}
        has_path = inspect.isroutine(value) or inspect.isclass(value)
        return {"_target_": _path(value) if has_path else _given(value, name)}
    if key in ("labeling", "noise", "metrics"):
        if not callable(value):
            raise InputError(f"{key} {name} should be a name or a function")
        node = {"_target_": _path(value) if inspect.isroutine(value) else _given(value, name)}
        return node | ({"name": name} if key == "metrics" else {})
    if key in GROUPS:
        raise InputError(f"{key} takes a name; for one of your own, use config_dir")
    return _argument(value, name)


def _estimator_node(estimator: Any) -> dict[str, Any]:
    """A node of its class and its changed parameters. The runner may fill in the others."""
    kind: Any = type(estimator)
    accepted = parameters(kind)
    node: dict[str, Any] = {"_target_": _path(kind)}
    for key, value in estimator.get_params(deep=False).items():
        default = accepted[key].default if key in accepted else None
        if type(value) is not type(default) or repr(value) != repr(default):
            node[key] = _given(value, repr(value)) if key in SUPPLIED else _argument(value)
    return node


def _argument(value: Any, name: str = "") -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if type(value) is str:
        return with_passwords_moved(value)
    if value is None or type(value) in (bool, int, float):
        return value
    if type(value) in (list, tuple):
        return type(value)(map(_argument, value))
    if type(value) is dict and all(type(key) is str and key != "_target_" for key in value):
        return {key: _argument(item) for key, item in value.items()}
    if _is_rebuilt_by_parameters(value):
        return _estimator_node(value)
    return _given(value, name or name_of(value))


def _given(value: Any, name: str) -> Given:
    return Given(value, name, content_hash(value, with_code=False))


def _is_rebuilt_by_parameters(value: Any) -> bool:
    """Whether it is an estimator that holds only its parameters, as a frozen model does not."""
    if inspect.isclass(value) or not hasattr(value, "get_params"):
        return False
    try:
        cloned, rebuilt = clone(value), type(value)(**value.get_params(deep=False))
    except (AttributeError, RuntimeError, TypeError):
        return False
    return cloned is not value and vars(cloned).keys() == vars(rebuilt).keys()


def _path(target: Any) -> str | Given:
    """The path that a YAML file would give. What a notebook or a function defines has none."""
    public = target.__module__.partition("._")[0]
    for module in () if public == "__main__" else (public, target.__module__):
        try:
            if imported(f"{module}.{target.__qualname__}") is target:
                return f"{module}.{target.__qualname__}"
        except InputError:
            continue
    return Given(target, target.__name__)
