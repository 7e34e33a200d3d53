"""Typed settings. A function's annotations are its schema, for configs and for Python alike.

This is not left to pydantic, so that the estimators need only torch and scikit-learn.
"""

import inspect
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import numpy as np

from pu_bench.errors import InputError

RELATIONS = {"gt": "above", "ge": "at least", "lt": "below", "le": "at most"}
NOUNS = {
    int: "a whole number",
    float: "a finite number",
    str: "text",
    bool: "true or false",
    NoneType: "None",
}


@dataclass(frozen=True)
class Bounds:
    """Limits on a number, or on a list's length."""

    gt: float | None = None
    ge: float | None = None
    lt: float | None = None
    le: float | None = None

    @property
    def limits(self) -> dict[str, float]:
        return {name: limit for name, limit in vars(self).items() if limit is not None}

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        """Lets the config's own schema, which is pydantic's, share these types."""
        return handler(source) | self.limits


Count = Annotated[int, Bounds(ge=1)]
Seed = Annotated[int, Bounds(ge=0)]
RandomState = Seed | np.random.RandomState | None
Positive = Annotated[float, Bounds(gt=0)]
NonNegative = Annotated[float, Bounds(ge=0)]
Rate = Annotated[float, Bounds(ge=0, le=1)]
Share = Annotated[float, Bounds(gt=0, lt=1)]
Momentum = Annotated[float, Bounds(ge=0, lt=1)]
Scenario = Literal["single_set", "case_control"]
Switch = Literal["auto"] | bool
Device = Literal["auto", "cpu", "cuda"]


def is_built_in(code: object) -> bool:
    """Whether a class, function or instance is this package's, and so known not to write to its input."""
    return str(getattr(code, "__module__", "")).startswith("pu_bench.")


def check_arguments(
    target: Callable[..., Any], arguments: Mapping[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """`arguments` in the types that `target` annotates (so 0 becomes 0.0), or an InputError."""
    checked = dict(arguments)
    for name, kind in _schema(target).items():
        if name in arguments:
            value = arguments[name]
            try:
                checked[name] = _conform(
                    value.item() if isinstance(value, np.generic) else value, kind
                )
            except InputError as wanted:
                raise InputError(f"{prefix}{name}={value!r}: should be {wanted}") from None
    return checked


@cache
def _schema(target: Callable[..., Any]) -> dict[str, Any]:
    found = inspect.signature(target).parameters
    return {name: p.annotation for name, p in found.items() if p.annotation is not p.empty}


def _conform(value: Any, kind: Any) -> Any:
    """The value, or an InputError that says what was wanted."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        wanted = []
        for part in parts:
            try:
                return _conform(value, part)
            except InputError as error:
                wanted.append(str(error))
        raise InputError(", or ".join(wanted))
    if origin is Annotated:
        value = _conform(value, parts[0])
        is_list = isinstance(value, list)
        for name, limit in getattr(parts[1], "limits", {}).items():
            if not getattr(operator, name)(len(value) if is_list else value, limit):
                raise InputError(f"{RELATIONS[name]} {limit}" + " item long" * is_list)
        return value
    if origin is Literal:
        if not (isinstance(value, str) and value in parts):
            raise InputError(f"one of {', '.join(map(repr, parts))}")
        return value
    return _conform_to_class(value, origin or kind, parts)


def _conform_to_class(value: Any, kind: Any, parts: tuple[Any, ...]) -> Any:
    if kind is Any or not isinstance(kind, type):  # such as an annotation that is left as text
        return value
    value = float(value) if kind is float and type(value) is int else value
    if kind is tuple and parts[1:] == (...,) and isinstance(value, list | tuple):
        items = (item.item() if isinstance(item, np.generic) else item for item in value)
        return tuple(_conform(item, parts[0]) for item in items)
    fits = isinstance(value, kind) and not (kind is int and isinstance(value, bool))
    if not fits or (kind is float and not math.isfinite(value)):
        raise InputError(NOUNS.get(kind, f"a {kind.__name__}"))
    return [_conform(item, parts[0]) for item in value] if kind is list and parts else value
