"""Expand Hydra overrides into checked cells."""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, RangeSweep
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, MissingMandatoryValue

from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import Cell
from pu_bench.experiments.config.composition import Composer
from pu_bench.experiments.config.schema import GROUPS, check_config

MOST_CELLS = 100_000
# These say how a sweep runs, so its cells must agree on them.
SWEEP_WIDE = ("experiment", "output_dir", "tracking.uri", "force", "baseline", "dry_run", "workers")

# For each key, the overrides that it takes in turn.
Axes = dict[str, list[Override]]


def resolve(config: DictConfig) -> dict[str, Any]:
    """A composed config without its `hydra` node, as plain values."""
    try:
        values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} needs a value, as in {error.full_key}=...") from error
    return dict(values)


def make_cell(
    values: dict[str, Any],
    choices: Mapping[str, Any],
    overrides: Sequence[Override],
    part: str = "grid",
) -> Cell:
    typed = {override.key_or_group: str(override.input_line) for override in overrides}
    cell = Cell(check_config(values), {group: choices[group] for group in GROUPS}, typed, part)
    cell.check()
    return cell


@dataclass
class Grid:
    loader: ConfigLoader
    config_name: str

    def cells(self, arguments: Sequence[str]) -> list[Cell]:
        """The cells of a command line. Its overrides replace the axes of its experiment."""
        asked = self._axes(arguments)
        for key in SWEEP_WIDE:
            if len(asked.get(key, ())) > 1:
                raise InputError(f"{key} cannot be swept; give it one value")
        base = self.loader.load_configuration(self.config_name, list(arguments), RunMode.MULTIRUN)
        main = self._axes(_lines(base.hydra.sweeper.params)) | asked
        parts = {"grid": main}
        for name, pins in OmegaConf.select(base, "experiment.extras", default={}).items():
            parts[name] = main | _narrow(self._axes(_lines(pins)), asked)
        _require_few(sum(math.prod(map(len, axes.values())) for axes in parts.values()))
        composer = Composer(self.loader, self.config_name)
        return [cell for part in parts for cell in _expand(parts[part], part, composer)]

    def _axes(self, lines: Sequence[str]) -> Axes:
        parser = OverridesParser.create(self.loader)
        overrides = [o for o in parser.parse_overrides(list(lines)) if not o.is_hydra_override()]
        values = {override.key_or_group: _single_values(override) for override in overrides}
        _require_few(math.prod(map(len, values.values())))  # before each value is parsed
        return {key: parser.parse_overrides(lines) for key, lines in values.items()}


def _expand(axes: Axes, part: str, composer: Composer) -> Iterator[Cell]:
    if not all(axes.values()):
        return
    # Hydra itself handles groups, deletions and dictionaries, which merge into what is there.
    by_hydra = [
        key
        for key, values in axes.items()
        if composer.loader.get_group_options(key)
        or any(value.is_delete() or isinstance(value.value(), dict) for value in values)
    ]
    first = [str(axes[key][0].input_line) for key in by_hydra]
    by_value = {key: values for key, values in axes.items() if key not in by_hydra}
    for chosen in itertools.product(*(axes[key] for key in by_hydra)):
        config, choices = composer.compose([str(o.input_line) for o in chosen], first)
        yield from _cells_of(config, choices, chosen, by_value, part)


def _cells_of(
    config: DictConfig,
    choices: Mapping[str, Any],
    chosen: tuple[Override, ...],
    axes: Axes,
    part: str,
) -> Iterator[Cell]:
    """Resolving takes milliseconds, so a key that no interpolation mentions is set afterwards."""
    text = str([OmegaConf.to_container(config), [[o.input_line for o in v] for v in axes.values()]])
    mentioned = set(re.findall(r"\w+", " ".join(re.findall(r"\$\{[^'\"]*", text))))
    late = [
        key
        for key, values in axes.items()
        if mentioned.isdisjoint(key.split("."))
        and key.count(".") < 2
        and all(isinstance(override.value(), int | float) for override in values)
    ]
    early = [key for key in axes if key not in late]
    for settled in itertools.product(*(axes[key] for key in early)):
        # Every cell sets the same keys, so one copy of the config serves them all.
        for override in (*settled, *(axes[key][0] for key in late)):
            _apply(override, config, choices)
        values, checked = resolve(config), dict[tuple[Any, ...], Cell]()
        for rest in itertools.product(*(axes[key] for key in late)):
            for key, override in zip(late, rest, strict=True):
                group, _, name = key.rpartition(".")
                (values[group] if group else values)[name] = override.value()
            others = tuple(o.input_line for o in rest if o.key_or_group != "seed")
            if others in checked and isinstance(values["seed"], int) and values["seed"] >= 0:
                yield checked[others].reseeded(values["seed"])
            else:
                checked[others] = make_cell(values, choices, chosen + settled + rest, part)
                yield checked[others]


def _require_few(cells: int) -> None:
    if cells > MOST_CELLS:
        raise InputError(f"the sweep has {cells:,} cells, and the limit is {MOST_CELLS:,}")


def _lines(axes: Mapping[str, Any]) -> list[str]:
    return [f"{key}={values}" for key, values in axes.items()]


def _single_values(override: Override) -> list[str]:
    """One override for each value of a sweep."""
    key, sweep = override.get_key_element(), override.value()
    if not override.is_sweep_override():
        return [str(override.input_line)]
    if not override.is_discrete_sweep():
        raise InputError(
            f"{override.input_line}: a grid needs a list or a range(), not an interval"
        )
    values = list(itertools.islice(override.sweep_string_iterator(), MOST_CELLS + 1))
    if len(values) > MOST_CELLS:
        raise InputError(f"{override.input_line} passes the limit of {MOST_CELLS:,} cells")
    if isinstance(sweep, RangeSweep) and isinstance(sweep.step, float):
        # Steps of 0.1 reach 0.30000000000000004, which must be the same cell as 0.3.
        rounded = (round(float(value), 12) + 0.0 for value in values)
        values = [str(value) for value in rounded if value != sweep.stop]
    if not values:
        raise InputError(f"{override.input_line} has no values")
    return [f"{key}={value}" for value in values]


def _narrow(pins: Axes, asked: Axes) -> Axes:
    """An extra grid keeps those of its pinned values that the command line also lists."""
    return {
        key: [
            pin
            for pin in values
            if key not in asked or pin.value() in [override.value() for override in asked[key]]
        ]
        for key, values in pins.items()
    }


def _apply(override: Override, config: DictConfig, choices: Mapping[str, Any]) -> None:
    key, adds = override.key_or_group, override.is_add() or override.is_force_add()
    try:
        OmegaConf.update(config, key, override.value(), force_add=adds)
    except (ConfigAttributeError, ConfigKeyError) as error:
        group = key.split(".")[0]
        where = f" of {group}={choices[group]}" if group in GROUPS else ""
        raise InputError(f"{key} is not a setting{where}") from error
