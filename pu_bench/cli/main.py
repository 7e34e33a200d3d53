"""`pu-bench`. Each command imports what it needs, so that --help is quick."""

import argparse
import gc
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from pu_bench.cli.own_file import fit, predict
from pu_bench.errors import CellsFailedError, InputError


def run(arguments: list[str]) -> None:
    """train one cell, or with -m a sweep"""
    from pu_bench.cli.hydra_app import launch

    launch(arguments)


def reproduce(arguments: list[str]) -> None:
    """run the paper's experiment, then write the report"""
    _describe("reproduce", arguments, "Cells that have finished are reused.")
    run(["experiment=paper", *arguments])


def report(arguments: list[str]) -> None:
    """write the report from the runs in MLflow, with no training"""
    _describe("report", arguments, "Give it the overrides that the runs were made with.")
    run(["--multirun", "hydra.sweeper.train=false", *arguments])


def ui(arguments: list[str]) -> None:
    """browse the runs in MLflow"""
    parser = argparse.ArgumentParser("pu-bench ui", description=ui.__doc__)
    parser.add_argument("overrides", nargs="*", help="output_dir=... or tracking.uri=...")
    parser.add_argument("--port", type=int, help="default: 5000, or any free port if it is taken")
    options = parser.parse_intermixed_args(arguments)

    from pu_bench.cli.hydra_app import one_line_errors
    from pu_bench.experiments.store.ui import open_ui

    with one_line_errors():
        open_ui(options.overrides, options.port)


def list_options(arguments: list[str]) -> None:
    """list the methods, data sets, priors and experiments"""
    argparse.ArgumentParser("pu-bench list", description=list_options.__doc__).parse_args(arguments)

    from pu_bench.components import describe_options

    for group in ("method", "dataset", "noise", "model", "prior", "experiment"):
        print(f"{group}=")
        for name, description in describe_options(group).items():
            print(f"  {name:<21}{description}")


COMMANDS: dict[str, Callable[[list[str]], None]] = {
    "reproduce": reproduce,
    "run": run,
    "report": report,
    "fit": fit,
    "predict": predict,
    "ui": ui,
    "list": list_options,
}


def _describe(command: str, arguments: list[str], remark: str) -> None:
    """Answer --help for a command that passes its other arguments on to Hydra."""
    argparse.ArgumentParser(
        f"pu-bench {command}",
        usage="%(prog)s [key=value ...]",
        description=COMMANDS[command].__doc__,
        epilog=f"{remark} Overrides narrow the grid, as in dataset=heart seed=0,1. "
        "pu-bench run --help lists the keys.",
        allow_abbrev=False,
    ).parse_known_args(arguments)


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = argparse.ArgumentParser(
        "pu-bench",
        description="Positive-unlabeled learning under label noise.",
        epilog="\n".join(f"  {name:<11}{command.__doc__}" for name, command in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="command", help="one of those below")
    command = parser.parse_args(words[:1] or ["--help"]).command
    # As under `python -m`, a user's own modules can be imported from the working folder.
    sys.path.append(str(Path.cwd()))
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # stop as on Ctrl-C
    try:
        COMMANDS[command](words[1:])
    except (InputError, CellsFailedError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        print(f"error: {' '.join(str(error).split())}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("Interrupted. The same command picks up from here.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0


def program() -> int:
    """`main`, as a whole process. Collecting garbage among torch's and MLflow's million objects
    takes seconds, at start-up and again at exit.
    """
    gc.set_threshold(100_000, 20, 100)
    try:
        return main()
    finally:
        gc.freeze()
