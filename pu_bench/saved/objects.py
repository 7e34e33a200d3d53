"""Objects as plain data: numbers, text, lists, arrays, dicts with text for keys, and `Stored`."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from inspect import ismethod, isroutine
from typing import Any

import numpy as np
from scipy import sparse

from pu_bench.errors import InputError
from pu_bench.saved.names import name_of, resolve

TAG = "__stored__"  # the key that tells a `Stored` from a dict in JSON
State = dict[str, Any]  # an object's attributes


@dataclass
class Stored:
    """How to make an object: call what `name` names with `args`, and give the result its `state`.

    With no `args`, the class is not called, and the object starts empty. The name "reference" stands
    for the class or function that its one argument names.
    """

    name: str
    args: Any = None
    state: Any = None
    tie: int | None = None  # equal for the places that hold one tensor, as tied weights do


def plain_number(value: Any) -> Any:
    """A stored number, which may be one of NumPy's."""
    return value.args[0] if isinstance(value, Stored) else value


def describe(value: Any, convert: Callable[[Stored], Stored]) -> Any:
    """Any object as plain data. Each `Stored` passes through `convert`, the innermost first."""
    if value is None or type(value) in (bool, int, float, str):
        return value
    if type(value) is np.ndarray and not value.dtype.hasobject:
        return value
    if type(value) is list:
        return [describe(item, convert) for item in value]
    if type(value) is dict and TAG not in value and all(type(key) is str for key in value):
        return {key: describe(item, convert) for key, item in value.items()}
    stored = _store_numeric(value) or _store_object(value)
    args, state = describe(stored.args, convert), describe(stored.state, convert)
    return convert(replace(stored, args=args, state=state))


def _store_numeric(value: Any) -> Stored | None:
    """Store an object of NumPy, SciPy or torch, by their public interfaces."""
    if isinstance(value, np.ma.MaskedArray):
        return Stored("numpy.ma.MaskedArray", [value.data, np.ma.getmaskarray(value)])
    if isinstance(value, np.ndarray):
        return Stored("object array", [list(value.flat), list(value.shape)])
    if isinstance(value, np.generic):
        return Stored(name_of(type(value)), [value.item()])
    if isinstance(value, np.dtype):
        return Stored(
            "dtype", [np.empty(0, value)] if not value.hasobject else [np.empty(0, object)]
        )
    if isinstance(value, np.random.Generator):
        return Stored("random", ["Generator", value.bit_generator.state])
    if isinstance(value, np.random.RandomState):
        return Stored("random", ["RandomState", value.get_state(legacy=False)])
    if sparse.issparse(value):
        cells = value.tocoo()
        return Stored(
            "sparse", [type(value).__name__, cells.data, cells.row, cells.col, list(value.shape)]
        )
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        if torch.nn.parameter.is_lazy(value):
            raise InputError("the module has lazy layers; call it once first, or give its class")
        plain = value.detach().cpu()  # NumPy has no bfloat16, and float32 holds it exactly
        values = (plain.float() if plain.dtype == torch.bfloat16 else plain).numpy()
        dtype, is_parameter = str(plain.dtype).split(".")[1], isinstance(value, torch.nn.Parameter)
        return Stored("tensor", [values, dtype, is_parameter, value.requires_grad], tie=id(value))
    return None


def _store_object(value: Any) -> Stored:
    if ismethod(value):
        return Stored("builtins.getattr", [value.__self__, value.__name__])
    if isinstance(value, type | np.ufunc) or isroutine(value):
        return Stored("reference", [name_of(value)])
    name = name_of(type(value))
    if isinstance(value, tuple):
        return Stored(name, list(value) if hasattr(value, "_fields") else [list(value)])
    if isinstance(value, bytes | bytearray):
        return Stored(name, [np.frombuffer(value, np.uint8)])
    if isinstance(value, dict):
        factory = [value.default_factory] if hasattr(value, "default_factory") else []
        return Stored(name, factory, [list(pair) for pair in value.items()])
    maker, args, *rest = value.__reduce_ex__(4)  # as pickle asks
    state = rest[0] if rest else None
    return (
        Stored(name, list(args), state)
        if maker is type(value)
        else Stored(name, None, value.__getstate__())
    )


def build(data: Any, tied: dict[int, Any] | None = None) -> Any:
    """The objects that plain data describes. Its names must be known to be safe."""
    tied = {} if tied is None else tied
    if isinstance(data, list):
        return [build(item, tied) for item in data]
    if isinstance(data, dict):
        return {key: build(item, tied) for key, item in data.items()}
    if not isinstance(data, Stored):
        return data
    if data.name == "reference":
        return resolve(data.args[0])
    maker, state = resolve(data.name), build(data.state, tied)
    made = maker.__new__(maker) if data.args is None else maker(*build(data.args, tied))
    if isinstance(made, dict):
        made.update(state or ())
    elif state is not None and hasattr(made, "__setstate__"):
        made.__setstate__(state)
    elif state is not None:
        vars(made).update(state)
    return made if data.tie is None else tied.setdefault(data.tie, made)


def with_texts(data: Any, convert: Callable[[str], Any]) -> Any:
    """Plain data with each of its texts converted."""
    if isinstance(data, Stored):
        args, state = with_texts([data.args, data.state], convert)
        return replace(data, args=args, state=state)
    if isinstance(data, dict):
        return {key: with_texts(item, convert) for key, item in data.items()}
    if isinstance(data, list):
        return [with_texts(item, convert) for item in data]
    return convert(data) if isinstance(data, str) else data


def stored_in(data: Any) -> Iterator[Stored]:
    if isinstance(data, Stored):
        yield data
        data = [data.args, data.state]
    if isinstance(data, list | dict):
        for item in data.values() if isinstance(data, dict) else data:
            yield from stored_in(item)
