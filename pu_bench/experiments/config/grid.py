"""Expand a request into its checked cells."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import OmegaConf, flag_override
from omegaconf.errors import ConfigAttributeError, ConfigKeyError, OmegaConfBaseException

from pu_bench.components import imported
from pu_bench.errors import InputError
from pu_bench.experiments.config.axes import Axes, Choice, grids_of, read_axes
from pu_bench.experiments.config.cell import Cell, Condition
from pu_bench.experiments.config.composer import Composer, clear_errors, not_a_setting
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.config.method import Method
from pu_bench.experiments.config.objects import Objects
from pu_bench.experiments.config.request import GROUPS, MEASURES, RUN_CONTROLS, Request, top_key
from pu_bench.experiments.config.resolving import (
    UNREADABLE,
    Values,
    resolved,
    resolved_seed,
    shared_keys_read,
    with_value,
)
from pu_bench.experiments.config.schema import SHARED_KEYS, Config, check_config, check_seed


class Grid:
    """The cells of a request. A single run is a grid of one."""

    def __init__(self, request: Request) -> None:
        imported.cache_clear()
        self.request, self.composer = request, Composer(request)
        self._objects = Objects(request.objects)
        self._methods: dict[str, Method] = {}
        overrides = self.composer.overrides
        self._hydra_lines = [str(o.input_line) for o in overrides if o.is_hydra_override()]
        single = [o for o in overrides if not (o.is_hydra_override() or o.is_sweep_override())]
        fixed = [c for (c,) in read_axes(single, self.composer).values() if c.needs_hydra]
        # What says how the cells run: the experiment, the launcher and the sweeper.
        shared = [choice for choice in fixed if "." not in choice.key and choice.key not in GROUPS]
        lines = [choice.line for choice in shared]
        self._base = copy.deepcopy(self.composer.compose([*self._hydra_lines, *lines]).config)
        self.hydra = self._base.hydra
        self.experiment: str | None = self.hydra.runtime.choices.get("experiment")
        self.is_multirun = request.multirun or self.hydra.mode == RunMode.MULTIRUN

    @cached_property
    def overridden(self) -> list[str]:
        """The keys that the request itself sets."""
        keys = []
        for override in self.composer.overrides:
            key, value = override.key_or_group, override.value()
            keys += [f"{key}.{inner}" for inner in value] if isinstance(value, dict) else [key]
        return keys

    @cached_property
    def cells(self) -> list[Cell]:
        """Every cell, once. The request's overrides replace the axes of its experiment."""
        with self._as_hydra_job():
            cells = [
                cell for part, axes in self._parts.items() for cell in self._expand(axes, part)
            ]
        conditions = dict.fromkeys(cell.condition for cell in cells)
        searches = {
            (c.method, repr(c.settings["tuning"])): c for c in conditions if "tuning" in c.settings
        }
        for condition in searches.values():
            condition.check_trials()
        return list({(cell.condition.place, cell.key): cell for cell in cells}.values())

    @cached_property
    def controls(self) -> Config:
        """Where and how to run: the first cell's config, which says that for all."""
        axes = {key: choices[:1] for key, choices in self._parts["grid"].items()}
        with self._as_hydra_job():
            (first,) = self._expand(axes, "grid")
        return first.config

    @cached_property
    def folder(self) -> Path:
        """The folder of the sweep's own summary."""
        self._base.output_dir = self.controls.output_dir.replace("${", r"\${")
        with self._as_hydra_job():
            return Path(self.hydra.sweep.dir).expanduser().absolute()

    @cached_property
    def _parts(self) -> dict[str, Axes]:
        """The axes of the main grid, and of the experiment's extra ones."""
        asked = read_axes(self.composer.overrides, self.composer)
        for key, choices in asked.items():
            if len(choices) > 1 and top_key(key) in (*RUN_CONTROLS, *MEASURES):
                raise InputError(f"{key} cannot be swept; give it one value")
            if len(choices) > 1 and not self.is_multirun:
                raise InputError(f"{key} has {len(choices)} values: add -m to sweep over them")
        if not self.is_multirun:
            return {"grid": asked}
        extras = OmegaConf.select(self._base, "experiment.extras", default={})
        return grids_of(self.hydra.sweeper.get("params"), extras, asked, self.composer)

    def _expand(self, axes: Axes, part: str) -> Iterator[Cell]:
        """The cells of one grid. Hydra composes the choices that need it; the rest are set on top."""
        if not all(axes.values()):
            return
        by_hydra = {key: axis for key, axis in axes.items() if any(c.needs_hydra for c in axis)}
        on_top = [
            [replace(c, value=self._objects.stand_in(c) or c.value) for c in choices]
            for key, choices in axes.items()
            if key not in by_hydra
        ]
        inner = [choice for key in axes if key not in GROUPS for choice in axes[key]]
        for key, choices in by_hydra.items():
            if self._objects.is_set_on_object(choices[0], inner):
                raise InputError(f"{key} is inside an object; set it on the object itself")
        for files in product(*by_hydra.values()):
            on_objects = [c for c in files if self._objects.is_set_on_object(c, files)]
            values, names = self._compose([c for c in files if c not in on_objects])
            for choice in (*on_objects, *(choices[0] for choices in on_top)):
                values = self._set(values, choice, names)
            read_keys = shared_keys_read(values)
            conditions: dict[tuple[str, ...], Condition | None] = {}
            for chosen in product(*on_top):
                own = values
                for choice in (
                    c for c, axis in zip(chosen, on_top, strict=True) if c is not axis[0]
                ):
                    own = self._set(own, choice, names)
                lines = {c.key: c.line for c in (*files, *chosen) if c.key != "seed"}
                condition_of = partial(self._condition, names, lines, part, read_keys)
                # One condition serves all its seeds, unless some setting reads the seed.
                if (known := tuple(lines.values())) not in conditions:
                    conditions[known] = None
                    with suppress(OmegaConfBaseException):
                        conditions[known] = condition_of(own | {"seed": UNREADABLE})
                yield Cell(conditions[known] or condition_of(own), check_seed(resolved_seed(own)))

    def _condition(
        self,
        names: dict[str, str],
        lines: dict[str, str],
        part: str,
        read_keys: set[str],
        values: Values,
    ) -> Condition:
        filled = self._objects.filled(resolved(values, self._base))
        config = check_config(self._with_metrics(filled))
        # A method is checked by building it, so the conditions that share one share that work.
        if (key := digest([names["method"], node := config.node("method")])) not in self._methods:
            self._methods[key] = Method(node)
        return Condition(config, names, lines, part, read_keys, self._methods[key])

    def _with_metrics(self, values: dict[str, Any]) -> dict[str, Any]:
        """The config with a node in place of each name that means a function or a YAML file."""
        listed, own = values.get("metrics"), self._own_metrics
        if not (own and isinstance(listed, list)):
            return values
        also = [name for name in own if name == values["rank_by"] and name not in listed]
        return values | {"metrics": [own.get(str(entry), entry) for entry in (*listed, *also)]}

    @cached_property
    def _own_metrics(self) -> dict[str, Any]:
        files = (
            f for folder in self.composer.own_folders[::-1] for f in folder.glob("metric/*.yaml")
        )
        nodes = {file.stem: OmegaConf.to_container(OmegaConf.load(file)) for file in files}
        named = {n: {"name": n, **node} for n, node in nodes.items() if isinstance(node, dict)}
        for name in (name for name, node in named.items() if node["name"] != name):
            raise InputError(f"metric/{name}.yaml has a name of its own; rename the file instead")
        return named | self._objects.metrics

    def _compose(self, chosen: Sequence[Choice]) -> tuple[Values, dict[str, str]]:
        """The config without its `hydra` node, and the option that each group has."""
        nodes = {c.key: node for c in chosen if (node := self._node_with_no_file(c))}
        in_files = [choice for choice in chosen if choice.key not in nodes]
        options = self._separable(in_files)
        others = [choice.line for choice in in_files if choice.key not in options]
        values, names = self.composer.combine([*self._hydra_lines, *others], options)
        names |= {choice.key: choice.value for choice in chosen if choice.key in nodes}
        # These two keep the root's keys, such as the rate.
        for group in nodes.keys() & {"labeling", "noise"}:
            shared = {k: v for k, v in values[group].items() if k in SHARED_KEYS[group]}
            nodes[group] = shared | nodes[group]
        values |= nodes
        if "hydra" in str([values, self.request.overrides]):  # as `${hydra:runtime.choices}` needs
            job_names: Any = HydraConfig.get().runtime.choices
            with flag_override(job_names, ["readonly", "struct"], False):
                job_names.update(names)
        return values, names

    def _node_with_no_file(self, choice: Choice) -> dict[str, Any] | None:
        """The node of an option that no YAML file holds: an object, or `encoder=org/model`."""
        if stand_in := self._objects.stand_in(choice):
            return stand_in | self._objects.shared_settings(choice, self.overridden)
        if choice.key == "encoder" and "/" in str(choice.value):
            return {"name": choice.value, "size": None}
        return None

    def _separable(self, chosen: Sequence[Choice]) -> dict[str, str]:
        """The options that can be composed apart from the other choices, by group.

        One cannot if another choice sets a key inside it. None can beside a user's file, which may
        set any key.
        """
        if any(self.composer.is_own(choice.key, choice.value) for choice in chosen):
            return {}
        options = {c.key: c.line for c in chosen if c.key in GROUPS and c.line.startswith(c.key)}
        entered = {top_key(choice.key) for choice in chosen if choice.key not in options}
        return {group: line for group, line in options.items() if group not in entered}

    def _set(self, values: Values, choice: Choice, names: dict[str, str]) -> Values:
        """Set one value. As in Hydra, a new key needs a +, unless it lies inside an object."""
        in_object = any(
            choice.key.startswith(f"{key}.") and names.get(key, name) == name
            for key, name in self.request.objects
        )
        adds = choice.adds or in_object
        try:
            return with_value(values, choice.key, choice.value, adds)
        except (ConfigAttributeError, ConfigKeyError) as error:
            group = top_key(choice.key)
            of = f"{group}={names[group]}" if group in names else "this config"
            raise InputError(not_a_setting(choice.key, of)) from error

    @contextmanager
    def _as_hydra_job(self) -> Iterator[None]:
        """Let `${hydra:...}` resolve, as it does inside a Hydra application."""
        callers, hydra = HydraConfig.instance().cfg, self.hydra
        lines = [str(o.input_line) for o in self.composer.overrides if not o.is_hydra_override()]
        with flag_override(hydra, "readonly", False):
            hydra.overrides.task, hydra.job.override_dirname = lines, ",".join(sorted(lines))
            folder = "${hydra.sweep.dir}" if self.is_multirun else "${hydra.run.dir}"
            hydra.runtime.output_dir, hydra.runtime.cwd = folder, str(Path.cwd())
        HydraConfig.instance().set_config(self._base)
        try:
            with clear_errors():
                yield
        finally:
            HydraConfig.instance().cfg = callers
