"""Set values in a composed config, and resolve its `${...}` interpolations.

OmegaConf takes 10 ms to do that for one config, which is longer than a small run trains. So the
plain forms that the shipped files use are read here, and it gets the configs that have any other.
"""

import os
import re
from typing import Any

from omegaconf import DictConfig, OmegaConf

from pu_bench.components import is_component, leaves
from pu_bench.secrets import is_plain_word, reference_to, with_passwords_moved

Values = dict[str, Any]

UNREADABLE = "${pu_bench_swept_value:}"  # no resolver has this name, so reading it raises
OUR_KEYS = ("_target_", "preprocess", "scenario")  # in a node of other code, and read by the runner
PLAIN = re.compile(
    r"\$\{(?P<key>\w[\w.]*)\}"
    r"|\$\{oc\.select:(?P<optional>\w[\w.]*),(?P<default>null|single_set|[1-9]\d*)\}"
    r"|\$\{oc\.env:(?P<variable>\w+),null\}"
)


class _NotPlainError(Exception):
    pass


def shared_keys_read(values: Values) -> set[str]:
    """The keys of `trainer` and `model` that the other groups' `${...}` refer to."""

    def read_by(*groups: str) -> set[str]:
        texts = [str(text) for _, text in leaves([values.get(group) for group in groups])]
        references = " ".join(text for text in texts if "${" in text)
        return set(re.findall(r"[{:,] *\.*((?:trainer|model)\b[\w.]*)", references))

    keys = read_by("method", "prior", "dataset", "noise", "encoder")
    return keys | read_by("model") if "model" in keys else keys


def with_value(values: Values, key: str, value: Any, adds: bool) -> Values:
    """A copy of `values` with one dotted key set. OmegaConf refuses a new key unless it `adds`."""

    def replaced(node: Any, name: str, *rest: str) -> Values:
        if not (isinstance(node, dict) and name in node):
            raise _NotPlainError
        return node | {name: replaced(node[name], *rest) if rest else value}

    try:
        return replaced(values, *key.split("."))
    except _NotPlainError:
        OmegaConf.update(config := _as_config(values), key, value, merge=False, force_add=adds)
        return _as_values(config, resolve=False)


def resolved(values: Values, cache: DictConfig) -> Values:
    """The values with each `${...}` filled in, but for the seed's.

    The configs of a sweep share a `cache`, so that `${now:}` is read once for all.
    """
    others = [key for key in values if key != "seed"]
    try:
        found = {key: _plainly(values[key], values) for key in others}
    except (_NotPlainError, RecursionError):
        OmegaConf.copy_cache(cache, config := _as_config(values))
        found = {key: config[key] for key in others}
        found |= {k: _as_values(v) for k, v in found.items() if OmegaConf.is_config(v)}
        OmegaConf.copy_cache(config, cache)
    return _with_references(found, values)


def resolved_seed(values: Values) -> Any:
    seed = values.get("seed")
    return _as_config(values).seed if isinstance(seed, str) else seed


def _as_config(values: Values) -> DictConfig:
    return DictConfig(values, flags={"struct": True})


def _as_values(config: Any, resolve: bool = True) -> Any:
    return OmegaConf.to_container(config, resolve=resolve, throw_on_missing=resolve)


def _plainly(value: Any, values: Values) -> Any:
    if isinstance(value, dict):
        return {key: _plainly(item, values) for key, item in value.items()}
    if isinstance(value, list):
        return [_plainly(item, values) for item in value]
    if not (isinstance(value, str) and ("${" in value or value == "???")):
        return value
    if not (found := PLAIN.fullmatch(value)):
        raise _NotPlainError
    if found["variable"]:
        return os.environ.get(found["variable"])
    node: Any = values
    for name in (found["key"] or found["optional"]).split("."):
        if not isinstance(node, dict) or (found["key"] and name not in node):
            raise _NotPlainError
        if name not in node:
            default = found["default"]
            return int(default) if default.isdigit() else None if default == "null" else default
        node = node[name]
    return _plainly(node, values)


def _with_references(values: Values, as_written: Values) -> Values:
    """The resolved values of a config, with a reference in place of each text from the environment.

    That holds for `tracking`, and for the arguments of any code but ours. Our other settings are no
    secrets, and must be read to be checked.
    """
    text = str(as_written)
    # Where another ${...} gives a variable's name, any word may be one.
    words = re.findall(r"\w+" if "oc.env:$" in text else r"oc\.env: *(\w+)", text)
    variables = [name for name in set(words) if os.environ.get(name)]
    if not (variables or "://" in text):
        return values
    variables.sort(key=lambda name: (-len(os.environ[name]), name))  # one may lie inside another

    def kept(value: Any, written: Any, may_be_secret: bool, name: str) -> Any:
        if is_component(value):
            may_be_secret = not str(value["_target_"]).startswith("pu_bench.")
        if isinstance(value, dict | list):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            parts = {
                key: kept(
                    item,
                    written if isinstance(written, str) else written[key],  # all of a ${...}
                    (may_be_secret or key == "tracking") and key not in OUR_KEYS,
                    str(key),
                )
                for key, item in items
            }
            return parts if isinstance(value, dict) else list(parts.values())
        if not (may_be_secret and isinstance(value, str)):
            return value
        read = [variable for variable in variables if os.environ[variable] in value]
        if "${" in str(written) and read and not is_plain_word(value, name, *read):
            names = {os.environ[variable]: variable for variable in read}
            pattern = "|".join(map(re.escape, names))
            value = re.sub(pattern, lambda found: reference_to(names[found[0]]), value)
        return with_passwords_moved(value)

    return dict(kept(values, as_written, False, ""))
