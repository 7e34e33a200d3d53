"""A *cell* is one point of a sweep's grid: a data set, labelling, noise, method, prior and seed.

A *condition* is all of that but the seed. Tables average a condition's cells.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pu_bench.components import Given, is_component, leaves, locate, options, parameters
from pu_bench.data import labelings
from pu_bench.data.pretrained import Pretrained
from pu_bench.errors import InputError
from pu_bench.experiments.config.hashing import digest
from pu_bench.experiments.config.method import Method, is_subclass
from pu_bench.experiments.config.metrics import name_in, read_metrics
from pu_bench.experiments.config.paths import without_folders
from pu_bench.experiments.config.request import RUN_CONTROLS, top_key
from pu_bench.experiments.config.schema import Config
from pu_bench.methods.balanced import Balanced
from pu_bench.methods.tuning import ESTIMABLE, Settings, list_trials
from pu_bench.saved.migrate import FIRST_PATHS, UNNAMED_IN_KEYS
from pu_bench.training.devices import resolve_device
from pu_bench.training.networks import CNN

LONGEST_NAME = 200


class Condition:
    def __init__(
        self,
        config: Config,
        names: dict[str, str],
        overrides: dict[str, str],
        part: str,
        read_keys: Collection[str],
        method: Method,
    ) -> None:
        self.config = config
        self.names = names  # the option chosen in each group
        # By key, as typed.
        self.overrides = {
            k: line for k, line in overrides.items() if top_key(k) not in RUN_CONTROLS
        }
        self.part = part  # "grid", or the name of one of the experiment's extra grids
        self.read_keys = read_keys  # those of `trainer` and `model` that a ${...} refers to
        self.method = method
        self.labeling = self._labeling()
        self.metrics = read_metrics(config.metrics, config.rank_by, config.tuning.metric)
        self.rank_by = config.rank_by and name_in(config.rank_by, self.metrics)
        self.settings = self._settings()
        value, offset = config.node("prior").get("value", 0), config.prior.offset
        if names["prior"] == "fixed" and not 0 < value + offset < 1:
            raise InputError(f"prior.offset={offset} takes prior.value={value} outside (0, 1)")
        # A CNN would take 768 numbers for an RGB image of 16 × 16 pixels, and train without a word.
        targets = (locate(v) for key, v in leaves(self.settings["method"]) if key == "_target_")
        if config.encoder.name and CNN in targets:
            raise InputError(
                f"model=cnn needs pixels, and the encoder {config.encoder.name} gives vectors; "
                "use model=mlp or encoder=none"
            )

    def _settings(self) -> dict[str, Any]:
        """All that affects the result, bar the seed, the data and the code."""
        config = self.config
        settings = {
            "dataset": config.dataset.model_dump(exclude={"suggests"}),
            "noise": config.node("noise"),
            "method": self._checked(self.method),
            "split": config.split.model_dump(exclude_defaults=True),
            "labeling": config.labeling.model_dump(exclude_defaults=True, exclude={"bias"})
            | self.labeling,
        }
        if not self.method.takes_checked:
            settings["labeling"].pop("checked", None)
        if config.labeling.count:
            del settings["labeling"]["frequency"]
        if config.encoder.name:
            settings["encoder"] = config.encoder.model_dump(exclude_defaults=True)
        if search := config.tuning.search(self.overrides):
            # A trial may use a setting that the method as it is configured does not.
            settings |= {"tuning": search, "method": dict(self.method.node)}
        if criterion := self._criterion(search):
            measure = self.metrics[criterion]
            settings["criterion"] = {
                "name": criterion,
                "sign": measure.metric.sign,
                "by": measure.node,
            }
        return settings | ({"prior": config.prior.model_dump()} if self.method.takes_prior else {})

    def _labeling(self) -> dict[str, Any]:
        """The node of the labelling. A bias with no labelling chosen means `obvious`."""
        node, bias = dict(self.config.node("labeling")), self.config.labeling.bias
        if self.config.labeling.count and "labeling.frequency" in self.overrides:
            raise InputError("give labeling.count or labeling.frequency, not both")
        target = locate(node["_target_"])
        is_implied = target is labelings.random and "labeling" not in self.overrides
        if target is labelings.obvious or is_implied:
            name = "obvious" if bias else "random"
            if is_implied and (bias or self.names["labeling"] == "random"):
                self.names = self.names | {"labeling": name}
            node = {"_target_": f"{labelings.__name__}.{name}"}
        takes_bias = "bias" in parameters(locate(node["_target_"]))
        return node | (
            {"bias": bias} if takes_bias and (bias or "labeling.bias" in self.overrides) else {}
        )

    def _criterion(self, search: dict[str, Any] | None) -> str | None:
        """The metric that chooses its settings, if that is not the usual criterion."""
        if not (self.config.tuning.metric and (search or self.config.split.validation_size)):
            return None
        name = name_in(self.config.tuning.metric, self.metrics)
        if name in ESTIMABLE or (search and search["by"] == "oracle"):
            return name
        if search:
            raise InputError(
                f"tuning sees no true labels, and cannot estimate {name}. As tuning.metric, give one of "
                f"{', '.join(ESTIMABLE)}, or null for the usual criterion"
            )
        return None

    @property
    def criterion(self) -> str | None:
        return self.settings["criterion"]["name"] if "criterion" in self.settings else None

    def _checked(self, method: Method) -> dict[str, Any]:
        return method.checked_settings(self.names["method"], self.config.labeling.scenario)

    def is_reached_by(self, key: str) -> bool:
        """Whether a key can affect it. Only some methods read `trainer`, `model` or checked rows."""
        if key == "labeling.checked":
            return self.method.takes_checked or not self.config.labeling.checked
        if key == "labeling.bias":
            takes_it = "bias" in parameters(locate(self.config.node("labeling")["_target_"]))
            return takes_it or "bias" in self.labeling or not self.config.labeling.bias
        if top_key(key) not in ("trainer", "model"):
            return True
        return any(
            f"{key}.".startswith(f"{read}.") or read.startswith(f"{key}.")
            for read in self.read_keys
        )

    @cached_property
    def trials(self) -> list[Settings]:
        """The settings that tuning chooses among. There are none if the method is not tuned."""
        search = self.settings.get("tuning")
        return list_trials(search["space"], search["authors"], search["trials"]) if search else []

    def check_trials(self) -> None:
        for trial in self.trials:
            try:
                self._checked(self.method.in_trial(trial))
            except InputError as error:
                raise InputError(f"in the search of {self.names['method']}, {error}") from error

    @cached_property
    def pretrained(self) -> Pretrained | None:
        """The encoder of its texts or images."""
        name, size = self.config.encoder.name, self.config.encoder.size
        return Pretrained(name, size=size, device=self.config.device) if name else None

    @cached_property
    def identity(self) -> dict[str, Any]:
        """Its settings that differ from their defaults, which a cell's key hashes."""
        return _without_defaults(self.settings)

    @cached_property
    def portable_identity(self) -> dict[str, Any]:
        return _without_defaults(without_folders(self.settings))

    @cached_property
    def has_real_noise(self) -> bool:
        """Whether the data's own labels decide the noise rate."""
        return "own_labels" in parameters(locate(self.config.node("noise")["_target_"]))

    @cached_property
    def has_own_method(self) -> bool:
        """Whether its method or its loss is the user's, and not one that is shipped."""
        name, loss = self.names["method"], self.method.node.get("loss", "")
        is_shipped = name in options("method") or name.startswith(("reference/", "chen2026/"))
        return not is_shipped or not isinstance(loss, str) or "." in loss

    @cached_property
    def has_objects(self) -> bool:
        """Whether some setting is a Python object, and not something that can be typed."""
        return any(isinstance(value, Given) for _, value in leaves(self.settings))

    @property
    def checked_rows(self) -> int:
        """How many training rows' true classes the method is to get."""
        return self.config.labeling.checked if self.method.takes_checked else 0

    @cached_property
    def sees_true_labels(self) -> bool:
        """Whether the true labels reach the method, as labels, checked rows, π and η, or a choice."""
        prior, method = locate(self.config.node("prior")["_target_"]), self.method
        by_prior = method.takes_prior and "true_labels" in parameters(prior)
        by_tuning = self.settings.get("tuning", {}).get("by") == "oracle"
        return any([method.supervised, method.knows_rates, by_prior, by_tuning, self.checked_rows])

    @cached_property
    def params(self) -> dict[str, str]:
        """The settings as MLflow params, under the keys that a user would override."""
        config, settings = self.config, dict(self.settings)
        params = {group: self.names[group] for group in ("dataset", "method", "labeling", "noise")}
        params["noise.rate"] = "0.0"  # for a noise that has none
        if criterion := settings.pop("criterion", None):
            params["tuning.metric"] = criterion["name"]
        for group in ("encoder", "prior", "tuning"):
            params[group] = self.names[group] if group in settings else "none"
        method = settings["method"] = dict(settings["method"])
        if method.get("model") == config.node("model"):
            params["model"], settings["model"] = self.names["model"], method.pop("model")
        trainer = config.trainer.model_dump()
        settings["trainer"] = {k: method.pop(k) for k in trainer if method.get(k, ()) == trainer[k]}
        settings["method"] = self.method.defaults() | method
        searched = {key for trial in self.trials for key in trial}  # a run logs its choice of these
        return params | {
            key: str(value)
            for key, value in flatten(settings).items()
            if key.removeprefix("method.").removeprefix("trainer.") not in searched
        }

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
        return {"noise.rate": 0.0} | flatten(self.config.model_dump())

    @cached_property
    def place(self) -> str:
        """Where it lies in its sweep. Two places share keys if the method ignores how they differ."""
        return digest([self.part, self.names, [repr(self.value(key)) for key in self.overrides]])


@dataclass(frozen=True)
class Cell:
    condition: Condition
    seed: int

    @property
    def config(self) -> Config:
        return self.condition.config

    def estimator(self, trial: Settings | None = None, /, **supplied: Any) -> Any:
        """The unfitted estimator. It gets the `supplied` values that its class asks for."""
        config, method = self.config, self.condition.method.in_trial(trial or {})
        # Other libraries know "cpu" and "cuda", but not "auto".
        device = config.device if method.is_ours else resolve_device(config.device)
        scenario = config.labeling.scenario
        seeds = {"random_state": self.seed, "seed": self.seed}  # some libraries use the second name
        return method.build(scenario=scenario, device=device, **seeds, **supplied)

    @cached_property
    def key(self) -> str:
        """The hash of the settings, by which the cell's runs are found in the store."""
        return self._key_of(self.condition.identity)

    @property
    def portable_key(self) -> str:
        """The key that it would have if its files lay in the working folder. Exports use it."""
        return self._key_of(self.condition.portable_identity)

    def _key_of(self, identity: dict[str, Any]) -> str:
        condition = self.condition
        names = {group: n for group, n in condition.names.items() if group in condition.settings}
        for group in ("encoder", "labeling"):  # whose settings say all, however they were chosen
            names.pop(group, None)
        return digest([names, identity | {"seed": self.seed}])

    @property
    def params(self) -> dict[str, str]:
        return self.condition.params | {"seed": str(self.seed)}

    @property
    def name(self) -> str:
        return self.named_by(())

    def named_by(self, swept: Collection[str]) -> str:
        """Its name, with the seed and the `swept` keys first, since a list of runs cuts names short."""
        params = self.params
        rate = "" if self.condition.has_real_noise else f"={params['noise.rate']}"
        words = {key: params[key] for key in ("method", "dataset")}
        words["noise"] = params["noise"] + rate
        for key in ("prior", "seed", *self.condition.overrides):
            if key in params and key != "noise.rate":
                words.setdefault(key, f"{key}={without_folders(params[key])}")
        first = {key.replace("noise.rate", "noise") for key in (*swept, "seed")} if swept else set()
        return " ".join(words[key] for key in sorted(words, key=lambda key: key not in first))[
            :LONGEST_NAME
        ]

    def value(self, key: str) -> Any:
        return self.seed if key == "seed" else self.condition.value(key)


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
    target = locate(value["_target_"]) if is_component(value) else None
    if target and isinstance(path := value["_target_"], str):  # a key outlasts a move of its code
        value = {**value, "_target_": FIRST_PATHS.get(path, path)}
        if path in UNNAMED_IN_KEYS:
            del value["_target_"]
    defaults = {key: p.default for key, p in parameters(target).items()} if target else {}
    if is_subclass(target, Balanced):
        # An identity with no `balance` is that of the method as published, whatever the default.
        value, defaults["balance"] = {"balance": defaults.get("balance", False), **value}, False
    return {
        key: _without_defaults(item)
        for key, item in value.items()
        if key not in defaults or isinstance(item, Given) or repr(item) != repr(defaults[key])
    }
