"""The exceptions that users can meet. Each message is one line that names the place and cause."""

from collections.abc import Callable


class GcnfoldError(Exception):
    """Base of every error that the package raises on purpose."""


class InputError(GcnfoldError, ValueError):
    """A file, structure or setting that cannot be used."""


class RecordError(InputError):
    """One record that cannot be used. The other records of its file are not affected."""


class ModelError(GcnfoldError):
    """A model folder that is missing, damaged or written by a newer release."""


OnError = Callable[[RecordError], None] | None


def report(error: RecordError, on_error: OnError) -> None:
    """Pass a bad record's error to the caller's handler, or raise it if there is none."""
    if on_error is None:
        raise error
    on_error(error)
