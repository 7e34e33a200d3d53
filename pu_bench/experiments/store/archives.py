"""Runs in one file: a zip of `manifest.json` and `runs.jsonl`, which has a pending result a line.

The manifest names the user's own files, and `code/` may hold them.
It holds only text, numbers and bytes, and reading it imports and builds nothing that it names.
"""

import json
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pu_bench.errors import InputError
from pu_bench.experiments.store import code
from pu_bench.experiments.store.runs import CELL_TAGS, CONFIG, MODEL, SCORES, Run, environment
from pu_bench.saved import migrate

FORMAT = 2
MANIFEST, RUNS, CODE = "manifest.json", "runs.jsonl", "code"
FILES = {"scores": SCORES, "model": MODEL}  # by their names in `save`


def own_tags(run: Run) -> dict[str, str]:
    of_the_store = ("mlflow.", "view.", "receipt", "refused_files", code.PATHS)
    return {key: value for key, value in run.tags.items() if not key.startswith(of_the_store)}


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


def read_archive(file: Path, is_checked: bool = False) -> Iterator[Run]:
    """Runs that are ready to log, each with its receipt as `run_id`. A file is checked once."""
    try:
        with zipfile.ZipFile(file) as archive:
            found = json.loads(archive.read(MANIFEST))["format"]
            if found not in range(1, FORMAT + 1):
                raise InputError(
                    f"{file} has format {found}, and this pu-bench reads up to {FORMAT}"
                )
            with archive.open(RUNS) as lines:
                for line in lines:
                    run = Run.from_json(line)
                    yield _received(run if is_checked else _checked(run), file)
    except (InputError, OSError):
        raise
    except Exception as error:  # zipfile, zlib, json and pydantic each have their own
        reason = str(error).splitlines()[0] if str(error) else "it is cut short"
        raise InputError(f"{file} is damaged, or is not from pu-bench export: {reason}") from error


def _checked(run: Run) -> Run:
    if not (re.fullmatch("[0-9a-f]{32}", run.run_id) and set(CELL_TAGS) <= set(run.tags)):
        raise ValueError("a run lacks its id or its cell")
    if run.flaw:
        raise ValueError(f"the run {run.name!r} is impossible: {run.flaw}")
    run.points(), run.dataset()  # these raise now for values that could not be logged
    return run


def _received(run: Run, file: Path) -> Run:
    files = {
        path: found for path in FILES.values() if (found := migrate.artifact(path, run.files.get))
    }
    files[CONFIG] = run.tags.get("config", "").encode(errors="replace")
    if MODEL in files:  # a description could name any code to run, so ours replaces it
        from pu_bench.experiments.store import models  # which loads scikit-learn

        files |= models.descriptions(trusted=[])
    saved = [kind for kind in run.saved if kind not in FILES or FILES[kind] in files]
    tags = own_tags(run) | {"imported": file.name, "saved": ",".join(saved)}
    return replace(run, files=files, tags={k: v for k, v in tags.items() if v or k != "saved"})
