"""Expand a request into its checked cells."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, flag_override
from omegaconf.errors import ConfigAttributeError, ConfigKeyError

from pu_bench.components import imported, leaves, locate
from pu_bench.errors import InputError
from pu_bench.experiments.config.axes import (
    Axes,
    Choice,
    axes_in_yaml,
    narrowed,
    read_axes,
    require_few,
)
from pu_bench.experiments.config.cell import Cell, Condition
from pu_bench.experiments.config.composer import Composed, Composer, clear_errors, not_a_setting
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.config.objects import Objects
from pu_bench.experiments.config.request import GROUPS, RUN_CONTROLS, Request
from pu_bench.experiments.config.resolving import resolved
from pu_bench.experiments.config.schema import (
    Config,
    Labeling,
    Split,
    Trainer,
    check_config,
    check_seed,
)
from pu_bench.training.networks import CNN


def _names_a_model(choice: Choice) -> bool:
    """As in `encoder=org/model` or `encoder=./folder`, which Hydra would take for a YAML file."""
    return choice.key == "encoder" and "/" in str(choice.value)


def _bearing_on(group: str, choices: Sequence[Choice]) -> list[Choice]:
    """Without the other groups' options, but for those in which another choice sets a key."""
    needed = {group} | {c.key.partition(".")[0] for c in choices if c.key not in GROUPS}
    return [choice for choice in choices if choice.key not in GROUPS or choice.key in needed]


def _with_later_keys(values: dict[str, Any]) -> dict[str, Any]:
    """A root config from an earlier release lacks keys that the methods' files now refer to."""
    filled = dict(values)
    for name, section in (("split", Split), ("labeling", Labeling), ("trainer", Trainer)):
        if isinstance(values.get(name), dict):
            fields = section.model_fields.items()
            filled[name] = {k: f.default for k, f in fields if not f.is_required()} | values[name]
    return filled


def _read_keys(config: DictConfig) -> set[str]:
    """The keys of `trainer` and `model` that the other groups' `${...}` refer to."""
    groups = [config.get(group) for group in ("method", "prior", "dataset", "noise", "encoder")]
    found = _referred_to(groups)
    return found | _referred_to([config.get("model")]) if "model" in found else found


def _referred_to(nodes: Sequence[Any]) -> set[str]:
    values = [OmegaConf.to_container(node) for node in nodes if OmegaConf.is_config(node)]
    texts = " ".join(str(value) for _, value in leaves(values) if "${" in str(value))
    return set(re.findall(r"[{:,] *\.*((?:trainer|model)\b[\w.]*)", texts))


def _refuse_cnn_on_vectors(condition: Condition) -> None:
    """It would take 768 numbers for an RGB image of 16 × 16 pixels, and train without a word."""
    if condition.pretrained and any(
        key == "_target_" and locate(value) is CNN
        for key, value in leaves(condition.settings["method"])
    ):
        raise InputError(
            f"model=cnn needs pixels, and the encoder {condition.pretrained.name} gives vectors; "
            "use model=mlp or encoder=none"
        )


class Grid:
    """The cells of a request. A single run is a grid of one."""

    def __init__(self, request: Request) -> None:
        imported.cache_clear()
        self.request, self.composer = request, Composer(request)
        self._objects = Objects(request.objects)
        overrides = self.composer.overrides
        self._hydra_lines = [str(o.input_line) for o in overrides if o.is_hydra_override()]
        single = [o for o in overrides if not (o.is_hydra_override() or o.is_sweep_override())]
        fixed = [c for (c,) in read_axes(single, self.composer).values() if c.needs_hydra]
        # What says how the cells run: the experiment, the launcher and the sweeper.
        shared = [choice for choice in fixed if "." not in choice.key and choice.key not in GROUPS]
        self._base = self._compose(shared).config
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
        """Each once. The request's overrides replace the axes of its experiment."""
        parts = self._parts()
        require_few(sum(math.prod(map(len, axes.values())) for axes in parts.values()))
        first = {key: choices[0] for key, choices in parts["grid"].items()}
        with clear_errors(), self._as_hydra_job():
            cells = [cell for part in parts for cell in self._expand(parts[part], part, first)]
        conditions = dict.fromkeys(cell.condition for cell in cells)
        for condition in conditions:
            _refuse_cnn_on_vectors(condition)
        searches = {digest([c.method.node, c.trials]): c for c in conditions if c.trials}
        for condition in searches.values():
            condition.check_trials()
        return list({cell.place: cell for cell in cells}.values())

    @cached_property
    def controls(self) -> Config:
        """Where and how to run. The first cell says it for all, so the others are not made."""
        axes = {key: choices[:1] for key, choices in self._parts()["grid"].items()}
        with clear_errors(), self._as_hydra_job():
            (first,) = self._expand(axes, "grid", {})
        return first.config

    @cached_property
    def folder(self) -> Path:
        """For the sweep's own summary."""
        self._base.output_dir = self.controls.output_dir.replace("${", r"\${")
        with clear_errors(), self._as_hydra_job():
            return Path(self.hydra.sweep.dir).expanduser().absolute()

    def _parts(self) -> dict[str, Axes]:
        """The main grid, and the experiment's extra ones."""
        asked = read_axes(self.composer.overrides, self.composer)
        for key, choices in asked.items():
            if len(choices) > 1 and key.partition(".")[0] in RUN_CONTROLS:
                raise InputError(f"{key} cannot be swept; give it one value")
            if len(choices) > 1 and not self.is_multirun:
                raise InputError(f"{key} has {len(choices)} values: add -m to sweep over them")
        if not self.is_multirun:
            return {"grid": asked}
        main = axes_in_yaml(self.hydra.sweeper.get("params"), self.composer) | asked
        extras = OmegaConf.select(self._base, "experiment.extras", default={})
        return {"grid": main} | {
            name: main | narrowed(axes_in_yaml(pinned, self.composer), asked)
            for name, pinned in extras.items()
        }

    def _expand(self, axes: Axes, part: str, first: dict[str, Choice]) -> Iterator[Cell]:
        if not all(axes.values()):
            return
        by_hydra = [key for key in axes if any(choice.needs_hydra for choice in axes[key])]
        on_top = [
            [replace(c, value=self._objects.stand_in(c) or c.value) for c in choices]
            for key, choices in axes.items()
            if key not in by_hydra
        ]
        inner = [choice for key in axes if key not in GROUPS for choice in axes[key]]
        for key in by_hydra:
            if self._objects.is_set_on_object(axes[key][0], inner):
                raise InputError(f"{key} is inside an object; set it on the object itself")
        reference = [self._plainest(axes[key], first.get(key)) for key in by_hydra]
        for files in product(*(axes[key] for key in by_hydra)):
            config, names = self._combine(files, reference)
            OmegaConf.copy_cache(self._base, config)  # so that `${now:}` is read once for all
            on_objects = [c for c in files if self._objects.is_set_on_object(c, files)]
            for choice in (*on_objects, *(choices[0] for choices in on_top)):
                self._set(config, choice, names)
            read_keys = _read_keys(config)
            conditions: dict[tuple[str, ...], tuple[dict[str, Any], Condition]] = {}
            for chosen, values in resolved(config, on_top):
                lines = {c.key: c.line for c in (*files, *chosen) if c.key != "seed"}
                seed, known = check_seed(values.pop("seed", None)), tuple(lines.values())
                # Checking is done once for all the seeds of a condition.
                if known not in conditions or conditions[known][0] != values:
                    checked = check_config(self._objects.filled(values))
                    conditions[known] = values, Condition(checked, names, lines, part, read_keys)
                yield Cell(conditions[known][1], seed)
            OmegaConf.copy_cache(config, self._base)

    def _plainest(self, choices: Sequence[Choice], first: Choice | None) -> Choice:
        """What stands for an axis while the others' options are composed: a shipped one if it can."""
        offered = [first, *choices] if first else choices
        return min(offered, key=lambda choice: self.composer.is_own(choice.key, choice.value))

    def _combine(
        self, chosen: Sequence[Choice], reference: Sequence[Choice]
    ) -> tuple[DictConfig, dict[str, str]]:
        """The config without its `hydra` node, and the option that each group has.

        Each shipped option fills its own group's node and no other. So Hydra composes it once,
        and its node replaces that of the `reference` option in every combination. A user's file
        may set any key, so each combination that has one is composed whole.
        """
        differing = [place for place, choice in enumerate(chosen) if choice != reference[place]]
        is_own = any(self.composer.is_own(c.key, c.value) for c in (*chosen, *reference))
        if is_own or any(chosen[place].key not in GROUPS for place in differing):
            reference, differing = chosen, []
        whole = self._compose(reference)
        values, names = (
            dict(whole.values),
            {group: str(whole.options.get(group)) for group in GROUPS},
        )
        for place in differing:
            group = chosen[place].key
            swapped = [*reference[:place], chosen[place], *reference[place + 1 :]]
            own = self._compose(_bearing_on(group, swapped))
            values[group], names[group] = own.values[group], own.options[group]
        for choice in chosen:
            if stand_in := self._objects.stand_in(choice):
                settings = self._objects.shared_settings(choice, self.overridden)
                values[choice.key], names[choice.key] = stand_in | settings, choice.value
            elif _names_a_model(choice):
                values["encoder"], names["encoder"] = (
                    {"name": choice.value, "size": None},
                    choice.value,
                )
        job_options: Any = HydraConfig.get().runtime.choices
        # A user's root config may list no `encoder`, so that key may be new.
        with flag_override(job_options, ["readonly", "struct"], False):
            job_options.update(names)
        config = OmegaConf.create(_with_later_keys(values))
        OmegaConf.set_struct(config, True)
        return config, names

    def _compose(self, chosen: Sequence[Choice]) -> Composed:
        objects = self._objects
        lines = [
            choice.line
            for choice in chosen
            if not (objects.stand_in(choice) or objects.is_set_on_object(choice, chosen))
            if not _names_a_model(choice)
        ]
        return self.composer.compose([*self._hydra_lines, *lines])

    def _set(self, config: DictConfig, choice: Choice, names: dict[str, str]) -> None:
        group = choice.key.partition(".")[0]
        in_object = any(
            choice.key.startswith(f"{key}.") and names.get(key, name) == name
            for key, name in self.request.objects
        )
        adds = choice.adds or in_object
        try:
            OmegaConf.update(config, choice.key, choice.value, merge=False, force_add=adds)
        except (ConfigAttributeError, ConfigKeyError) as error:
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
            hydra.runtime.output_dir = folder
        HydraConfig.instance().set_config(self._base)
        try:
            yield
        finally:
            HydraConfig.instance().cfg = callers
