"""`pu-bench export`: runs from a store to a file, which `importing.py` reads."""

import re
import zipfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pu_bench.api.reports import stores_of
from pu_bench.console import say, warn
from pu_bench.drafts import drafting
from pu_bench.errors import InputError
from pu_bench.experiments.config.axes import read_axes
from pu_bench.experiments.config.composer import Composer
from pu_bench.experiments.config.grid import Grid
from pu_bench.experiments.config.paths import without_folders
from pu_bench.experiments.config.request import MEASURES, RUN_CONTROLS, Request, top_key
from pu_bench.experiments.running.own_files import OwnFiles
from pu_bench.experiments.store import archives, code
from pu_bench.experiments.store.portable import portable
from pu_bench.experiments.store.records import latest
from pu_bench.experiments.store.runs import Run
from pu_bench.secrets import without_passwords


def export_runs(file: Path, request: Request, with_code: bool = False) -> None:
    """Write the run that stands for each cell, or for each that the overrides select."""
    if re.match(r"[\w.]+=", str(file)):
        raise InputError(f"{file} looks like an override; give the file first")
    if file.exists() and not _is_an_export(file):
        raise InputError(f"{file} exists, and is not an export; name another file")
    stores = stores_of(_unchanged_grid(request))
    held = [(run, store) for store in stores for run in store.runs()]
    if not (runs := selected(list(latest(run for run, _ in held).values()), request)):
        which = f" with {' '.join(request.changes)}" if request.changes else ""
        raise InputError(f"the store {stores[0]} has no runs{which} to export")
    _require_distinct_files(runs)
    own_files = _own_files(runs, request, with_code)
    store_of = {run.run_id: store for run, store in reversed(held)}
    sent = (portable(run, store_of[run.run_id]) for run in runs)
    with drafting(file.absolute().parent) as draft:
        archives.write_archive(sent, draft / file.name, own_files, with_code)
    say(f"Exported {len(runs):,} runs: {file} ({file.stat().st_size / 1e6:.2f} MB)")
    if own_files:
        names = ", ".join(own.name for own in own_files)
        say(f"It includes {names}" if with_code else f"It names {names}; --with-code includes them")


def _own_files(runs: Sequence[Run], request: Request, with_code: bool) -> list[code.OwnFile]:
    """The user's files behind the runs. An experiment also names those behind runs that it reused."""
    present: dict[str, Path] = {}
    if any(line.startswith("experiment=") for line in request.overrides):
        files = OwnFiles(grid := Grid(replace(request, multirun=True)))
        for condition in dict.fromkeys(cell.condition for cell in grid.cells):
            present |= files.of(condition)
    found = code.files_behind(runs, present)
    if with_code and (absent := [own.name for own in found if own.content is None]):
        raise InputError(
            f"cannot include {', '.join(absent)}: no longer where the runs were made. Name the "
            "experiment and its --config-dir, or leave out --with-code"
        )
    for own in found if with_code else ():
        if without_passwords(text := (own.content or b"").decode(errors="replace")) != text:
            raise InputError(
                f"cannot include {own.name}: a URL in it holds a password. Give that as "
                "${oc.env:NAME}, or leave out --with-code"
            )
    if edited := [own.name for own in found if own.was_edited]:
        warn(
            f"edited since some of the runs were made: {', '.join(edited)}. The export has both hashes"
        )
    return found


def _is_an_export(file: Path) -> bool:
    return zipfile.is_zipfile(file) and zipfile.Path(file, archives.RUNS).exists()


def _unchanged_grid(request: Request) -> Grid:
    """The grid without the overrides that select runs, since only its controls are needed."""
    lines = tuple(line for line in request.overrides if line not in request.changes)
    return Grid(replace(request, overrides=lines))


def selected(runs: list[Run], request: Request) -> list[Run]:
    """The runs of an experiment's cells, or else those whose params have the overrides' values."""
    if any(line.startswith("experiment=") for line in request.overrides):
        keys = {cell.key for cell in Grid(replace(request, multirun=True)).cells}
        return [run for run in runs if run.tags["cell"] in keys]
    composer, known = Composer(request), {key for run in runs for key in run.params}
    for key, choices in read_axes(composer.overrides, composer).items():
        if top_key(key) in (*RUN_CONTROLS, *MEASURES):
            continue
        if runs and key not in known:
            raise InputError(f"no run has the param {key}")
        values = [choice.value for choice in choices]
        values += [float(value) for value in values if type(value) is int]  # 0 is stored as 0.0
        if key == "prior":
            values.append("none")  # a method that takes no prior is run under each
        runs = [run for run in runs if run.params.get(key) in set(map(str, values))]
    return runs


def _require_distinct_files(runs: Sequence[Run]) -> None:
    """Refuse two files of one name, which without their folders would pass for two versions of one."""
    seen: dict[str, tuple[dict[str, str], str]] = {}
    for run in runs:
        dataset = {k: v for k, v in sorted(run.params.items()) if k.startswith("dataset")}
        others = {k: v for k, v in sorted(run.params.items()) if k not in dataset}
        content = run.tags.get("source", run.tags["data"])
        # Only a data set's content is known. Any other file is told apart by its path.
        for params, identity in ((dataset, content), (others, str(others))):
            held, its_identity = seen.setdefault(str(without_folders(params)), (params, identity))
            if held != params and its_identity != identity:
                key = next(key for key in params if params[key] != held[key])
                raise InputError(
                    f"{held[key]} and {params[key]} have one name; export one at a time, "
                    f"with {key}=..."
                )
