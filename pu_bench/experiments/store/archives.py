"""Runs in one file: a zip of `manifest.json` and `runs.jsonl`, which has a pending result a line.

The manifest names the user's own files, and `code/` may hold them.
It holds only text, numbers and bytes, and reading it imports and builds nothing that it names.
"""

import json
import re
import shlex
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import yaml

from pu_bench.errors import InputError
from pu_bench.experiments.config.cell import LONGEST_NAME
from pu_bench.experiments.config.paths import without_folders
from pu_bench.experiments.store import code, models
from pu_bench.experiments.store.pending import CELL_TAGS
from pu_bench.experiments.store.runs import CONFIG, SCORES, Run, environment
from pu_bench.experiments.store.tracking import LONGEST_VALUE, Store
from pu_bench.saved import migrate
from pu_bench.secrets import MASK, likely_secrets

FORMAT = 2
MANIFEST, RUNS, CODE = "manifest.json", "runs.jsonl", "code"
FILES = {"scores": SCORES, "model": models.CONTENT}  # by their names in `save`


def portable(run: Run, store: Store) -> Run:
    """The whole run, with nothing of this machine or this store in it."""
    paths = [path for kind, path in FILES.items() if kind in run.saved]
    if len(run.tags.get("config", "")) >= LONGEST_VALUE:  # the tag is cut short
        paths.append(CONFIG)
    run = _without_secrets(store.whole(run, paths))
    files, params, tags = dict(run.files), without_folders(run.params), _own_tags(run)
    config = files.pop(CONFIG).decode() if CONFIG in files else tags.get("config", "")
    if any(params[key] != run.params[key] for key in params if not key.startswith("dataset.")):
        files.pop(models.CONTENT, None)  # it holds the path too
    if "encoder.name" in params and models.CONTENT in files:
        encoders = models.encoder_names(files[models.CONTENT])
        if without_folders(encoders) != encoders:  # it keeps even ./folder as an absolute path
            del files[models.CONTENT]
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
    if models.CONTENT in files and models.holds_any(files[models.CONTENT], secrets):
        del files[models.CONTENT]
    params = {key: masked(value) for key, value in run.params.items()}
    tags = {key: masked(value) for key, value in run.tags.items()}
    tags["config"] = re.sub(r"(?<=: )\*\*\*$", f"'{MASK}'", masked(config), flags=re.MULTILINE)
    name = masked(run.name)
    if len(run.name) >= LONGEST_NAME:  # it may be cut short inside the secret
        name = name.rpartition(" ")[0]
    return replace(run, name=name, params=params, tags=tags, files=files)


def _own_tags(run: Run) -> dict[str, str]:
    of_the_store = ("mlflow.", "view.", "receipt", "refused_files", code.PATHS)
    return {key: value for key, value in run.tags.items() if not key.startswith(of_the_store)}


def _config(text: str) -> str:
    if without_folders(text) == text:
        return text
    try:  # YAML may have folded a long path over two lines
        return str(yaml.safe_dump(without_folders(yaml.safe_load(text)), sort_keys=False))
    except yaml.YAMLError:
        return ""


def write_archive(
    runs: Iterable[Run], file: Path, own_files: Sequence[code.OwnFile] = (), with_code: bool = False
) -> None:
    listed = {
        own.name: {"sha256": own.sha256, "trained_with": own.trained_with, "included": with_code}
        for own in own_files
    }
    manifest = {"format": FORMAT, **environment(), "files": listed}
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
        for own in own_files if with_code else ():
            archive.writestr(f"{CODE}/{own.name}", own.content or b"")
        with archive.open(RUNS, "w", force_zip64=True) as lines:
            for run in runs:
                lines.write(f"{run.to_json()}\n".encode())


def included_files(file: Path) -> int:
    with zipfile.ZipFile(file) as archive:
        return sum(name.startswith(f"{CODE}/") for name in archive.namelist())


def read_archive(file: Path) -> Iterator[Run]:
    """Runs that are ready to log, each with its receipt as `run_id`."""
    try:
        with zipfile.ZipFile(file) as archive:
            found = json.loads(archive.read(MANIFEST))["format"]
            if found not in range(1, FORMAT + 1):
                raise InputError(
                    f"{file} has format {found}, and this pu-bench reads up to {FORMAT}"
                )
            with archive.open(RUNS) as lines:
                for line in lines:
                    yield _received(Run.from_json(line), file)
    except (InputError, OSError):
        raise
    except Exception as error:  # zipfile, zlib, json and pydantic each have their own
        reason = str(error).splitlines()[0] if str(error) else "it is cut short"
        raise InputError(f"{file} is damaged, or is not from pu-bench export: {reason}") from error


def _received(run: Run, file: Path) -> Run:
    if not (re.fullmatch("[0-9a-f]{32}", run.run_id) and set(CELL_TAGS) <= set(run.tags)):
        raise ValueError("a run lacks its id or its cell")
    if run.flaw:
        raise ValueError(f"the run {run.name!r} is impossible: {run.flaw}")
    run.points(), run.dataset()  # these raise now for values that could not be logged
    files = {
        path: found for path in FILES.values() if (found := migrate.artifact(path, run.files.get))
    }
    files[CONFIG] = run.tags.get("config", "").encode(errors="replace")
    if models.CONTENT in files:  # a description could name any code to run, so ours replaces it
        files |= models.descriptions(trusted=[])
    saved = [kind for kind in run.saved if kind not in FILES or FILES[kind] in files]
    tags = _own_tags(run) | {"imported": file.name, "saved": ",".join(saved)}
    return replace(run, files=files, tags={k: v for k, v in tags.items() if v or k != "saved"})
