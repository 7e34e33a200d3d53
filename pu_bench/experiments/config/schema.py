"""Check a composed config. The root's schema is here; a group's is its `_target_`'s signature."""

from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from pu_bench.checks import (
    Count,
    Device,
    Momentum,
    NonNegative,
    Positive,
    Scenario,
    Seed,
    Share,
    Switch,
    check_arguments,
    is_built_in,
)
from pu_bench.components import SEARCH, Given, is_component, locate, parameters
from pu_bench.data.preprocessing import Preprocess
from pu_bench.errors import InputError
from pu_bench.experiments.config.request import GROUPS, name_of
from pu_bench.methods.tuning import list_trials
from pu_bench.plugins import whereabouts
from pu_bench.training.schedules import Schedule

# Arguments that the runner supplies, and so are no settings of a group.
SUPPLIED = {
    "X",
    "s",
    "y",
    "rng",
    "own_labels",
    "draw_labels",
    "true_labels",
    "seed",
    "scenario",
    "random_state",
    "device",
}


class Section(BaseModel):
    """A key that is left at its default here is no part of a cell's identity."""

    model_config = ConfigDict(strict=True, allow_inf_nan=False, extra="forbid")


class SplitSettings(Section):
    test_size: Share
    validation_size: Annotated[float, Field(ge=0, lt=1)] = 0.0
    prior: Share | None = None
    train_rows: Count | None = None


class EncoderSettings(Section):
    name: str | None = None
    size: Count | None = None


class TrainerSettings(Section):
    epochs: Count
    lr: Positive
    batch_size: Count
    momentum: Momentum
    weight_decay: NonNegative
    optimizer: Literal["sgd", "adam"] = "sgd"
    schedule: Schedule = "constant"
    precision: Literal["float32", "bfloat16"] = "float32"
    patience: Count | None = None
    balance: Switch = "auto"


class TuningSettings(Section):
    by: Literal["labels", "oracle"] | None = None
    trials: Count = 8
    metric: str | None = None
    # These two come from the method's `_search_`, unless they are given here.
    space: dict[str, Annotated[list[Any], Field(min_length=1)]] | None = None
    authors: dict[str, Any] | None = None

    def search(self, overridden: Collection[str]) -> dict[str, Any] | None:
        """What decides the trials, or None if there is nothing to choose.

        A setting that an override names is fixed, and so is not searched.
        """
        fixed = {key.removeprefix("method.").removeprefix("trainer.") for key in overridden}
        space, authors = (
            {key: value for key, value in (part or {}).items() if key not in fixed}
            for part in (self.space, self.authors)
        )
        if not self.by or len(list_trials(space, authors, self.trials)) == 1:
            return None
        return {"by": self.by, "trials": self.trials, "space": space, "authors": authors}


class TrackingSettings(Section):
    uri: str | None
    also: list[str] = Field(default_factory=list)


class ExperimentSettings(Section):
    report: str | None = None
    extras: dict[str, dict[str, Any]] = Field(default_factory=dict)


class Group(Section):
    """The keys declared on a subclass are the runner's. The rest go to the `_target_`."""

    model_config = ConfigDict(extra="allow")


class DatasetGroup(Group):
    preprocess: Preprocess = "auto"
    suggests: dict[str, Any] = Field(default_factory=dict)  # read by interpolation alone


class LabelingGroup(Group):
    frequency: Annotated[float, Field(gt=0, le=1)]
    count: Count | None = None
    scenario: Scenario
    bias: float = 0.0  # goes to a labelling that has such an argument
    checked: Annotated[int, Field(ge=0)] = 0


# The keys that the root config gives every option of a group.
SHARED_KEYS = {"labeling": tuple(LabelingGroup.model_fields), "noise": ("rate",)}


class PriorGroup(Group):
    offset: Annotated[float, Field(gt=-1, lt=1)] = 0.0


class Config(Section):
    """All of a cell's config but its seed."""

    dataset: DatasetGroup
    encoder: EncoderSettings = EncoderSettings()
    noise: Group
    method: Group
    model: Group
    prior: PriorGroup
    tuning: TuningSettings = TuningSettings()
    experiment: ExperimentSettings = ExperimentSettings()
    device: Device
    split: SplitSettings
    labeling: LabelingGroup
    trainer: TrainerSettings
    metrics: list[Any] = Field(default_factory=list)
    rank_by: str | None = None
    baseline: str | int | float | None
    force: bool
    dry_run: bool = False
    save: list[Literal["scores", "model", "curves"]] = Field(default_factory=list)
    workers: Annotated[int, Field(ge=0)] | None = None
    output_dir: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True, strict=False)]
    tracking: TrackingSettings

    def node(self, group: str) -> dict[str, Any]:
        """A group's `_target_` and its arguments."""
        node: dict[str, Any] = getattr(self, group).model_extra
        return node

    @property
    def folder(self) -> Path:
        return Path(self.output_dir).expanduser().absolute()


def check_seed(seed: Seed) -> int:
    return int(check_arguments(check_seed, {"seed": seed})["seed"])


def check_config(values: dict[str, Any]) -> Config:
    """The typed config, with one spelling for each number, or an InputError naming the key."""
    try:
        config = Config.model_validate(_with_search_moved(values))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            raise InputError(f"{key} is not a setting; pu-bench run --help lists them") from None
        if problem["type"] == "missing":
            raise InputError(f"{key} is missing") from None
        if problem["type"] == "list_type":
            raise InputError(f"{key} takes a list, as in {key}=[{problem['input']}]") from None
        demand = problem["msg"].removeprefix("Input ")
        raise InputError(f"{key}={problem['input']!r}: {demand}") from None
    # The model comes before the method that holds it, so that an error names model.hidden.
    _drop_unused_rate(config.node("noise"))
    for group in ("dataset", "labeling", "noise", "prior", "model", "method"):
        config.node(group).update(check_node(config.node(group), group))
    return config


def _drop_unused_rate(noise: dict[str, Any]) -> None:
    """The root config gives every noise a rate of 0, which one with no such argument may ignore."""
    if noise.get("rate") == 0 and isinstance(noise.get("_target_"), str | Given):
        accepted = parameters(locate(noise["_target_"]))
        if "rate" not in accepted:
            del noise["rate"]


def _with_search_moved(values: dict[str, Any]) -> dict[str, Any]:
    """Move the search that a method's file declares to `tuning`, since it is no argument."""
    method, tuning = values.get("method"), values.get("tuning", {})
    if not (isinstance(method, dict) and SEARCH in method and isinstance(tuning, dict)):
        return values
    search = method[SEARCH] or {}
    if not (isinstance(search, dict) and search.keys() <= {"space", "authors"}):
        raise InputError(f"method.{SEARCH} should hold space, authors or both")
    if tuning.get("by"):
        tuning = tuning | {key: part for key, part in search.items() if tuning.get(key) is None}
    return values | {"method": {k: v for k, v in method.items() if k != SEARCH}, "tuning": tuning}


def check_node(node: dict[str, Any], key: str) -> dict[str, Any]:
    """A class's or function's arguments in their types, or an InputError naming the `key`."""
    if not isinstance(node.get("_target_"), str | Given):
        raise InputError(f"{key}._target_ should be the dotted path of a class or function")
    try:
        target = locate(node["_target_"])
    except InputError as error:
        raise InputError(f"{key}._target_: {error}") from error
    accepted = parameters(target)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in accepted.values())
    positional = ["_args_"] if "model" in key.split(".") else []  # as torch.nn.Sequential needs
    plain, nested = {}, {}
    for name, value in node.items():
        if name in SUPPLIED and key in GROUPS and not isinstance(value, Given):
            raise InputError(
                f"{key}.{name} is set by the runner; use seed, device or labeling.scenario"
            )
        if name == "prepare" and key == "method" and value is True:
            raise InputError(
                "method.prepare: a sweep prepares the rows, as dataset.preprocess says"
            )
        if name not in (*accepted, "_target_", "_partial_", *positional) and not takes_any:
            valid = ", ".join(other for other in accepted if other not in SUPPLIED) or "none"
            of = name_of(target) if is_built_in(target) else whereabouts(target)
            raise InputError(f"{key}.{name} is not a setting of {of}; it has {valid}")
        if name == "balance" and value == "auto" and name in accepted:
            # `trainer.balance` is "auto" by default, which a class with a plain switch takes as off.
            value = value if accepted[name].default == "auto" else False
        if is_component(value):
            nested[name] = check_node(value, f"{key}.{name}")
        elif not isinstance(value, Given):
            plain[name] = value
    # Other people's annotations may not be meant as checks.
    if target.__module__.startswith("pu_bench."):
        plain = check_arguments(target, plain, prefix=f"{key}.")
    return node | plain | nested
