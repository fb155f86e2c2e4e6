"""Tables, for spreadsheets and data frames. Written with tabs; commas and semicolons read too."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import TextIO

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.formats.fasta import letters_from_text
from gcnfold_tf.formats.lines import MAX_LINE, Entry, Lines
from gcnfold_tf.prediction import Prediction

HEADER = "id\tsequence\tstructure\tenergy\tconfidence\n"
_FORMULA = re.compile(r"'*[-=+@]")


def separator_of(line: str) -> str | None:
    """The separator of a line that names a column `sequence`, or None for any other line."""
    for separator in "\t,;":
        if "sequence" in (cell.strip().strip('"').lower() for cell in line.split(separator)):
            return separator
    return None


def parse(lines: Lines) -> Iterator[Entry]:
    """Read the column `sequence`, and `id` (or `name`) and `structure` if they are there."""
    # A title may stand above the names of the columns.
    while not (separator := separator_of(lines.peek())):
        lines.readline()
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    rows = ([cell.strip() for cell in row] for row in csv.reader(lines, delimiter=separator))
    columns = [name.lower() for name in next(rows)]
    for number, row in enumerate(filter(any, rows), 1):
        cells = dict(zip(columns, row, strict=False))
        name = cells.get("id") or cells.get("name") or f"seq{number}"
        brackets = cells.get("structure")
        if [cell.lower() for cell in row] != columns:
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
