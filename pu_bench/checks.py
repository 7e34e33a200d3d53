"""Typed settings. A function's annotations are its schema, for configs and for Python alike."""

import inspect
import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import ConfigDict, Field, PydanticUserError, TypeAdapter, ValidationError

from pu_bench.errors import InputError

Bounds = Field  # limits on a number (gt, ge, lt and le), or on a list's length (min_length)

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

STRICT = ConfigDict(strict=True, allow_inf_nan=False, arbitrary_types_allowed=True)


def is_built_in(code: object) -> bool:
    """Whether a class, function or instance is this package's, and so known not to write to its input."""
    return str(getattr(code, "__module__", "")).startswith("pu_bench.")


def check_arguments(
    target: Callable[..., Any], arguments: Mapping[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """`arguments` in the types that `target` annotates (so 0 becomes 0.0), or an InputError."""
    checked = dict(arguments)
    for name, kind in _annotations(target).items():
        if name in arguments:
            try:
                checked[name] = _conform(arguments[name], kind)
            except ValidationError as error:
                raise InputError(f"{prefix}{name}={arguments[name]!r}: {_demand(error)}") from None
    return checked


@cache
def _annotations(target: Callable[..., Any]) -> dict[str, Any]:
    """Each parameter's type. An annotation that is left as text checks nothing."""
    found = inspect.signature(target).parameters.values()
    return {
        p.name: p.annotation
        for p in found
        if p.annotation is not p.empty and not isinstance(p.annotation, str)
    }


@cache
def _adapter(kind: Any) -> TypeAdapter:
    """The validator of a list of `kind`. Of a bare dataclass, pydantic would refuse our config."""
    return TypeAdapter(list[kind], config=STRICT)


def _conform(value: Any, kind: Any) -> Any:
    """The value as that type. A list will do for a tuple, since YAML has none."""
    try:
        return _adapter(kind).validate_python([_plain(value)])[0]
    except PydanticUserError:  # a user's annotation, from which pydantic can make no check
        return value
    except ValidationError as error:
        if isinstance(value, list) and error.errors()[0]["type"] == "tuple_type":
            return _conform(tuple(value), kind)
        raise


def _plain(value: Any) -> Any:
    """The value with NumPy's scalars as Python's."""
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.item() if isinstance(value, np.generic) else value


def _demand(error: ValidationError) -> str:
    """What was wanted, as in "should be 'auto', or be a valid boolean"."""
    messages = dict.fromkeys(problem["msg"] for problem in error.errors())
    return "should " + ", or ".join(
        re.sub(r"^\w+ should | after validation", "", m) for m in messages
    )
