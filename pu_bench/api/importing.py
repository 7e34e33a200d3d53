"""`pu-bench import`: add the runs of an export to a store."""

from dataclasses import replace
from pathlib import Path

from pu_bench.console import say
from pu_bench.errors import InputError
from pu_bench.experiments.config.composer import Composer, clear_errors
from pu_bench.experiments.config.request import Request, top_key
from pu_bench.experiments.store import archives, kept
from pu_bench.experiments.store.tracking import Store


def import_runs(file: Path, request: Request) -> None:
    """Add the file's runs that the store lacks, or those of them that the overrides select."""
    if not file.is_file():
        raise InputError(f"there is no file at {file}; give one that pu-bench export wrote")
    # The whole file is read first, so that a damaged one adds nothing.
    offered = every = [replace(run, files={}) for run in archives.read_archive(file)]
    if any(top_key(line) not in ("output_dir", "tracking") for line in request.overrides):
        from pu_bench.api.sharing import selected  # which loads the methods, and so torch

        offered = selected(every, request)
    if not offered:
        raise InputError(f"{file} has no runs with {' '.join(request.overrides)}")
    store = _store_of(request)
    new = {run.run_id for run in offered} - store.receipts()
    # Any other store may have users who open it with MLflow alone, and would miss the runs.
    is_whole = store.is_default and len(new) == len(every)
    if store.imported and is_whole and kept.is_worth_keeping(every):
        kept.keep(file, store.imported)
        where = f"{store.imported}, for sweeps and reports. pu-bench ui adds them to MLflow"
    else:
        store.log_imported(run for run in archives.read_archive(file) if run.run_id in new)
        where = f"{store}; {len(offered) - len(new):,} were there already"
    say(f"Imported {len(new):,} runs into {where}")
    if count := archives.included_files(file):
        say(f"The zip's folder code/ has {count} of its author's files. None was unpacked or run")


def _store_of(request: Request) -> Store:
    lines = [
        line
        for line in request.overrides
        if top_key(line) in ("output_dir", "tracking", "experiment")
    ]
    config = Composer(request).compose(lines).config
    with clear_errors():
        return Store(config.tracking.uri, Path(str(config.output_dir)).expanduser().absolute())
