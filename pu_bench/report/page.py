"""Save a page's files, and render templates as one HTML file that opens offline."""

import base64
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from PIL import Image

from pu_bench.report import figures
from pu_bench.report.provenance import describe_runs, left_out
from pu_bench.report.runs import count_once
from pu_bench.report.spreadsheets import write_csv
from pu_bench.report.study import Block, Chapter, DataFile, Folded, Page
from pu_bench.report.tables import Table, departure

# Each experiment keeps its part of index.html here, so that running one leaves the others' alone.
SECTIONS = ".sections"
TEMPLATES = Environment(
    loader=PackageLoader("pu_bench.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["kind"] = lambda block: type(block).__name__


def render(template: str, folder: Path, **context: Any) -> str:
    """The template's `embed(name)` gives the PNG of that name in `folder` as a URI, and its width."""

    def embed(name: str) -> tuple[str, int]:
        path = folder / f"{name}.png"
        uri = "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()
        with Image.open(path) as image:
            return uri, image.width

    return TEMPLATES.get_template(template).render(context, embed=embed)


def write_part(
    name: str, page: Page, runs: pd.DataFrame, runs_file: str, overrides: list[str], folder: Path
) -> str:
    """Save a page's files, and `runs` as `runs_file`. Returns the HTML that shows them all."""
    folder.mkdir(parents=True, exist_ok=True)
    _save(page.content, overrides, folder)
    too_long = ["modules", "risk_by_epoch"]
    write_csv(runs.drop(columns=too_long, errors="ignore"), folder / runs_file)
    cells = count_once(runs, [])
    about_runs = {"record": describe_runs(cells), "left_out": left_out(cells), "file": runs_file}
    return render("study.html", folder, name=name, page=page, overrides=overrides, **about_runs)


def write_alone(name: str, page: Page, folder: Path) -> None:
    """Write a page that has no runs of its own, with its files, as `name`.html."""
    _save(page.content, [], folder)
    part = render(
        "study.html", folder, name=name, page=page, overrides=[], left_out=[], record=None
    )
    html = render("index.html", folder, title=page.title, parts={name: part})
    (folder / f"{name}.html").write_text(html, encoding="utf-8")


def _save(content: Sequence[Block], overrides: list[str], folder: Path) -> None:
    """Write the files of the blocks that have any, at any depth."""
    for block in filter(None, content):
        if isinstance(block, Chapter | Folded):
            _save(block.content, overrides, folder)
        elif isinstance(block, figures.Chart):
            figures.save(block.figure, folder, block.name)
        elif isinstance(block, Table) and block.name:
            # The files travel without the page, so their captions name the overrides too.
            replace(block, caption=block.caption + departure(overrides)).write(folder)
        elif isinstance(block, DataFile):
            write_csv(block.rows, folder / block.name)


def write_index(title: str, parts: dict[str, str], folder: Path) -> None:
    """Write index.html from rendered parts, by their names."""
    html = render("index.html", folder, title=title, parts=parts)
    (folder / "index.html").write_text(html, encoding="utf-8")


def publish(folder: Path) -> None:
    """Write index.html from every experiment's saved part. The paper's comes first."""
    paths = sorted((folder / SECTIONS).glob("*.html"), key=lambda p: (p.stem != "paper", p.stem))
    parts = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    write_index("pu-bench report", parts, folder)
