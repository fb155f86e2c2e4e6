"""Connectivity tables (CT), one or several to a file."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import PurePath

from gcnfold_tf.formats.lines import Entry, Lines
from gcnfold_tf.formats.partners import Row, entry_from_rows, partners_from_prediction
from gcnfold_tf.prediction import Prediction

ROW = re.compile(r"\s*(\d{1,9})\s+(\S)\s+\d+\s+\d+\s+(\d{1,9})(?:\s+-?\d+)*\s*")
_TITLE = re.compile(r"\s*(\d{1,9})(?!\S)\s*(?:(?:ENERGY|Energy|dG)\s*=\s*\S+)?(.*)", re.DOTALL)


def parse(lines: Lines) -> Iterator[Entry]:
    """Read each table: a line with the length and the name, then a row for each base."""
    content = (line for line in lines if line.strip() and not line.startswith("#"))
    for line in content:
        title = _TITLE.fullmatch(line)
        if not title or ROW.fullmatch(line):
            raise lines.error("expected a CT title: the number of bases, then a name")
        start, length, rows = lines.number, int(title[1]), list[Row]()
        while len(rows) < length:
            if not (row := ROW.fullmatch(next(content, ""))):
                raise lines.error(f"expected the CT row of base {len(rows) + 1} of {length}")
            rows.append(Row(lines.number, int(row[1]), row[2], int(row[3])))
        yield entry_from_rows(lines, start, title[2].strip() or PurePath(lines.name).stem, rows)


def format_prediction(prediction: Prediction) -> str:
    """RNAstructure's layout, with the energy in the title."""
    length = len(prediction.sequence)
    bases = zip(prediction.sequence, partners_from_prediction(prediction), strict=True)
    return f"{length:5d}  ENERGY = {prediction.energy:.2f}  {prediction.header}\n" + "".join(
        f"{i:5d} {base} {i - 1:7d} {(i + 1) % (length + 1):4d} {partner:4d} {i:4d}\n"
        for i, (base, partner) in enumerate(bases, 1)
    )
