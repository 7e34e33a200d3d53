"""Find an experiment's study, and write its part of the report."""

import shutil
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pu_bench import plugins
from pu_bench.checks import is_built_in
from pu_bench.components import imported
from pu_bench.errors import InputError
from pu_bench.report import sweep
from pu_bench.report.cache import write_cached
from pu_bench.report.page import SECTIONS, publish, write_alone, write_part
from pu_bench.report.provenance import describe_runs, left_out
from pu_bench.report.runs import count_once
from pu_bench.report.study import Asked, Page, Study

INPUTS = ("runs", "asked")


def find_study(path: str | None) -> Study:
    """What `experiment.report` names: a `Study`, or its function alone. None is a sweep's summary."""
    try:
        found = imported(path) if path else sweep.present
    except InputError as error:
        raise InputError(f"experiment.report: {error}") from error
    if not (isinstance(found, Study) or callable(found)):
        raise InputError(f"experiment.report: {path} is neither a function nor a Study")
    study = found if isinstance(found, Study) else Study(found)
    plugins.inputs_of(study.present, "report", INPUTS)
    return study


def write_study(
    study: Study,
    runs: pd.DataFrame,
    asked: Asked,
    overrides: list[str],
    folder: Path,
    cache: Path | None = None,
) -> list[str]:
    """Write a study's tables and figures, and replace its part of `index.html`.

    Parameters
    ----------
    study : Study
    runs : DataFrame
        A row for each cell of the experiment, as `pu_bench.report.runs` describes.
    asked : Asked
        The experiment's name, its axes and its metrics.
    overrides : list of str
        How the runs depart from the experiment's file. The page and each caption name them.
    folder : Path
        Where the files go. It is made if need be.
    cache : Path, optional
        A folder that keeps a copy of them, which serves until the runs or our code change.

    Returns
    -------
    list of str
        The study's findings, then which runs they leave out.
    """
    asked = replace(asked, overrides=tuple(overrides))
    write = partial(_write_files, study, runs, asked)
    earlier = _listed_files(folder)
    if cache and is_built_in(study.present):
        inputs = [study.present.__module__, runs, asked]
        findings = write_cached(write, inputs, folder, cache / asked.name)
    else:
        with TemporaryDirectory() as temporary:
            draft = Path(temporary, "report")  # which, unlike its parent, has the usual permissions
            findings = write(draft)
            shutil.copytree(draft, folder, dirs_exist_ok=True)
    for name in earlier - _listed_files(folder):  # an old table must not pass for a new one
        (folder / name).unlink(missing_ok=True)
    publish(folder)
    if study.overview:
        write_alone("tracks", study.overview(folder), folder)
    return findings


def _listed_files(folder: Path) -> set[str]:
    """The files that the report's parts are made of."""
    lists = (file.read_text(encoding="utf-8") for file in (folder / SECTIONS).glob("*.files"))
    return {Path(name).name for text in lists for name in text.splitlines()}


def _write_files(study: Study, runs: pd.DataFrame, asked: Asked, folder: Path) -> list[str]:
    name, cells, overrides = asked.name, count_once(runs, []), list(asked.overrides)
    page = plugins.call(study.present, "report", runs=study.rows(runs, asked), asked=asked)
    if not isinstance(page, Page):
        raise plugins.fault(
            "report", study.present, f"should return a Page, not {type(page).__name__}"
        )
    html = write_part(name, page, cells, study.runs_file.format(name=name), overrides, folder)
    files = "\n".join(sorted(file.name for file in folder.iterdir() if file.is_file()))
    (folder / SECTIONS).mkdir(exist_ok=True)
    (folder / SECTIONS / f"{name}.files").write_text(files, encoding="utf-8")
    (folder / SECTIONS / f"{name}.html").write_text(html, encoding="utf-8")
    return [*filter(None, page.findings), *left_out(cells), *_mixed_code(cells)]


def _mixed_code(runs: pd.DataFrame) -> list[str]:
    """A sentence for each of the user's files that was edited between two of the runs."""
    return [
        f"The runs come from two or more versions of {name}. Run the experiment again to have one."
        for name in describe_runs(runs)["mixed_code"]
        if not name.startswith("pu_bench")
    ]
