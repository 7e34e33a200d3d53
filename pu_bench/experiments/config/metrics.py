"""The metrics that a config asks for, by a built-in name or as a function of the user's."""

import re
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from pu_bench import metrics, plugins
from pu_bench.checks import is_built_in
from pu_bench.components import Given, Node, build, locate
from pu_bench.errors import InputError
from pu_bench.metrics import BUILT_IN, Metric

INPUTS = ("y", "score", "probability", "prediction")
AT_K = re.compile(r"precision_at_([1-9]\d*)")
RESERVED = ("predicted_positive", "positive_share")  # every run logs these under test/ too


@dataclass(frozen=True)
class MetricFunction:
    """A metric, and the node of the function that measures it."""

    metric: Metric
    node: Node

    @classmethod
    def of(cls, entry: Any, key: str = "metrics") -> "MetricFunction":
        """From a name, a dotted path, or a node that may also give `name` and `higher_is_better`."""
        if isinstance(entry, str) and (top := AT_K.fullmatch(entry)):
            at_k = {"_target_": "pu_bench.metrics.precision_at_k", "k": int(top[1])}
            return cls(Metric(entry, f"Precision at {top[1]}", is_share=True), at_k)
        if isinstance(entry, str) and entry in BUILT_IN:
            return cls(BUILT_IN[entry], {"_target_": f"{metrics.__name__}.{entry}"})
        if isinstance(entry, str) and "." not in entry:
            raise InputError(
                f"{key}: unknown metric {entry!r}; choose from {', '.join(BUILT_IN)}, give k as in "
                "precision_at_100, or name a function, as in my_file.my_metric"
            )
        node = dict(entry) if isinstance(entry, dict) else {"_target_": entry}
        if not isinstance(node.get("_target_"), str | Given):
            raise InputError(f"{key}: {entry} should be a name, or have a function as its _target_")
        function = locate(node["_target_"])
        name = str(node.pop("name", getattr(function, "__name__", "")))
        if name in BUILT_IN and function is getattr(metrics, name) and len(node) == 1:
            return cls.of(name)
        if not re.fullmatch(r"\w+", name, re.ASCII) or name in (*BUILT_IN, *RESERVED):
            raise plugins.fault(
                "metric", function, f"cannot be logged as {name!r}; give it another name"
            )
        is_higher = node.pop("higher_is_better", getattr(function, "higher_is_better", True))
        if not isinstance(is_higher, bool):
            raise plugins.fault("metric", function, "should have True or False as higher_is_better")
        return cls(Metric(name, name, is_higher), node)

    @property
    def function(self) -> plugins.Plugin:
        with plugins.blamed("metric", locate(self.node["_target_"])):
            function: plugins.Plugin = build(self.node)
        return function

    @property
    def inputs(self) -> list[str]:
        return plugins.inputs_of(self.function, "metric", INPUTS)

    @property
    def is_built_in(self) -> bool:
        return is_built_in(locate(self.node["_target_"]))

    def __call__(self, **rows: np.ndarray | None) -> float:
        """Its value, which is NaN if it needs probabilities and the method gives none."""
        if any(rows[name] is None for name in self.inputs):
            return np.nan
        value = plugins.call(self.function, "metric", **rows)
        if not isinstance(value, Real) and not (np.ndim(value) == 0 and hasattr(value, "item")):
            given = f"shape {np.shape(value)}" if np.ndim(value) else repr(value)
            raise plugins.fault(
                "metric", self.function, f"should return one number, but gave {given}"
            )
        return float(value)

    def try_out(self, y: np.ndarray) -> None:
        """Refuse it now if it fails on made-up predictions of `y`, and not after a sweep has trained."""
        values, noise = [], np.random.default_rng(0).normal(size=len(y))
        for gap in (1.0, 10.0):  # it may have no value for a weak model, or for a perfect one
            score = gap * (2 * y - 1.0) + noise
            probability = 1 / (1 + np.exp(-score))
            values.append(self(y=y, score=score, probability=probability, prediction=score > 0))
        if not np.isfinite(values).any():
            cause = f"should give a finite number, but gave {values[0]} for made-up predictions"
            raise plugins.fault("metric", self.function, cause)


def read_metrics(listed: list[Any], *also: Any) -> dict[str, MetricFunction]:
    """By name: those in `metrics`, and then those that `rank_by` and `tuning.metric` add."""
    found: dict[str, MetricFunction] = {}
    for key, entries in (("metrics", listed), ("rank_by", filter(None, also))):
        for entry in entries:
            if not (isinstance(entry, str) and entry in found):
                own = MetricFunction.of(entry, key)
                held = found.setdefault(own.metric.name, own)
                if held.node != own.node and not (key == "rank_by" and _same_target(held, own)):
                    raise InputError(
                        f"metrics has two named {own.metric.name}; give one another name"
                    )
    return found


def name_in(entry: Any, found: dict[str, MetricFunction]) -> str:
    """The name of the metric that `rank_by` means."""
    return (
        entry if isinstance(entry, str) and entry in found else MetricFunction.of(entry).metric.name
    )


def _same_target(one: MetricFunction, other: MetricFunction) -> bool:
    return locate(one.node["_target_"]) is locate(other.node["_target_"])
