"""The command's entry point, and its one error handler."""

import logging
import os
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from gcnfold_tf.cli import data, evaluate, fit, predict
from gcnfold_tf.cli.options import Debug
from gcnfold_tf.errors import GcnfoldError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(predict.predict)
app.command()(evaluate.evaluate)
app.command()(fit.fit)
app.add_typer(data.app, name="data")


def _show_version(asked: bool) -> None:
    if asked:
        from gcnfold_tf import __version__

        typer.echo(f"gcnfold-tf {__version__}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
    debug: Debug = False,
) -> None:
    """Fold RNA with graph networks."""


def main(args: Sequence[str] | None = None) -> int:
    """Run a command. Gives 0, or 1 for bad input or I/O, 2 for usage, 130 for Ctrl-C."""
    args = list(sys.argv[1:] if args is None else args)
    log = logging.getLogger("gcnfold_tf")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(logging.Formatter("gcnfold: %(message)s"))
    log.addHandler(handler)
    log.propagate = False  # TensorFlow gives the root logger a handler of its own
    log.setLevel(logging.INFO)
    try:
        typer.main.get_command(app).main(args, prog_name="gcnfold", obj=args)
    except SystemExit as stop:
        return int(stop.code or 0)
    except Exception as error:
        if "--debug" in args:
            raise
        for line in _message(error).splitlines():
            log.error("error: %s", line)
    finally:
        log.removeHandler(handler)
        log.propagate = True
    return 1


def _message(error: Exception) -> str:
    if isinstance(error, GcnfoldError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return (
            f"{os.fsdecode(error.filename)}: {error.strerror}" if error.filename else error.strerror
        )
    cause = "".join(str(error).strip().splitlines()[:1])
    return f"{type(error).__name__}: {cause} (--debug shows the traceback)"
