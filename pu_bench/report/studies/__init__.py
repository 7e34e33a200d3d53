"""The report of each shipped experiment. The paper's is large enough to be `report.paper`."""

from functools import partial
from pathlib import Path

import pandas as pd

from pu_bench.report.cache import write_cached
from pu_bench.report.page import SECTIONS, publish, write_part
from pu_bench.report.paper import page as paper
from pu_bench.report.paper.tables import views
from pu_bench.report.provenance import left_out
from pu_bench.report.runs import count_once
from pu_bench.report.studies import correction, kiryo2017, priors, real_noise, robustness, survey
from pu_bench.report.studies.leaderboard import page as leaderboard
from pu_bench.report.study import Study

STUDIES = {
    "paper": Study(
        paper.present, ("noise", "prior", "method"), paper.runs_with_curves, "runs.csv", views
    ),
    "correction": Study(correction.present),
    "kiryo2017": Study(kiryo2017.present),
    "leaderboard": Study(leaderboard.present, part_axes=("tuning",)),
    "priors": Study(priors.present, ("prior",)),
    "real_noise": Study(real_noise.present, ("noise", "method"), views=real_noise.views),
    "robustness": Study(robustness.present, ("noise", "method")),
    "survey": Study(survey.present),
}


def write_study(
    name: str, runs: pd.DataFrame, overrides: list[str], folder: Path, cache: Path | None = None
) -> list[str]:
    """Write a study's tables and figures, and replace its part of `index.html`.

    Parameters
    ----------
    name : str
        A key of `STUDIES`.
    runs : DataFrame
        A row for each cell of the experiment, as `pu_bench.report.runs` describes.
    overrides : list of str
        How the experiment departs from the shipped one. The page and each caption name them.
    folder : Path
        Where the files go. It is made if need be.
    cache : Path, optional
        A folder that keeps a copy of them, which serves until the runs or the code change.

    Returns
    -------
    list of str
        The study's findings, then which runs they leave out.

    Examples
    --------
    >>> import tempfile
    >>> cell = {"cell": "a", "part": "grid", "status": "missing", "sees_true_labels": False}
    >>> cell |= {"dataset": "heart", "noise": "hide", "noise.rate": 0, "method": "nnpu", "seed": 0}
    >>> cell |= dict.fromkeys(["modules", "commit", "device", "versions"], "")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_study("leaderboard", pd.DataFrame([cell]), [], Path(folder))
    ['No run has finished, so no method has a rank.', 'Of 1 run, 1 never ran; those are in no mean.']
    """
    write = partial(_write_files, name, runs, overrides)
    findings = (
        write_cached(write, [runs, overrides], folder, cache / name) if cache else write(folder)
    )
    publish(folder)
    return findings


def _write_files(name: str, runs: pd.DataFrame, overrides: list[str], folder: Path) -> list[str]:
    study = STUDIES[name]
    keys = ["part", *study.axes, *(key for key in study.part_axes if key in runs)]
    page, cells = study.present(count_once(runs, keys)), count_once(runs, [])
    html = write_part(name, page, cells, study.runs_file.format(name=name), overrides, folder)
    (folder / SECTIONS).mkdir(exist_ok=True)
    (folder / SECTIONS / f"{name}.html").write_text(html, encoding="utf-8")
    return [*filter(None, page.findings), *left_out(cells)]
