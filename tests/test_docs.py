"""The manual's code, run as typed. CONTRIBUTING.md gives the rules that a page follows."""

import ast
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import redirect_stdout
from dataclasses import dataclass
from decimal import Decimal
from html import unescape
from io import StringIO
from pathlib import Path

import pytest
import yaml

import pu_bench
from pu_bench.components import locate, options, standalone

CHECKOUT = Path(__file__).parents[1]
PAGES = sorted(
    str(path.relative_to(CHECKOUT))
    for path in (*CHECKOUT.glob("*.md"), *CHECKOUT.glob("docs/**/*.md"))
)
QUICK = {"docs/python.md", "docs/sweeps.md"}  # the other pages are marked slow

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
FILE_NAME = re.compile(r"\b[Ss]ave\b[^.]*\bas\s+`([^`]+)`:\s*$")
NUMBER = re.compile(r"[-+−]?\d++(?:,\d{3})*+(?:\.\d+)?+")
PROGRESS = re.compile(r"^\w+ \d+/\d+ after .*\n", re.MULTILINE)  # a bar, in a terminal


@dataclass
class Block:
    lead: str  # the prose since the block before
    language: str
    text: str
    output: str | None = None

    @property
    def file_name(self):
        return (found := FILE_NAME.search(self.lead)) and found[1]

    def is_marked(self, mark):
        return bool(re.search(rf"<!-- {mark}\b[^>]*-->\s*$", self.lead))


def blocks(page):
    """A page's files and code, each with the output that stands directly under it."""
    found, pieces = [], BLOCK.split((CHECKOUT / page).read_text())
    for lead, language, text in zip(pieces[:-1:3], pieces[1::3], pieces[2::3], strict=True):
        if language == "text" and found and not lead.strip():
            found[-1].output = text
        else:
            found.append(Block(lead, language, text))
    return [block for block in found if block.language in ("bash", "python") or block.file_name]


def is_near(shown, printed):
    """Whether a whole number is equal, and any other within 1 of its last digit or its fourth decimal.

    Processors round differently, which moves the far decimals of a score, and so may tip the last
    digit of a figure. It changes no prediction in the manual: with AVX-512, with AVX2 and with
    neither, only scores that are shown in full differ.
    """
    a, b = (Decimal(text.replace(",", "").replace("−", "-")) for text in (shown, printed))
    decimals = min(len(shown.partition(".")[2]), 4)
    return abs(a - b) <= Decimal(10) ** -decimals if decimals else a == b


def shows(shown, printed):
    """Whether the words are the same, and the numbers near. `...` stands for any text."""
    shown, printed = (" ".join(re.sub("--+", "--", text).split()) for text in (shown, printed))
    parts, position = shown.split("..."), 0
    for index, part in enumerate(parts):
        shape = f"({NUMBER.pattern})".join(map(re.escape, NUMBER.split(part.strip())))
        shape = "^" * (index == 0) + shape + "$" * (index == len(parts) - 1)
        for found in re.compile(shape).finditer(printed, position):
            if all(map(is_near, NUMBER.findall(part), found.groups())):
                position = found.end()
                break
        else:
            return False
    return True


def output_of(words, folder="."):
    return subprocess.run(words, cwd=folder, check=True, capture_output=True, text=True).stdout


def type_in(cli, line, dry_run=False):
    """What one command prints. Of a `make` target, only a call of pu-bench is run."""
    program, *words = shlex.split(line, comments=True)
    if program == "make":
        make = ["make", "--just-print", "--no-print-directory", "--assume-old=install"]
        own = ["ARGS=", "VENV=.venv"]  # or it inherits those of the make that runs these tests
        recipe = output_of([*make, *own, *words], CHECKOUT).removeprefix(".venv/bin/")
        return type_in(cli, recipe, dry_run) if recipe.startswith("pu-bench") else ""
    if program == "cd":  # into a copy, so that nothing is written in the checkout
        os.chdir(
            shutil.copytree(words[0], Path(words[0]).name, ignore=shutil.ignore_patterns("outputs"))
        )
        return ""
    if program in ("cat", "head"):
        return output_of(["sh", "-c", line])
    assert program == "pu-bench", f"{program} is not run here; put it in an sh block"
    reply = cli(words + ["dry_run=true"] * dry_run)
    assert reply.code == 0, f"{line}\n{reply.err}"
    return PROGRESS.sub("", reply.out)


@pytest.fixture
def follow(cli, store, write, monkeypatch):
    """Do as a block says, in a folder that starts as a fresh clone's. Returns what it prints."""
    for name in ("examples", "pu_bench", "results"):
        Path(name).symlink_to(CHECKOUT / name)
    # `ui` prints its links, and starts no server.
    monkeypatch.setattr("pu_bench.api.views.serve", lambda *_: None)
    monkeypatch.setattr("pu_bench.api.views.free_port", lambda _: 5000)
    names = {}

    def do(block):
        if block.file_name:
            return write(block.file_name, block.text)
        if block.language == "bash":
            lines = block.text.replace("\\\n", "").splitlines()
            return "".join(type_in(cli, line, block.is_marked("dry run")) for line in lines if line)
        code = ast.parse(block.text)
        if block.is_marked("imports only"):
            code.body = [
                line for line in code.body if isinstance(line, ast.Import | ast.ImportFrom)
            ]
        with redirect_stdout(StringIO()) as printed:
            exec(compile(code, "<manual>", "exec"), names)
        return printed.getvalue()

    yield do
    if "mlflow" in names:
        names["mlflow"].set_tracking_uri(None)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, marks=() if page in QUICK else pytest.mark.slow)
        for page in PAGES
        if blocks(page)
    ],
)
def test_a_page_runs_and_prints_what_it_shows(page, follow):
    for block in blocks(page):
        printed, shown = follow(block), block.output
        if shown and block.is_marked("dry run"):  # it gets as far as the plan
            shown = re.match(r".*?^Cells: .*?\n", shown, re.DOTALL | re.MULTILINE)[0] + "..."
        assert shown is None or shows(shown, printed), f"{block.text}\nprints\n{printed}"


@pytest.mark.parametrize(
    ("old", "new", "is_shown"),
    [
        ("/a/outputs", "/b/c/outputs", True),
        ("-----\nramp  80.2 +0.4", "---\nramp 80.1 +0.5", True),
        ("+0.4", "−1.6", False),
        ("272 to", "271 to", False),
        ("Cells", "Runs", False),
        ("rows", "rows, one-class", False),
        ("Cells", "Oh! Cells", False),
    ],
)
def test_an_output_may_differ_only_in_last_digits_and_spacing(old, new, is_shown):
    shown = "Cells: 272 to train in .../outputs\n-----\nramp  80.2 +0.4\n0.91 of 150 rows\n"
    assert shows(shown, shown.replace("...", "/a").replace(old, new)) == is_shown


@pytest.mark.parametrize(
    ("shown", "near", "far"),
    [
        ("80.2", ["80.1", "80.3"], ["80.0", "80.4"]),
        ("+0.4", ["+0.3"], ["−0.4", "−1.6"]),
        ("−0.1", ["+0.0", "-0.2"], ["+0.1"]),
        ("0.91", ["0.90", "0.92"], ["0.89", "0.93"]),
        ("0.02020787617707408", ["0.020207876177074213"], ["0.0204", "-0.02020787617707408"]),
        ("1,026", ["1026"], ["1,025", "1,027"]),
        ("0", ["0"], ["1"]),
    ],
)
def test_a_figure_is_held_to_the_digit_that_it_shows(shown, near, far):
    assert all(is_near(shown, printed) for printed in near)
    assert not any(is_near(shown, printed) for printed in far)


@pytest.mark.slow
def test_only_the_cells_of_an_edited_loss_are_trained_again(follow, write):
    source, command = (
        b for b in blocks("docs/extending.md") if "bent_hinge" in b.text and (b.language != "yaml")
    )
    follow(source)
    follow(command)
    write(source.file_name, source.text.replace("/ 2", "/ 20"))
    assert "6 reused, 6 to train (6 whose code changed in my_losses)" in follow(command)


def test_the_guide_quotes_the_example_paper_as_it_is():
    files = [
        file for file in (CHECKOUT / "examples/paper").rglob("*") if file.suffix in (".py", ".yaml")
    ]
    lines = {line for file in files for line in file.read_text().splitlines()}
    _, guide = (CHECKOUT / "docs/extending.md").read_text().split("\n## Your own paper\n")
    quoted = BLOCK.findall(guide)
    assert {
        line for kind, text in quoted if kind in ("py", "yaml") for line in text.splitlines()
    } <= lines


def test_the_counts_of_methods_and_data_sets_are_the_registrys():
    def counts(noun, *pages):
        prose = " ".join(BLOCK.sub("", (CHECKOUT / page).read_text()) for page in pages)
        return {int(count) for count in re.findall(rf"(\d+)\s+{noun}", prose)}

    board = yaml.safe_load((CHECKOUT / "configs/experiment/leaderboard.yaml").read_text())
    on_board = set(board["hydra"]["sweeper"]["params"]["dataset"].split(","))
    # The results count the methods of each measurement, and the changelog those of its time.
    pages = set(PAGES) - {"docs/results.md", "CHANGELOG.md"}
    assert counts("methods", *pages) == {len(pu_bench.list_methods())}
    assert counts(r"data\s+sets", *pages) == {len(on_board & set(options("dataset")))}


def test_links_between_files_resolve():
    """As the repository has them. `make docs` checks the site's, with their anchors."""
    for page in (CHECKOUT / name for name in PAGES):
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def targets(group):
    return {locate(standalone(group, name)["_target_"]) for name in options(group)}


def test_the_reference_lists_every_export_method_and_prior():
    text = "".join(page.read_text() for page in CHECKOUT.glob("docs/api/*.md"))
    listed = {
        locate(name) for name in re.findall(r"^::: (\S+)\n(?!.*\n.*root)", text, re.MULTILINE)
    }
    exported = {getattr(pu_bench, name) for name in pu_bench.__all__}
    assert (exported | targets("method") | targets("prior")) - listed == set()


@pytest.mark.slow
def test_the_site_builds_with_every_default_and_nothing_from_other_hosts(tmp_path):
    output_of([sys.executable, "-m", "mkdocs", "build", "--strict", "-d", tmp_path], CHECKOUT)
    html = "".join(page.read_text() for page in tmp_path.rglob("*.html"))
    assert not re.findall(r'<(?:script|link|img)[^>]*="(?:https?:)?//[^"]*', html)

    entries = [
        "".join(unescape(re.sub("<[^>]*>", "", entry)).replace('"', "'").split())
        for entry in html.split('<div class="doc doc-object doc-class">')[1:]
    ]
    for cls in targets("method"):
        (entry,) = (text for text in entries if text.startswith(f"{cls.__name__}¶"))
        for name, parameter in inspect.signature(cls).parameters.items():
            default = re.escape("".join(repr(parameter.default).split()))
            assert re.search(rf"{name}\([^–]*default:{default}\)–", entry), f"{cls.__name__}.{name}"
