"""BPSEQ: position, base and partner. A position of 1 begins the next record."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath

from gcnfold_tf.formats.lines import Entry, Lines
from gcnfold_tf.formats.partners import Row, entry_from_rows, partners_from_prediction
from gcnfold_tf.prediction import Prediction

ROW = re.compile(r"\s*(\d{1,9})\s+(\S)\s+(\d{1,9})\s*")
_NAME = re.compile(r"(?:#(?:Name:)?|>|Filename:)(.*)")


def parse(lines: Lines) -> Iterator[Entry]:
    """Read each record. The first comment above it is its name, or else the file's name is."""
    name = next_name = ""
    rows: list[Row] = []

    def entry() -> Entry:
        return entry_from_rows(lines, rows[0].line, name or PurePath(lines.name).stem, rows)

    for line in lines:
        if row := ROW.fullmatch(line):
            if int(row[1]) == 1:
                if rows:
                    yield entry()
                name, next_name, rows = next_name, "", []
            rows.append(Row(lines.number, int(row[1]), row[2], int(row[3])))
        elif line.lstrip()[:1].isdigit():
            raise lines.error("expected a BPSEQ row: position, base, partner")
        elif not next_name and (comment := _NAME.match(line.strip())):
            next_name = comment[1].strip()
    yield entry()


def format_prediction(prediction: Prediction) -> str:
    """The header as a comment, then the rows."""
    bases = zip(prediction.sequence, partners_from_prediction(prediction), strict=True)
    rows = (f"{i} {base} {partner}\n" for i, (base, partner) in enumerate(bases, 1))
    return f"#{prediction.header}\n" + "".join(rows)
