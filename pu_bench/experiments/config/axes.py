"""The axes of a sweep: for each key, the values that it takes in turn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hydra.core.override_parser.types import ChoiceSweep, Glob, Override, RangeSweep

from pu_bench.errors import InputError
from pu_bench.experiments.config.composer import Composer, parse
from pu_bench.experiments.config.request import GROUPS, MOST_CELLS


@dataclass(frozen=True)
class Choice:
    """One value of one key."""

    key: str
    value: Any
    line: str  # the override that sets it
    adds: bool  # the line starts with +
    needs_hydra: bool  # it may choose a file, delete or merge; the others only set a value

    @classmethod
    def of(cls, override: Override) -> "Choice":
        key, value = override.key_or_group, override.value()
        may_be_group = "." not in key and not isinstance(value, int | float)
        needs_hydra = may_be_group or override.is_delete() or isinstance(value, dict)
        adds = override.is_add() or override.is_force_add()
        return cls(key, value, str(override.input_line), adds, needs_hydra)


Axes = dict[str, list[Choice]]


def read_axes(overrides: Sequence[Override], composer: Composer) -> Axes:
    """A later override of a key replaces an earlier one, but dictionaries add up, as in Hydra."""
    lines: dict[str, list[str]] = {}
    for place, override in enumerate(o for o in overrides if not o.is_hydra_override()):
        key = override.key_or_group
        _refuse_numbers_for_groups(override)
        merges = key in lines and isinstance(override.value(), dict)
        lines[f"{key} {place}" if merges else key] = _single_lines(override, composer)
    require_few(math.prod(map(len, lines.values())))  # before each value is parsed
    return {key: [Choice.of(override) for override in parse(each)] for key, each in lines.items()}


def axes_in_yaml(values: Mapping[str, Any] | None, composer: Composer) -> Axes:
    return read_axes(parse([f"{key}={value}" for key, value in (values or {}).items()]), composer)


def _refuse_numbers_for_groups(override: Override) -> None:
    """Hydra would answer `noise=0.2` with an error that names no setting."""
    key, value = override.key_or_group, override.value()
    values = value.list if isinstance(value, ChoiceSweep) else [value]
    if key in (*GROUPS, "experiment") and any(
        isinstance(value, int | float | dict | RangeSweep) for value in values
    ):
        meant = {"noise": "write noise.rate=", "prior": "write prior=fixed prior.value="}
        typed = str(override.input_line).partition("=")[2]
        hint = meant[key] + typed if key in meant else "pu-bench list gives them"
        raise InputError(f"{key}={typed}: {key} takes a name; {hint}")


def _single_lines(override: Override, composer: Composer) -> list[str]:
    """One override for each value of a sweep."""
    line, sweep = str(override.input_line), override.value()
    if not override.is_sweep_override():
        return [line]
    if not override.is_discrete_sweep():
        raise InputError(f"{line}: a grid needs a list or a range(), not an interval")
    if isinstance(sweep, Glob):
        values = sweep.filter(composer.options(override.key_or_group))
    elif isinstance(sweep, RangeSweep) and not (
        sweep.step and all(math.isfinite(n or 0) for n in (sweep.start, sweep.stop, sweep.step))
    ):
        raise InputError(f"{line}: a range needs finite ends, and a step other than 0")
    else:
        values = list(islice(override.sweep_string_iterator(), MOST_CELLS + 1))
    if len(values) > MOST_CELLS:
        raise InputError(f"{line[:100]} passes the limit of {MOST_CELLS:,} cells")
    if isinstance(sweep, RangeSweep) and isinstance(sweep.step, float):
        # Steps of 0.1 reach 0.30000000000000004, which must be the same cell as 0.3.
        rounded = (round(float(value), 12) + 0.0 for value in values)
        values = [str(value) for value in rounded if value != sweep.stop]
    if not values:
        raise InputError(f"{line} has no values")
    return [f"{override.get_key_element()}={value}" for value in dict.fromkeys(values)]


def narrowed(pinned: Axes, asked: Axes) -> Axes:
    """An extra grid keeps those of its pinned values that the command line also lists."""
    return {
        key: [pin for pin in pins if key not in asked or pin.value in [c.value for c in asked[key]]]
        for key, pins in pinned.items()
    }


def require_few(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"the sweep has {cells:,} cells, and the limit is {MOST_CELLS:,}")
