"""Compose configs for many combinations of groups, which costs Hydra 0.1 s each."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from pu_bench.experiments.config.schema import GROUPS

Composed = tuple[dict[str, Any], dict[str, Any]]  # unresolved values, and each group's option


@dataclass
class Composer:
    loader: ConfigLoader
    config_name: str
    _done: dict[tuple[str, ...], Composed] = field(default_factory=dict)

    def compose(
        self, lines: Sequence[str], first: Sequence[str]
    ) -> tuple[DictConfig, dict[str, Any]]:
        """The config without its `hydra` node, and the choices. `first` is the sweep's first `lines`.

        Each of our own options fills its group's node and no other. So Hydra composes it once,
        beside the first options of the other groups, and combinations are put together from those.
        """
        base = first if self._separable(lines) else lines
        values, choices = map(dict, self._by_hydra(base))
        for place, line in enumerate(lines):
            group = line.partition("=")[0]
            if line != base[place]:
                own, chosen = self._by_hydra([*first[:place], line, *first[place + 1 :]])
                values[group], choices[group] = own[group], chosen[group]
        config = OmegaConf.create(values)
        OmegaConf.set_struct(config, True)
        return config, choices

    def _separable(self, lines: Sequence[str]) -> bool:
        providers = {source.provider for source in self.loader.get_sources()}
        keys = {line.partition("=")[0] for line in lines}
        return "command-line" not in providers and keys <= {*GROUPS, "experiment"}

    def _by_hydra(self, lines: Sequence[str]) -> Composed:
        if tuple(lines) not in self._done:
            config = self.loader.load_configuration(self.config_name, list(lines), RunMode.RUN)
            task = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
            values: Any = OmegaConf.to_container(task)
            self._done[tuple(lines)] = values, dict(config.hydra.runtime.choices)
        return self._done[tuple(lines)]
