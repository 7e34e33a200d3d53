"""Render templates as one HTML file that opens offline."""

import base64
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

# Each experiment keeps its part of index.html here, so that running one leaves the others' alone.
SECTIONS = ".sections"


def render(template: str, folder: Path, **context: Any) -> str:
    """The template's `embed(name)` inlines the PNG of that name in `folder`."""

    def embed(name: str) -> str:
        content = (folder / f"{name}.png").read_bytes()
        return "data:image/png;base64," + base64.b64encode(content).decode()

    environment = Environment(
        loader=PackageLoader("pu_bench.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals["embed"] = embed
    environment.filters["kind"] = lambda block: type(block).__name__
    return environment.get_template(template).render(context)


def publish(experiment: str, html: str, folder: Path) -> None:
    """Replace one experiment's part of index.html. The paper's comes first."""
    (folder / SECTIONS).mkdir(exist_ok=True)
    (folder / SECTIONS / f"{experiment}.html").write_text(html, encoding="utf-8")
    paths = sorted((folder / SECTIONS).glob("*.html"), key=lambda p: (p.stem != "paper", p.stem))
    parts = {path.stem: path.read_text(encoding="utf-8") for path in paths}
    (folder / "index.html").write_text(render("index.html", folder, parts=parts), encoding="utf-8")
