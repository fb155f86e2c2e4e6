"""The numbered lines of a text file, and the raw records that parsers make of them."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Callable, Iterator
from os import PathLike
from typing import BinaryIO, NamedTuple, TextIO

from xopen import xopen

from gcnfold_tf.errors import InputError
from gcnfold_tf.rna import MAX_LENGTH, Structure

MAX_LINE = 4 * MAX_LENGTH
"""Lines are cut here. What is left of a sequence is still refused as too long."""
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


class Entry(NamedTuple):
    """A record as a parser found it. It is checked later, so a bad one does not end the file."""

    line: int
    header: str
    letters: str
    structure: Callable[[], Structure] | None = None
    family: str = ""


def open_text(source: str | PathLike[str] | BinaryIO) -> TextIO:
    """Open a file, compressed or not. `Lines` reports the bytes that are not UTF-8."""
    return xopen(source, encoding="utf-8", errors="surrogateescape", threads=0)


class Lines:
    """Gives a file's lines with their ends, counts them, and can look ahead."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self.name = name
        self.number = 0
        self._stream = stream
        self._ahead: deque[str] = deque()

    def __iter__(self) -> Iterator[str]:
        return iter(self.readline, "")

    def readline(self) -> str:
        """The next line, or "" at the end."""
        line = self._ahead.popleft() if self._ahead else self._fetch()
        self.number += bool(line)
        return line

    def peek(self, skip: int = 0) -> str:
        """The line after the next `skip` lines, or "" at the end."""
        while len(self._ahead) <= skip:
            self._ahead.append(self._fetch())
        return self._ahead[skip]

    def error(self, cause: str, line: int | None = None) -> InputError:
        """Make an error that names this file and a line, by default the last one read."""
        return InputError(f"{self.name}, line {line or self.number}: {cause}")

    def _fetch(self) -> str:
        line = rest = self._stream.readline(MAX_LINE)
        while len(rest) == MAX_LINE and not rest.endswith("\n"):
            rest = self._stream.readline(MAX_LINE)
        # Files that were joined together have a byte-order mark each.
        line = line.removeprefix("\ufeff")
        if ("\0" in line or not line.isascii()) and line[0] != "#" and _NOT_TEXT.search(line):
            cause = "not UTF-8 text: a binary file, or text saved in another encoding"
            raise self.error(cause, self.number + len(self._ahead) + 1)
        return line
