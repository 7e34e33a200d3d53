"""Take from a run whatever belongs to this machine or this store, so that it can be sent."""

import re
import shlex
from contextlib import suppress
from dataclasses import replace

import yaml

from pu_bench.experiments.config.cell import LONGEST_NAME
from pu_bench.experiments.config.paths import without_folders
from pu_bench.experiments.store import models
from pu_bench.experiments.store.archives import FILES, own_tags
from pu_bench.experiments.store.runs import CONFIG, MODEL, Run
from pu_bench.experiments.store.tracking import LONGEST_VALUE, Store
from pu_bench.secrets import MASK, likely_secrets


def portable(run: Run, store: Store) -> Run:
    """The whole run, with nothing of this machine or this store in it."""
    paths = [path for kind, path in FILES.items() if kind in run.saved]
    if len(run.tags.get("config", "")) >= LONGEST_VALUE:  # the tag is cut short
        paths.append(CONFIG)
    run = _without_secrets(store.whole(run, paths))
    files, params, tags = dict(run.files), without_folders(run.params), own_tags(run)
    config = files.pop(CONFIG).decode() if CONFIG in files else tags.get("config", "")
    if any(params[key] != run.params[key] for key in params if not key.startswith("dataset.")):
        files.pop(MODEL, None)  # it holds the path too
    if "encoder.name" in params and MODEL in files:
        encoders = models.encoder_names(files[MODEL])
        if without_folders(encoders) != encoders:  # it keeps even ./folder as an absolute path
            del files[MODEL]
    tags = without_folders(tags) | {"config": _config(config)}
    portable_key = tags.pop("portable_cell", tags["cell"])
    if params != run.params:
        tags["cell"] = portable_key
    with suppress(KeyError, ValueError):  # no command, or one that was cut short inside quotes
        tags["command"] = shlex.join(without_folders(shlex.split(run.tags["command"])))
    name, receipt = run.name, run.tags.get("receipt", run.run_id)
    if without_folders(name) != name:  # it may be cut short inside a folder's name
        name = name.partition("/")[0].rpartition(" ")[0]
    return replace(run, name=name, params=params, tags=tags, files=files, run_id=receipt)


def _without_secrets(run: Run) -> Run:
    """Mask any secret that was typed into a setting, or that an earlier release logged by value."""
    config = run.files[CONFIG].decode() if CONFIG in run.files else run.tags.get("config", "")
    secrets = likely_secrets(run.params)
    if not any(secret in text for secret in secrets for text in (config, *run.params.values())):
        return run

    def masked(text: str) -> str:
        for secret in sorted(secrets, key=len, reverse=True):
            # YAML may have doubled its quotes, and folded it at its spaces.
            text = re.sub(re.escape(secret).replace("'", "''?").replace("\\ ", r"\s+"), MASK, text)
        return text

    files = {path: content for path, content in run.files.items() if path != CONFIG}
    if MODEL in files and models.holds_any(files[MODEL], secrets):
        del files[MODEL]
    params = {key: masked(value) for key, value in run.params.items()}
    tags = {key: masked(value) for key, value in run.tags.items()}
    tags["config"] = re.sub(r"(?<=: )\*\*\*$", f"'{MASK}'", masked(config), flags=re.MULTILINE)
    name = masked(run.name)
    if len(run.name) >= LONGEST_NAME:  # it may be cut short inside the secret
        name = name.rpartition(" ")[0]
    return replace(run, name=name, params=params, tags=tags, files=files)


def _config(text: str) -> str:
    if without_folders(text) == text:
        return text
    try:  # YAML may have folded a long path over two lines
        return str(yaml.safe_dump(without_folders(yaml.safe_load(text)), sort_keys=False))
    except yaml.YAMLError:
        return ""
