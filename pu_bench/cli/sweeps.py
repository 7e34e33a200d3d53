"""`run`, `reproduce`, `report`, `ui`, `export` and `import`, which take Hydra's overrides."""

import argparse
import textwrap
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from pu_bench.components import options

if TYPE_CHECKING:
    from pu_bench.experiments.config.request import Request

GROUPS = (
    "dataset",
    "encoder",
    "labeling",
    "noise",
    "method",
    "model",
    "prior",
    "tuning",
    "experiment",
)
NARROWING = (
    "Overrides narrow the grid, as in dataset=heart seed=0,1. pu-bench run --help lists the keys."
)
SELECTING = (
    "Overrides select runs, as in experiment=paper or method=ramp,nnpu seed=0. "
    "output_dir=... or tracking.uri=... says which store."
)
RUN_HELP = """\
examples:
  pu-bench run dataset=mnist method=ramp noise.rate=0.4 seed=0
  pu-bench run -m noise.rate=0,0.2,0.4,0.6 method=nnpu,ramp seed=0,1,2

groups (group=option; pu-bench list describes them):
{groups}

values (key=value; +method.key=value sets any other argument of the method):
{values}"""


def run(arguments: list[str]) -> None:
    """train one cell, or with -m a sweep"""
    parser = _parser(run, _run_help())
    add = parser.add_argument
    add("-m", "--multirun", action="store_true", help="sweep over the values that are listed")
    add = parser.add_argument_group("Hydra's flags, which print and train nothing").add_argument
    add("-c", "--cfg", choices=["job", "hydra", "all"], help="the config")
    add("--resolve", action="store_true", help="with --cfg, fill in each ${...}")
    add("-p", "--package", help="with --cfg, only this key")
    topics = ["all", "config", "defaults", "defaults-tree", "plugins", "searchpath"]
    add("-i", "--info", nargs="?", const="all", choices=topics, help="how the config is composed")
    add("--hydra-help", action="store_true", help="Hydra's own help")
    parsed = parser.parse_intermixed_args(arguments)
    if not parsed.cfg and (parsed.resolve or parsed.package):
        parser.error("--resolve and --package need --cfg")
    names = ("cfg", "resolve", "package", "info", "hydra_help")
    flags = [
        f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
        for name in names
        if (value := getattr(parsed, name))
    ]

    from pu_bench.api import commands

    commands.run(_request(parsed), flags)


def reproduce(arguments: list[str]) -> None:
    """run the paper's experiment, then write the report"""
    parser = _parser(reproduce, f"Cells that have finished are reused. {NARROWING}")
    parser.parse_known_args(arguments)  # for its own --help
    run(["experiment=paper", *arguments])


def report(arguments: list[str]) -> None:
    """write the report from the runs in MLflow, with no training"""
    parser = _parser(report, f"Give it the overrides that the runs were made with. {NARROWING}")
    parser.add_argument("-m", "--multirun", action="store_true", help=argparse.SUPPRESS)
    parsed = parser.parse_intermixed_args(arguments)

    from pu_bench.api import reports

    reports.report(_request(parsed))


def ui(arguments: list[str]) -> None:
    """browse the runs in MLflow"""
    parser = _parser(ui, "output_dir=... or tracking.uri=... says which store.")
    parser.add_argument("--port", type=int, help="default: 5000, or any free port if it is taken")
    parsed = parser.parse_intermixed_args(arguments)

    from pu_bench.api import views

    views.ui(_request(parsed), parsed.port)


def export(arguments: list[str]) -> None:
    """write runs to one file, for a colleague or a reviewer"""
    parser = _parser(export, SELECTING, file="the file to write")
    parser.add_argument(
        "--with-code", action="store_true", help="include your YAML and Python files"
    )
    parsed = parser.parse_intermixed_args(arguments)

    from pu_bench.api import sharing

    sharing.export_runs(parsed.file, _request(parsed), parsed.with_code)


def import_(arguments: list[str]) -> None:
    """add the runs in such a file to your store"""
    parser = _parser(import_, SELECTING, file="one that export wrote")
    parsed = parser.parse_intermixed_args(arguments)

    from pu_bench.api import importing

    importing.import_runs(parsed.file, _request(parsed))


def _parser(
    command: Callable[[list[str]], None], epilog: str, file: str | None = None
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"pu-bench {command.__name__.rstrip('_')}",
        description=command.__doc__,
        epilog=epilog if "\n" in epilog else textwrap.fill(epilog, 78),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    if file:
        add("file", type=Path, help=file)
    add("overrides", nargs="*", metavar="key=value")
    add("-cd", "--config-dir", action="append", metavar="DIR", help="a folder of your YAML files")
    add("-cn", "--config-name", metavar="NAME", help="a root config of your own, in that folder")
    return parser


def _request(parsed: argparse.Namespace) -> "Request":
    from pu_bench.experiments.config.request import Request

    multirun, folders = getattr(parsed, "multirun", False), tuple(parsed.config_dir or ())
    return Request(tuple(parsed.overrides), multirun, folders, parsed.config_name)


def _run_help() -> str:
    groups = [
        textwrap.fill(f"  {group}: {', '.join(options(group))}", 100, subsequent_indent="    ")
        for group in GROUPS
    ]
    root = resources.files("pu_bench.configs").joinpath("config.yaml").read_text("utf-8")
    values = root.partition("\n\n")[2].partition("\nhydra:")[0]
    return RUN_HELP.format(groups="\n".join(groups), values=textwrap.indent(values, "  "))
