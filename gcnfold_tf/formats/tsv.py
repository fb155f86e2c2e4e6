"""Tab-separated tables, for spreadsheets and data frames."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TextIO

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.formats.fasta import letters_from_text
from gcnfold_tf.formats.lines import Entry, Lines
from gcnfold_tf.prediction import Prediction

HEADER = "id\tsequence\tstructure\tenergy\tconfidence\n"
_FORMULA = re.compile(r"'*[-=+@]")


def names_columns(line: str) -> bool:
    """Whether this is the first line of a table of sequences."""
    return "sequence" in _column_names(line)


def parse(lines: Lines) -> Iterator[Entry]:
    """Read the column `sequence`, and the columns `id` and `structure` if they are there."""
    rows = filter(str.strip, lines)
    columns = _column_names(next(rows))
    for number, line in enumerate(rows, 1):
        cells = dict(zip(columns, _cells(line), strict=False))
        name, brackets = cells.get("id", f"seq{number}"), cells.get("structure")
        yield Entry(
            lines.number,
            name.removeprefix("'") if _FORMULA.match(name) else name,
            letters_from_text(cells.get("sequence", "")),
            partial(structure_from_brackets, brackets) if brackets else None,
        )


def format_prediction(prediction: Prediction) -> str:
    """One row under `HEADER`."""
    numbers = f"{prediction.energy:.2f}\t{prediction.confidence:.4f}"
    return f"{text_cell(prediction.id)}\t{prediction.sequence}\t{prediction.structure}\t{numbers}\n"


def copy_probabilities(predictions: Iterable[Prediction], stream: TextIO) -> Iterator[Prediction]:
    """Pass the predictions on, and write a row for each scored pair. Records count from 1."""
    stream.write("id\ti\tj\tprobability\trecord\n")
    for number, prediction in enumerate(predictions, 1):
        name, (pairs, values) = text_cell(prediction.id), prediction.scored
        rows = zip((pairs + 1).tolist(), values.tolist(), strict=True)
        stream.writelines(f"{name}\t{i}\t{j}\t{value:.4f}\t{number}\n" for (i, j), value in rows)
        yield prediction


def text_cell(text: str) -> str:
    """Quote a user's text, with an apostrophe where a spreadsheet would run it as a formula.

    >>> text_cell("tRNA|1"), text_cell("=1+1")
    ('tRNA|1', "'=1+1")
    """
    cell = io.StringIO()
    csv.writer(cell, "excel-tab").writerow(["'" + text if _FORMULA.match(text) else text])
    return cell.getvalue().removesuffix("\r\n")


def _cells(line: str) -> list[str]:
    # Not csv.reader, which refuses the cell of a long sequence.
    cells = (cell.strip() for cell in line.split("\t"))
    return [c[1:-1].replace('""', '"') if c[:1] == '"' == c[-1:] else c for c in cells]


def _column_names(line: str) -> list[str]:
    return [name.lower() for name in _cells(line)]
