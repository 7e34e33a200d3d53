"""Short hashes that are the same in every process."""

import dis
import hashlib
import inspect
import json
import os
import sys
import sysconfig
from collections.abc import Iterator, MappingView
from functools import cache, cached_property
from pathlib import Path
from pickle import PickleError
from types import CellType, CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

import numpy as np

STANDARD_LIBRARY = sysconfig.get_path("stdlib")
UNSET = CellType()  # a variable of a closure that has no value yet


def digest(value: Any) -> str:
    """The hash of plain values, such as settings. They may hold `Given` objects."""
    text = json.dumps(value, sort_keys=True, default=lambda given: f"{given.name}#{given.digest}")
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def content_hash(value: Any, *, with_code: bool) -> str:
    """The hash of any Python object. Functions and classes count by name unless `with_code`."""
    return ContentHasher(with_code).hash(value)


@cache
def is_installed(file: Path) -> bool:
    """Whether a source file is a library's, as opposed to the user's own."""
    in_python = file.is_relative_to(STANDARD_LIBRARY)
    return in_python or not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


class ContentHasher:
    """Hashes objects by what they hold, and the user's own code by its instructions as loaded.

    Pickles would not do: they name a function without saying what it does, and a notebook's cell
    has no file to read. `modules` collects the modules of the code that was met.
    """

    def __init__(self, with_code: bool) -> None:
        self.with_code = with_code
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[Any, str]] = {}  # holds each object, so no id is used again

    def hash(self, value: Any) -> str:
        if value is None or type(value) in (bool, int, float, complex, str):
            return repr(value)
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "a cycle"
            self._seen[id(value)] = value, digest([type(value).__name__, self._content(value)])
        return self._seen[id(value)][1]

    def _content(self, value: Any) -> Any:
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        if isinstance(value, np.ndarray) and value.dtype != object:
            return [str(value.dtype), value.shape, self._content(value.tobytes())]
        torch = sys.modules.get("torch")  # with none loaded, no value is of its types
        if torch and isinstance(value, torch.nn.Module):
            return [self.hash(type(value)), self.hash(_module_state(value))]
        if torch and isinstance(value, torch.Tensor) and torch.nn.parameter.is_lazy(value):
            return value.requires_grad
        if torch and isinstance(value, torch.Tensor):
            numbers = value.detach().cpu().to_dense().double().numpy()
            return [str(value.dtype), value.requires_grad, self._content(numbers)]
        if type(value) in (list, tuple) or isinstance(value, MappingView):
            return [self.hash(item) for item in value]
        if type(value) in (set, frozenset):
            return sorted(self.hash(item) for item in value)
        if type(value) in (dict, MappingProxyType):
            return [(self.hash(key), self.hash(item)) for key, item in value.items()]
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, type | FunctionType):
            return self._definition(value)
        if isinstance(value, CodeType):  # without its docstring and its line numbers
            steps = [step for step in dis.get_instructions(value) if step.opname != "NOP"]
            body = [(step.opname, self.hash(step.argval)) for step in steps]
            return [inspect.getargs(value), body]
        if isinstance(value, property | cached_property | staticmethod | classmethod):
            return [self.hash(getattr(value, a, None)) for a in ("fget", "func", "__func__")]
        # A cached function's state is only its name, and a wrapper may hold settings of its own.
        wrapped = getattr(value, "__wrapped__", None) if callable(value) else None
        return [self.hash(part) for part in (wrapped, *_state(value))]

    def _definition(self, value: type | FunctionType) -> Any:
        """A class or function: its name alone, or for the user's and for lambdas its code too."""
        module, name = str(value.__module__), value.__qualname__
        self.modules.add(module)
        is_own = _is_own(module)
        if not self.with_code or not (is_own or "<" in name):
            return [module, name]
        if isinstance(value, type):
            named = {k: v for k, v in vars(value).items() if callable(v) or k[:2] != "__"}
            held: Any = value.__bases__
        else:
            named = self._read_by(value) if is_own else {}
            closure = [cell.cell_contents for cell in value.__closure__ or () if cell != UNSET]
            held = value.__code__, value.__defaults__, value.__kwdefaults__, closure
        return [name, self.hash(held), self.hash(named)]

    def _read_by(self, function: FunctionType) -> dict[str, Any]:
        """What a function reads from outside itself, by name. The modules it imports are noted."""
        steps = list(_instructions(function.__code__))
        self.modules |= _imported_in(steps)
        words = {step.argval for step in steps if isinstance(step.argval, str)}
        attributes = {f".{key}": item for key, item in vars(function).items()}
        return _globals_read(function, steps) | environment_named(words) | attributes


def _state(value: Any) -> list[Any]:
    """What a pickle would rebuild the object from."""
    try:
        recipe = value.__reduce_ex__(4)
    except (TypeError, PickleError):  # a lock or an open file, which holds no setting
        return []
    parts = [recipe] if isinstance(recipe, str) else recipe
    return [list(part) if isinstance(part, Iterator) else part for part in parts]


def _module_state(module: Any) -> dict[str, Any]:
    """A torch module's state, bar its mode and its hooks' numbers, which differ by process."""
    from torch.utils.hooks import RemovableHandle

    state = module.__getstate__()
    return {
        name: list(item.values()) if "_hooks" in name and isinstance(item, dict) else item
        for name, item in (state if isinstance(state, dict) else {"state": state}).items()
        if name != "training" and not isinstance(item, RemovableHandle)
    }


def _is_own(module: str) -> bool:
    """Whether a module is the user's: not Python's, a library's or ours."""
    top = module.partition(".")[0]
    if top == "__main__":
        return True
    file = getattr(sys.modules.get(top), "__file__", None)
    return top not in {"pu_bench", *sys.stdlib_module_names} and not (
        file and is_installed(Path(file))
    )


def environment_named(words: set[str]) -> dict[str, str]:
    """The environment variables among the names and strings of some code, if it reads any."""
    if words.isdisjoint({"environ", "getenv"}):
        return {}
    return {f"${name}": os.environ[name] for name in sorted(words) if name in os.environ}


def _globals_read(function: FunctionType, steps: list[dis.Instruction]) -> dict[str, Any]:
    """The globals that a function reads, and what it may read from the user's own modules."""
    read = [step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")]
    variables = {k: v for k, v in function.__globals__.items() if k != "__file__"}  # it may move
    found = {name: variables[name] for name in read if name in variables}
    attributes = [step.argval for step in steps if step.opname in ("LOAD_ATTR", "LOAD_METHOD")]
    for name, module in list(found.items()):
        if isinstance(module, ModuleType) and _is_own(module.__name__):
            found |= {f"{name}.{a}": vars(module)[a] for a in attributes if a in vars(module)}
    return found


def _imported_in(steps: list[dis.Instruction]) -> set[str]:
    """The modules that a function's own import statements may name."""
    names, module = set(), ""
    for step in steps:
        if step.opname == "IMPORT_NAME":
            module = step.argval
            names.add(module)
        elif step.opname == "IMPORT_FROM":
            names.add(f"{module}.{step.argval}")
    return names


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for step in dis.get_instructions(code):
        yield step
        if isinstance(step.argval, CodeType):
            yield from _instructions(step.argval)
