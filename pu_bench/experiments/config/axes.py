"""The axes of a sweep: for each key, the values that it takes in turn."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from hydra.core.override_parser.types import ChoiceSweep, Glob, Override, RangeSweep

from pu_bench.errors import InputError
from pu_bench.experiments.config.composer import Composer, parse
from pu_bench.experiments.config.request import GROUPS, MEASURES, MOST_CELLS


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
        may_be_group = "." not in key and key not in MEASURES and not isinstance(value, int | float)
        needs_hydra = may_be_group or override.is_delete() or isinstance(value, dict)
        adds = override.is_add() or override.is_force_add()
        return cls(key, value, str(override.input_line), adds, needs_hydra)


Axes = dict[str, list[Choice]]
InYaml = Mapping[str, Any]  # axes as an experiment's file has them, as in {"seed": "0,1,2"}


def read_axes(overrides: Sequence[Override], composer: Composer) -> Axes:
    """Each key's choices. As in Hydra, a later override replaces an earlier one, but dicts add up."""
    lines: dict[str, list[str]] = {}
    for place, override in enumerate(o for o in overrides if not o.is_hydra_override()):
        key = override.key_or_group
        _refuse_numbers_for_groups(override)
        merges = key in lines and isinstance(override.value(), dict)
        lines[f"{key} {place}" if merges else key] = _single_lines(override, composer)
    _require_few(math.prod(map(len, lines.values())))  # before each value is parsed
    return {key: [Choice.of(override) for override in parse(each)] for key, each in lines.items()}


def grids_of(
    params: InYaml | None, extras: Mapping[str, InYaml], asked: Axes, composer: Composer
) -> dict[str, Axes]:
    """An experiment's main grid and its extra ones, with the axes that the command line asks for.

    Those replace the main grid's. An extra grid pins some axes, and keeps the pinned values that the
    command line also lists.
    """

    def read(axes: InYaml) -> Axes:
        return read_axes(parse([f"{key}={values}" for key, values in axes.items()]), composer)

    def is_asked(pin: Choice) -> bool:
        return pin.key not in asked or pin.value in [choice.value for choice in asked[pin.key]]

    grids = {"grid": read(params or {}) | asked}
    for name, pinned in extras.items():
        kept = {key: list(filter(is_asked, pins)) for key, pins in read(pinned).items()}
        grids[name] = grids["grid"] | kept
    _require_few(sum(math.prod(map(len, axes.values())) for axes in grids.values()))
    return grids


def _refuse_numbers_for_groups(override: Override) -> None:
    """Refuse `noise=0.2`, which Hydra would answer with an error that names no setting."""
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


def _require_few(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"the sweep has {cells:,} cells, and the limit is {MOST_CELLS:,}")
