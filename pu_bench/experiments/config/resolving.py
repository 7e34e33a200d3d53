"""Set each combination of values in a composed config, and resolve its `${...}` interpolations."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from typing import Any

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from pu_bench.components import is_component, leaves
from pu_bench.experiments.config.axes import Choice
from pu_bench.secrets import reference_to, with_passwords_moved

UNREADABLE = "${pu_bench_swept_value:}"  # no resolver has this name, so reading it raises
OUR_KEYS = ("_target_", "preprocess", "scenario")  # in a node of other code, and read by the runner


def shared_keys_read(config: DictConfig) -> set[str]:
    """The keys of `trainer` and `model` that the other groups' `${...}` refer to."""
    values: Any = OmegaConf.to_container(config)

    def read_by(*groups: str) -> set[str]:
        texts = [str(text) for _, text in leaves([values.get(group) for group in groups])]
        references = " ".join(text for text in texts if "${" in text)
        return set(re.findall(r"[{:,] *\.*((?:trainer|model)\b[\w.]*)", references))

    keys = read_by("method", "prior", "dataset", "noise", "encoder")
    return keys | read_by("model") if "model" in keys else keys


def resolved(
    config: DictConfig, axes: Sequence[Sequence[Choice]]
) -> Iterator[tuple[tuple[Choice, ...], dict[str, Any]]]:
    """Each combination of the axes' values, with the plain config that it gives.

    `config` already has every key. Resolving takes milliseconds, which is longer than a small run
    trains, so it is done once for all where no interpolation reads a swept key.
    """
    swept = {choices[0].key: choices for choices in axes if len(choices) > 1}
    are_literal = all(_is_literal(c.value) for choices in swept.values() for c in choices)
    shared = _resolved_without(config, swept) if are_literal else None
    shared = shared and _with_references(shared, config)
    for chosen in product(*axes):
        if shared is None:
            for choice in chosen:
                OmegaConf.update(config, choice.key, choice.value, merge=False)
            yield chosen, _with_references(_plain(config), config)
        else:
            values = dict(shared)
            for choice in chosen:
                if choice.key in swept:
                    values = _with_value(values, choice.key, choice.value)
            yield chosen, values


def _with_references(values: dict[str, Any], config: DictConfig) -> dict[str, Any]:
    """The resolved values of a config, with a reference in place of each text from the environment.

    That holds for `tracking`, and for the arguments of any code but ours. Our other settings are no
    secrets, and must be read to be checked.
    """
    as_written = OmegaConf.to_container(config)
    words = set(re.findall(r"\w+", str(as_written)))
    variables = [name for name in words if os.environ.get(name)]
    variables.sort(key=lambda name: (-len(os.environ[name]), name))  # one may lie inside another

    def kept(value: Any, written: Any, may_be_secret: bool) -> Any:
        if is_component(value):
            may_be_secret = not str(value["_target_"]).startswith("pu_bench.")
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            parts = {
                key: kept(
                    item,
                    written if isinstance(written, str) else written[key],  # all of a ${...}
                    (may_be_secret or key == "tracking") and key not in OUR_KEYS,
                )
                for key, item in items
            }
            return parts if isinstance(value, dict) else list(parts.values())
        if not (may_be_secret and isinstance(value, str)):
            return value
        if "${" in str(written) and (read := [n for n in variables if os.environ[n] in value]):
            names = {os.environ[name]: name for name in read}
            pattern = "|".join(map(re.escape, names))
            value = re.sub(pattern, lambda found: reference_to(names[found[0]]), value)
        return with_passwords_moved(value)

    return dict(kept(values, as_written, False))


def _resolved_without(config: DictConfig, keys: Collection[str]) -> dict[str, Any] | None:
    """The values of all but these keys, or None if something reads one of them."""
    for key in keys:
        OmegaConf.update(config, key, UNREADABLE)
    try:
        return _resolve_around(config, keys, "")
    except (OmegaConfBaseException, TypeError):  # the second, for a key inside a list
        return None


def _is_literal(value: Any) -> bool:
    """Whether it is a number or a plain word, which OmegaConf would give back as it is."""
    return isinstance(value, int | float) or (isinstance(value, str) and value.isidentifier())


def _resolve_around(node: DictConfig, skipped: Collection[str], prefix: str) -> dict[str, Any]:
    """A node's plain values, with None for the `skipped` keys. `prefix` is the node's own key."""
    if not isinstance(node, DictConfig):
        raise TypeError(prefix)
    values: dict[Any, Any] = {}
    for name in node:
        key = f"{prefix}{name!s}"
        if key in skipped:
            values[name] = None
        elif any(other.startswith(f"{key}.") for other in skipped):
            values[name] = _resolve_around(node[name], skipped, f"{key}.")
        else:
            values[name] = _plain(node[name])
    return values


def _plain(value: Any) -> Any:
    if OmegaConf.is_config(value):
        return OmegaConf.to_container(value, resolve=True, throw_on_missing=True)
    return value


def _with_value(values: dict[str, Any], key: str, value: Any) -> dict[str, Any]:
    """A copy of `values` with one dotted key set. It shares their other branches."""
    name, _, rest = key.partition(".")
    return values | {name: _with_value(values[name], rest, value) if rest else value}
