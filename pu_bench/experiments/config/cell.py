"""A cell: one data set, noise, method, prior and seed, with the settings that identify it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from pu_bench.components import build, is_component, locate, parameters
from pu_bench.errors import InputError
from pu_bench.experiments.config.schema import Config
from pu_bench.methods.base import PUClassifier
from pu_bench.methods.registry import sees_true_labels, told_true_rates


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Cell:
    config: Config
    names: dict[str, str]  # the option chosen in each group
    overrides: dict[str, str] = field(default_factory=dict)  # by key, as typed
    part: str = "grid"  # or the name of one of the experiment's extras

    def estimator(self, **supplied: Any) -> Any:
        """The unfitted estimator. It gets the `supplied` values that its class asks for."""
        config = self.config
        return build(
            config.node("method"),
            scenario=config.labeling.scenario,
            device=config.device,
            random_state=config.seed,
            **supplied,
        )

    def reseeded(self, seed: int) -> "Cell":
        """The same cell under another seed, which needs no new check."""
        config = self.config.model_copy(update={"seed": seed})
        cell = Cell(config, self.names, self.overrides | {"seed": f"seed={seed}"}, self.part)
        for cached in ("settings", "_identity", "_values"):
            vars(cell)[cached] = getattr(self, cached) | {"seed": seed}
        vars(cell)["told_truth"] = self.told_truth
        return cell

    def check(self) -> None:
        """Refuse now what the method would refuse once the sweep is under way."""
        try:
            estimator = self.estimator()
            if isinstance(estimator, PUClassifier):
                estimator.check_settings()
        except InputError as error:
            raise InputError(f"method.{error}") from error
        except (TypeError, ValueError) as error:
            raise InputError(f"method={self.names['method']} cannot be built: {error}") from error
        if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise InputError("method._target_ should be a class with fit and predict")
        value, offset = self.config.node("prior").get("value", 0), self.config.prior.offset
        if self.names["prior"] == "fixed" and not 0 < value + offset < 1:
            raise InputError(f"prior.offset={offset} takes prior.value={value} outside (0, 1)")

    def takes(self, argument: str) -> bool:
        """Whether the method has this argument, and its config leaves it to the runner."""
        node = self.config.node("method")
        return argument in parameters(locate(node["_target_"])) and argument not in node

    @property
    def supervised(self) -> bool:
        return sees_true_labels(locate(self.config.node("method")["_target_"]))

    @property
    def told_rates(self) -> bool:
        return told_true_rates(locate(self.config.node("method")["_target_"]))

    @property
    def takes_prior(self) -> bool:
        """Whether the `prior` group reaches the method."""
        return self.takes("prior") and not self.told_rates

    @cached_property
    def told_truth(self) -> bool:
        """Whether the true labels reach the method, as its labels or through π and η."""
        prior = locate(self.config.node("prior")["_target_"])
        by_prior = self.takes_prior and "true_labels" in parameters(prior)
        return self.supervised or self.told_rates or by_prior

    @cached_property
    def settings(self) -> dict[str, Any]:
        """All that affects the result, bar the data and the code."""
        config = self.config
        unused: set[str] = getattr(self.estimator(), "unused_settings", set)()
        settings = {
            "dataset": config.dataset.model_dump(exclude={"suggests"}),
            "noise": config.node("noise"),
            "method": {k: v for k, v in config.node("method").items() if k not in unused},
            "seed": config.seed,
            "split": config.split.model_dump(exclude_defaults=True),
            "labeling": config.labeling.model_dump(exclude_defaults=True),
        }
        return settings | ({"prior": config.prior.model_dump()} if self.takes_prior else {})

    @cached_property
    def key(self) -> str:
        """The hash of the settings. With the hash of the data, it is the cell's identity."""
        names = {group: name for group, name in self.names.items() if group in self.settings}
        return digest([names, self._identity])

    @cached_property
    def _identity(self) -> dict[str, Any]:
        return dict(_without_defaults(self.settings))

    @cached_property
    def params(self) -> dict[str, str]:
        """The settings as MLflow params, under the keys that a user would override."""
        config, settings = self.config, dict(self.settings)
        params = {group: self.names[group] for group in ("dataset", "method", "noise")}
        params["prior"] = self.names["prior"] if "prior" in settings else "none"
        method = settings["method"] = dict(settings["method"])
        if method.get("model") == config.node("model"):
            params["model"], settings["model"] = self.names["model"], method.pop("model")
        trainer = config.trainer.model_dump()
        settings["trainer"] = {k: method.pop(k) for k in trainer if method.get(k, ()) == trainer[k]}
        return params | {key: str(value) for key, value in flatten(settings).items()}

    @property
    def name(self) -> str:
        words = "{method} {dataset} {noise}={rate} prior={prior} seed={seed}"
        name = words.format(rate=self.params["noise.rate"], **self.params)
        shown = {"method", "dataset", "noise", "noise.rate", "prior", "seed"}
        others = [key for key in self.overrides if key in self.params and key not in shown]
        return " ".join([name, *(f"{key}={self.params[key]}" for key in others)])[:200]

    def value(self, key: str) -> Any:
        """A group's option or a dotted key's value, as a table shows it."""
        if key in self.names:
            return self.names[key]
        if key not in self._values:
            return self.overrides.get(key, "=").split("=", 1)[-1]
        value = self._values[key]
        return value if isinstance(value, int | float | str) else str(value)

    @cached_property
    def _values(self) -> dict[str, Any]:
        return flatten(self.config.model_dump())


def flatten(tree: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in tree.items():
        is_branch = isinstance(value, Mapping)
        flat |= flatten(value, f"{prefix}{key}.") if is_branch else {f"{prefix}{key}": value}
    return flat


def _without_defaults(value: Any) -> Any:
    """Drop arguments at their defaults, so that adding an argument leaves old identities alone."""
    if not isinstance(value, Mapping):
        return value
    accepted = parameters(locate(value["_target_"])) if is_component(value) else {}
    return {
        key: _without_defaults(item)
        for key, item in value.items()
        if key not in accepted or repr(item) != repr(accepted[key].default)
    }
