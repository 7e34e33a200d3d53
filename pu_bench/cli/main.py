"""`pu-bench`. Each command imports what it needs, so that --help is quick."""

import argparse
import gc
import os
import signal
import sys
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from traceback import format_exception

from pu_bench.cli.own_file import fit, predict
from pu_bench.cli.sweeps import GROUPS, export, import_, report, reproduce, run, ui
from pu_bench.columns.messages import LIST_ITEM
from pu_bench.errors import CellsFailedError, InputError
from pu_bench.secrets import concealed


def list_options(arguments: list[str]) -> None:
    """list the methods, data sets, priors and experiments"""
    argparse.ArgumentParser("pu-bench list", description=list_options.__doc__).parse_args(arguments)

    from pu_bench.components import describe_options

    for group in sorted(GROUPS, key=lambda group: group != "method"):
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
    "export": export,
    "import": import_,
    "list": list_options,
}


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
        sys.stdout.flush()
    except BrokenPipeError:  # a reader such as `head` has seen enough
        os.dup2(
            os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno()
        )  # or Python's exit would fail
        return 128 + 13  # as if SIGPIPE had ended it
    except (InputError, CellsFailedError, OSError) as error:
        if os.environ.get("HYDRA_FULL_ERROR") == "1":
            raise
        lines = (" ".join(line.split()) for line in str(error).split(LIST_ITEM))
        print(f"error: {LIST_ITEM.join(lines)}", file=sys.stderr)
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        print("Interrupted. The same command picks up from here.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, before)
    return 0


def may_need_a_new_store(words: Sequence[str]) -> bool:
    """Guess it from the words alone, before the imports. A wrong guess costs only time."""
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    return (
        words[:1] in (["run"], ["reproduce"])
        and not {"tracking.uri", "dry_run", "-h", "--help"} & {*settings, *words}
        and "MLFLOW_TRACKING_URI" not in os.environ
        and not Path(settings.get("output_dir", "outputs"), "mlflow.db").exists()
    )


def program() -> int:
    """`main`, as a whole process."""
    # Collecting garbage among torch's and MLflow's objects takes seconds, at start-up and at exit.
    gc.set_threshold(100_000, 20, 100)
    # A user's code may quote its secret in a warning, or in an error that ends the command.
    usual_warning = warnings.formatwarning
    warnings.formatwarning = lambda *parts, **named: concealed(usual_warning(*parts, **named))
    sys.excepthook = lambda *error: sys.stderr.write(concealed("".join(format_exception(*error))))
    if may_need_a_new_store(sys.argv[1:]):
        from pu_bench.experiments.store.empty import start_making

        start_making()
    try:
        return main()
    finally:
        gc.freeze()
