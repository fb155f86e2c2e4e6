"""FASTA and its relatives: dot-bracket files, bpRNA's `.dbn` and `.st`, one sequence a line."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.formats.lines import MAX_LINE, Entry, Lines
from gcnfold_tf.prediction import Prediction

_BPRNA_NAME = "#Name:"
_BRACKET = re.compile(r"[][(){}<>]")
_ONLY_BRACKETS = re.compile(r"[][(){}<>.]{2,}")
_ENERGY = re.compile(r"\s+(?:[([{]\s*[-+]?\d.*|[-+]?\d+\.\d+)$")
_NUMBERING = re.compile(r"^5['′’]-?|-?3['′’]$|(?<!\S)\d+|\d+(?!\S)")


def parse(lines: Lines) -> Iterator[Entry]:
    """Read records with or without name lines, each with or without a structure."""
    unnamed = 0
    for line in lines:
        text, start = line.strip(), lines.number
        if text.startswith(">"):
            yield _entry(start, text[1:], _body(lines))
        elif text.startswith(_BPRNA_NAME):
            # Further lines describe the loops, in letters that would pass for bases.
            yield _entry(start, text.removeprefix(_BPRNA_NAME).strip(), _body(lines)[:2])
        elif not _is_comment(text):
            unnamed += 1
            yield _entry(start, f"seq{unnamed}", _unnamed_body(text, lines))


def format_prediction(prediction: Prediction) -> str:
    """RNAfold's layout."""
    return (
        f">{prediction.header}\n{prediction.sequence}\n"
        f"{prediction.structure} ({prediction.energy:6.2f})\n"
    )


def letters_from_text(text: str) -> str:
    """Drop the blanks, position numbers and end marks of a sequence as people paste it.

    >>> letters_from_text("5'-acgu acgu-3'"), letters_from_text("  1 acgu acgu  8")
    ('acguacgu', 'acguacgu')
    """
    return text if text.isalpha() else "".join(_NUMBERING.sub("", text.strip()).split())


def _is_comment(text: str) -> bool:
    return not text or text[0] in "#;"


def _body(lines: Lines) -> list[str]:
    """The lines up to the next name. Those of a record far past the limit are not kept."""
    body: list[str] = []
    size = 0
    while line := lines.peek():
        text = line.strip()
        # A wrapped structure's line can begin with a closing angle bracket.
        wrapped = body and _ONLY_BRACKETS.fullmatch(text) and "<" in "".join(body)
        if text.startswith((">", _BPRNA_NAME)) and not wrapped:
            break
        lines.readline()
        if not _is_comment(text) and size < MAX_LINE:
            body.append(text)
            size += len(text)
    return body


def _unnamed_body(first: str, lines: Lines) -> list[str]:
    """A line, the lines whose position numbers continue it, and a structure if one follows."""
    body, length = [first], len(letters_from_text(first))
    while line := lines.peek():
        text = line.strip()
        if text.startswith((">", _BPRNA_NAME)):
            break
        if not _is_comment(text):
            before = length
            length += len(letters_from_text(text))
            continues = text[: len(str(before + 1))] == str(before + 1) or text.endswith(
                f" {length}"
            )
            if not (continues or _BRACKET.search(text) or _only_dots(text)):
                break
            body.append(text)
        lines.readline()
    return body


def _only_dots(text: str) -> bool:
    return not _ENERGY.sub("", text).strip(".")


def _entry(line: int, header: str, body: list[str]) -> Entry:
    """Find where the sequence ends and its structure, if there is one, begins."""
    if all(map(str.isalpha, body)):
        return Entry(line, header, "".join(body))
    bracketed = next((n for n, text in enumerate(body) if n and _BRACKET.search(text)), len(body))
    letters = [letters_from_text(text) for text in body[:bracketed]]
    marks = ["".join(_ENERGY.sub("", text).split()) for text in body]

    # Lines of dots before the first bracket are the structure's start, or an alignment's gaps.
    dotted = bracketed
    while dotted > 1 and not marks[dotted - 1].strip(".") and marks[dotted - 1]:
        dotted -= 1
    for split in range(dotted, min(bracketed + 1, len(body))):
        sequence, brackets = "".join(letters[:split]), ""
        for end, part in enumerate(marks[split:], split + 1):
            brackets += part
            # RNAfold may add other structures and a line on the ensemble.
            if len(brackets) == len(sequence) and not any(map(str.isalpha, body[end:])):
                return Entry(line, header, sequence, partial(structure_from_brackets, brackets))
    if bracketed == len(body):
        return Entry(line, header, "".join(letters))
    misfit = partial(structure_from_brackets, "".join(marks[dotted:]))
    return Entry(line, header, "".join(letters[:dotted]), misfit)
