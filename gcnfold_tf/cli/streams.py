"""A command's input and output files, and the records that it has to skip."""

from __future__ import annotations

import contextlib
import logging
import os
import shutil
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, TextIO

import typer

from gcnfold_tf.errors import InputError, RecordError

log = logging.getLogger(__name__)


class Skipped:
    """Reports each bad record, and makes the command fail once the others are done."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: RecordError) -> None:
        self.count += 1
        log.error("skipped: %s", error)

    def exit_if_any(self) -> None:
        """End the command with status 1 if a record was skipped."""
        if self.count:
            raise typer.Exit(1)


def check_paths(inputs: Sequence[Path], outputs: Sequence[Path | None]) -> None:
    """Refuse a missing input, and an output that is an input or another output. None is stdout."""
    for path in inputs:
        if str(path) != "-":
            path.stat()
    taken = {_identity(0 if str(path) == "-" else path) for path in inputs} - {None}
    folders = [path.resolve() for path in inputs if path.is_dir()]
    for output in outputs:
        if output is None or str(output) == "-":
            names = {_identity(1)}
        else:
            if output.is_dir() or not output.absolute().parent.is_dir():
                raise InputError(f"{output}: not a file in an existing folder")
            if any(output.resolve().is_relative_to(folder) for folder in folders):
                raise InputError(f"{output}: the output lies in a folder that is an input")
            names = {_identity(output), _identity(_partial(output))}
        if names & taken:
            name = output or "standard output"
            raise InputError(f"{name}: the output is also an input or another output")
        taken |= names - {None}


@contextlib.contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """Standard output, or `PATH.partial`, which becomes `PATH` when the command has succeeded.

    An older file at `PATH` outlasts a run that fails.
    """
    if path is None or str(path) == "-":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        yield sys.stdout
        sys.stdout.flush()
        return
    if _identity(path) is None or str(path).startswith(("/dev/fd/", "/dev/std")):
        with path.open("w", encoding="utf-8") as device:
            yield device
        return
    from xopen import xopen

    partial = _partial(path)
    compression: Literal["gz"] | None = "gz" if path.suffix == ".gz" else None
    try:
        with xopen(partial, "w", format=compression, threads=0) as stream:
            yield stream
    except BaseException:
        if partial.exists() and partial.stat().st_size:
            log.warning("the records that were finished are in %s", partial)
        else:
            partial.unlink(missing_ok=True)
        raise
    if path.exists():
        shutil.copymode(path, partial)
    partial.replace(path.resolve())


def _partial(path: Path) -> Path:
    return path.resolve().with_name(f"{path.resolve().name}.partial")


def _identity(file: Path | int) -> object:
    """What is equal for two names of one regular file. None for a device or a pipe."""
    try:
        status = os.fstat(file) if isinstance(file, int) else file.stat()
    except OSError:
        return file.resolve() if isinstance(file, Path) else None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
