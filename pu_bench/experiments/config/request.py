"""What a command line or a call of `sweep` asks for. Both come down to Hydra's overrides."""

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from hydra.core.override_parser.types import Quote, QuotedString

from pu_bench.errors import InputError
from pu_bench.report.runs import is_of_the_problem
from pu_bench.secrets import with_passwords_moved

GROUPS = ("dataset", "encoder", "labeling", "noise", "method", "model", "prior", "tuning")
MOST_CELLS = 100_000
# These say where and how a sweep runs. They affect no result, so they are not logged.
RUN_CONTROLS = (
    "output_dir",
    "tracking",
    "force",
    "baseline",
    "experiment",
    "workers",
    "dry_run",
    "save",
)
# These choose what is measured and shown. They are no part of a cell's identity, and cannot be swept.
MEASURES = ("metrics", "rank_by")


@dataclass(frozen=True)
class Request:
    overrides: tuple[str, ...] = ()
    multirun: bool = False
    config_dirs: tuple[str, ...] = ()  # as typed
    config_name: str | None = None  # a user's own root config, in one of those folders
    objects: Mapping[tuple[str, str], Any] = field(default_factory=dict)  # by key and name

    def __post_init__(self) -> None:
        lines = tuple(with_passwords_moved(line, is_override=True) for line in self.overrides)
        object.__setattr__(self, "overrides", lines)

    def plus(self, *overrides: str) -> "Request":
        return replace(self, overrides=(*self.overrides, *overrides))

    @property
    def folders(self) -> list[Path]:
        return [Path(folder).expanduser().absolute() for folder in self.config_dirs]

    @property
    def search_path(self) -> list[str]:
        """The overrides that tell Hydra where else to look for YAML files."""
        return [line for line in self.overrides if line.startswith("hydra.searchpath=")]

    def for_experiment(self, name: str) -> "Request":
        others = [line for line in self.overrides if not line.startswith("experiment=")]
        return replace(self, overrides=(f"experiment={name}", *others))

    @property
    def changes(self) -> list[str]:
        """The overrides that can affect a result."""
        return [line for line in self.overrides if top_key(line) not in (*RUN_CONTROLS, "hydra")]

    def command(self, verb: str, overrides: Iterable[str]) -> str:
        """A command with those overrides, which finds the same config files as this request."""
        flags = [f"--config-dir={folder}" for folder in self.config_dirs]
        flags += [f"--config-name={self.config_name}"] if self.config_name else []
        return shlex.join(["pu-bench", verb, *flags, *self.search_path, *overrides])


def sets_the_problem(line: str) -> bool:
    """Whether a key or an override decides the rows and labels, and not how they are learnt from."""
    return is_of_the_problem(re.split("[=@/]", line.lstrip("+~"))[0]) or "labeling.checked" in line


def top_key(line: str) -> str:
    """The first part of a key or of an override: `trainer`, for `+trainer.lr=0.1`."""
    return re.split("[./=@]", line.lstrip("+~"))[0]


def request_from_grid(grid: Mapping[str, Any]) -> Request:
    """An override for each key. An object is replaced by its name, and travels beside them."""
    lines, objects = [], dict[tuple[str, str], Any]()
    for typed_key, values in grid.items():
        key, words = typed_key.lstrip("+"), []
        if key in (*GROUPS, "experiment") and isinstance(values, str):
            words.append(values)  # left as it is, so that glob(*) works
        elif key == "save" and all(isinstance(value, str) for value in values):
            kinds = [values] if isinstance(values, str) else list(values)
            words.append(literal(kinds))  # the list is one value
        elif key in MEASURES:
            words.append(_measures(key, values, objects))
        else:
            for name, value in _named(key, values):
                if not _is_plain(value):
                    if objects.setdefault((key, name), value) is not value:
                        raise InputError(f"{key} has two values named {name}; name them in a dict")
                    value = name
                elif name not in ("", value):
                    raise InputError(f"{key}: only an object takes a name, so not {name}={value!r}")
                words.append(literal(value))
        if not words:
            raise InputError(f"{key} has no values")
        lines.append(f"{typed_key}={','.join(words)}")
    return Request(tuple(lines), multirun=True, objects=objects)


def _measures(key: str, values: Any, objects: dict[tuple[str, str], Any]) -> str:
    """The one value of `metrics` or `rank_by`. A function is replaced by its name."""
    names = []
    for name, value in _named(
        key, [values] if _is_plain(values) and isinstance(values, Mapping) else values
    ):
        if not _is_plain(value):
            objects["metrics", name], value = value, name
        names.append(literal(value))
    return f"[{','.join(names)}]" if key == "metrics" else ",".join(names)


def _named(key: str, values: Any) -> list[tuple[str, Any]]:
    """The values of one key. A plain one that was given no name has the empty name."""
    if isinstance(values, Mapping) and (key in GROUPS or not _is_plain(values)):
        return [(str(name), value) for name, value in values.items()]
    # A pipeline or a network can be iterated too, but is one value.
    is_one = isinstance(values, str | Mapping) or callable(values) or hasattr(values, "fit")
    values = [values] if is_one or not isinstance(values, Iterable) else values
    values = list(islice(values, MOST_CELLS + 1))
    return [("" if _is_plain(value) else name_of(value), value) for value in values]


def name_of(value: Any) -> str:
    return str(getattr(value, "__name__", type(value).__name__))


def _is_plain(value: Any) -> bool:
    if isinstance(value, Mapping | list | tuple):
        return all(map(_is_plain, value.values() if isinstance(value, Mapping) else value))
    return value is None or isinstance(value, str | int | float | np.generic | os.PathLike)


def literal(value: Any) -> str:
    """A plain value in the grammar of Hydra's overrides."""
    if isinstance(value, Mapping):
        return "{" + ",".join(f"{key}:{literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ",".join(map(literal, value)) + "]"
    if value is None:
        return "null"
    if isinstance(value, float | np.floating):
        return str(float(f"{value:.15g}"))  # as 0.1 + 0.2 is meant to be the cell at 0.3
    if not isinstance(value, str | os.PathLike):
        return str(value).lower()
    text = os.fspath(value)
    if re.fullmatch(r"(?!(null|true|false|inf|nan)$)[a-z_][\w./]*", text, re.ASCII | re.IGNORECASE):
        return text
    return QuotedString(text, Quote.single).with_quotes()
