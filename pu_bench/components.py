"""Turn a config node into the class or function that its `_target_` names, with no need of Hydra.

A *node* is a mapping such as `{"_target_": "sklearn.svm.SVC", "C": 2}`. Its arguments may be nodes.
"""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from importlib import resources
from pkgutil import resolve_name
from typing import Any

from pu_bench.errors import InputError
from pu_bench.secrets import revealed

Node = Mapping[str, Any]
SEARCH = "_search_"  # where a method's file lists the settings that tuning may try


class Given:
    """A Python object in a node, where a YAML file would have a number or a dotted path."""

    def __init__(self, value: Any, name: str, digest: str = "") -> None:
        self.value = value
        self.name = name  # what tables show
        self.digest = digest  # tells it from others of that name

    def __repr__(self) -> str:
        return self.name


class Blueprint:
    """A node that is built anew at each call, as a torch module must be, under its run's seed.

    As in Hydra, a function is called too unless it has `_partial_: true`, and `_args_` lists the
    positional arguments.
    """

    def __init__(self, node: Node) -> None:
        self.node = node

    def __call__(self) -> Any:
        return _instantiate(self.node)

    def __repr__(self) -> str:
        return f"Blueprint({self.node})"


def _instantiate(value: Any) -> Any:
    """The value with each node in it called, as Hydra would."""
    if not is_component(value):
        return _copied(value, _instantiate)
    named = {key: _instantiate(item) for key, item in value.items() if key != "_target_"}
    is_partial, positional = named.pop("_partial_", False), named.pop("_args_", ())
    call = partial(locate(value["_target_"]), *positional, **named)
    return call if is_partial else call()


def locate(path: str | Given) -> Callable[..., Any]:
    """The class or function at a dotted path."""
    target = path.value if isinstance(path, Given) else imported(path)
    if not callable(target):
        raise InputError(f"{path} is neither a class nor a function")
    return target


@cache  # a sweep clears this as it starts, in case a notebook has reloaded a module
def imported(path: str) -> Any:
    try:
        return resolve_name(path)
    except (ImportError, AttributeError, ValueError, SyntaxError) as error:
        raise InputError(f"cannot import {path}: {error}") from error


@cache
def parameters(target: Callable[..., Any]) -> Mapping[str, inspect.Parameter]:
    return inspect.signature(target).parameters


def is_component(value: Any) -> bool:
    return isinstance(value, Mapping) and "_target_" in value


def leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    """Every plain value inside nested mappings and lists, with the key that it lies under."""
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from leaves(item, inner)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from leaves(item, key)
    else:
        yield key, value


def nested_estimators(value: Any) -> Iterator[Node]:
    """The nodes of the estimators inside a node or list, such as the steps of a pipeline."""
    items = value.values() if isinstance(value, Mapping) else value
    for item in items if isinstance(value, Mapping | list | tuple) else ():
        if _is_estimator(item):
            yield item
        yield from nested_estimators(item)


def _is_estimator(value: Any) -> bool:
    return is_component(value) and hasattr(locate(value["_target_"]), "fit")


def build(node: Node, **offered: Any) -> Any:
    """Construct a class, or bind a function's arguments.

    Of `offered`, the target gets those that it names and that the node leaves unset. So does each
    estimator inside it.
    """
    target = locate(node["_target_"])
    arguments = {key: value for key, value in offered.items() if key in parameters(target)}
    arguments |= {
        key: Blueprint(value) if _is_for_later(target, key, value) else _argument(value, offered)
        for key, value in node.items()
        if key not in ("_target_", "_partial_")
    }
    return target(**arguments) if inspect.isclass(target) else partial(target, **arguments)


def _is_for_later(target: Any, key: str, value: Any) -> bool:
    """Whether the target wants this argument as a `Blueprint`, to build it itself."""
    asks = is_component(value) and hasattr(target, "_builds_later")
    return asks and bool(target._builds_later(key, locate(value["_target_"])))


def _argument(value: Any, offered: dict[str, Any]) -> Any:
    """The value with each node in it built."""
    if not is_component(value):
        return _copied(value, partial(_argument, offered=offered))
    # What is no estimator, such as a splitter, takes no offer, though the estimators inside it do.
    refused = () if _is_estimator(value) else parameters(locate(value["_target_"]))
    return build(value, **{key: item for key, item in offered.items() if key not in refused})


def _copied(value: Any, convert: Callable[[Any], Any]) -> Any:
    """A copy with its items converted, so that what one run does to it reaches no other."""
    if isinstance(value, str):
        return revealed(value)
    if isinstance(value, Mapping):
        return {key: convert(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(convert, value))
    return copy.deepcopy(value.value) if isinstance(value, Given) else value


@cache
def options(group: str) -> Mapping[str, str]:
    """The YAML text of each option that ships in a config group, by name."""
    files = resources.files("pu_bench.configs").joinpath(group).iterdir()
    return {
        file.name.removesuffix(".yaml"): file.read_text(encoding="utf-8")
        for file in sorted(files, key=lambda file: file.name)
        if file.name.endswith(".yaml")
    }


def standalone(group: str, name: str) -> dict[str, Any]:
    """What an option's own file says. For all that it takes from others, the target's defaults hold."""
    import yaml  # an estimator that is built from its class needs none

    texts = options(group)
    if name not in texts:
        raise InputError(f"unknown {group} {name!r}; choose from {', '.join(texts)}")
    node = yaml.safe_load(texts[name])
    return {k: v for k, v in node.items() if k not in ("defaults", SEARCH) and "${" not in str(v)}


def describe_options(group: str) -> dict[str, str]:
    """Each option's description, which is the first comment of its file."""
    return {
        name: next(line[2:] for line in text.splitlines() if line[:2] == "# " and line[2] != "@")
        for name, text in options(group).items()
    }
