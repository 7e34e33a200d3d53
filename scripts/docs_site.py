"""What `make docs` adds to MkDocs: its hooks, and an extension to the reader of docstrings."""

import json
import re
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

import griffe
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

CHECKOUT = Path(__file__).parents[1]
# Files outside docs/ that the manual links to, with their names in the site.
OUTSIDE = {
    "CHANGELOG.md": "changelog.md",
    "CONTRIBUTING.md": "contributing.md",
    "CREDITS.md": "credits.md",
    "LICENSE": "licence.txt",
    "examples/compare_methods.py": "compare_methods.txt",
}
CHOICES = re.compile(r"^(\w[\w, ]* : )\{(.*?)\}", re.MULTILINE)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for source, name in OUTSIDE.items():
        files.append(File.generated(config, name, content=(CHECKOUT / source).read_bytes()))
    return files


def on_page_markdown(markdown: str, page: Page, **_: Any) -> str:
    """Links are written for the repository, where some cross the border of docs/."""
    if page.file.src_uri in OUTSIDE.values():
        markdown = markdown.replace("](docs/", "](")
    for source, name in OUTSIDE.items():
        markdown = re.sub(rf"\]\((\.\./)?{re.escape(source)}", f"]({name}", markdown)
    return markdown


def on_post_build(config: MkDocsConfig) -> None:
    """Let the search work in a page that is opened as a file.

    Such a page may neither fetch the index nor start a worker from a file, so both become scripts.
    The theme's own `offline` plugin would load its remedy from another host.
    """
    site = Path(config.site_dir)
    index = (site / "search/search_index.json").read_text("utf-8")
    (site / "search/search_index.js").write_text(f"var __index = {index}", "utf-8")
    (worker,) = site.glob("assets/javascripts/workers/search.*.min.js")
    blob = f"new Blob([{json.dumps(worker.read_text('utf-8'))}])"
    (site / "search/worker.js").write_text(
        f"Worker = class extends Worker {{ constructor() {{ super(URL.createObjectURL({blob})) }} }}"
    )


class CompleteDocstrings(griffe.Extension):
    """Show each docstring as `help()` does."""

    def on_object(self, *, obj: griffe.Object, **_: Any) -> None:
        if obj.docstring is None:
            return
        # An estimator gets its constructor, and the rest of its docstring, when it is imported.
        if isinstance(obj, griffe.Class) and any(
            decorator.callable_path.endswith(".with_parameters") for decorator in obj.decorators
        ):
            cls = getattr(import_module(obj.module.path), obj.name)
            obj.docstring.value = cls.__doc__
            parameters = griffe.Parameters(*map(griffe.Parameter, signature(cls).parameters))
            obj.set_member("__init__", griffe.Function("__init__", parameters=parameters))
        # Of choices in braces, griffe would show the first as the default, and drop what follows.
        obj.docstring.value = CHOICES.sub(r"\1one of \2", obj.docstring.value)
