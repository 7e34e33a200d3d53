"""Call a function that a user may have written, and name its file when it is at fault.

A *plug-in* is a labelling, a noise, a metric or a report. It asks for its inputs by their names.
"""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from pu_bench.checks import is_built_in
from pu_bench.errors import InputError, PluginError

Plugin = Callable[..., Any]
BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def unwrapped(plugin: Any) -> Any:
    return unwrapped(plugin.func) if isinstance(plugin, partial) else plugin


def whereabouts(plugin: Any) -> str:
    """As in "by_age (my_paper.py, line 12)"."""
    code = unwrapped(plugin)
    code = code if inspect.isroutine(code) or inspect.isclass(code) else type(code)
    with suppress(TypeError, OSError):  # a notebook's class has no file
        file, line = Path(inspect.getfile(code)), inspect.getsourcelines(code)[1]
        file = file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file
        return f"{code.__name__} ({file}, line {line})"
    return str(code.__name__)


def fault(role: str, plugin: Any, cause: str) -> PluginError:
    return PluginError(f"the {role} {whereabouts(plugin)} {cause}")


def inputs_of(plugin: Plugin, role: str, offered: Collection[str]) -> list[str]:
    """Those of `offered` that it asks for. It is refused if it needs anything else."""
    arguments = inspect.signature(plugin).parameters.values()
    for argument in arguments:
        is_needed = argument.default is argument.empty and "VAR" not in argument.kind.name
        if is_needed and not (argument.name in offered and argument.kind in BY_NAME):
            raise fault(
                role,
                plugin,
                f"needs the argument {argument.name}. It may take any of {', '.join(offered)} by "
                "name, and any other needs a default or a value in its YAML",
            )
    if any(argument.kind is argument.VAR_KEYWORD for argument in arguments):
        return list(offered)
    return [argument.name for argument in arguments if argument.name in offered]


def call(plugin: Plugin, role: str, **offered: Any) -> Any:
    """Call it with the inputs that it asks for. A user's gets copies, which it may write to."""
    inputs = {name: offered[name] for name in inputs_of(plugin, role, offered)}
    if is_built_in(unwrapped(plugin)):
        return plugin(**inputs)
    with blamed(role, plugin):
        return plugin(**{n: v.copy() if hasattr(v, "copy") else v for n, v in inputs.items()})


@contextmanager
def blamed(role: str, plugin: Any) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise fault(role, plugin, f"raised {type(error).__name__}: {error}") from error


def require_arguments(plugin: object, role: str, **counts: int) -> None:
    """Refuse an object whose methods cannot take these numbers of positional arguments."""
    for name, count in counts.items():
        try:
            inspect.signature(getattr(plugin, name)).bind(*[None] * count)
        except TypeError as error:
            raise fault(
                role, plugin, f"has a {name} that cannot take {count} arguments: {error}"
            ) from None
