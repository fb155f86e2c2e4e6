"""What CT and BPSEQ share: a row for each base, with the number of its partner."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from gcnfold_tf.errors import InputError
from gcnfold_tf.formats.lines import Entry, Lines
from gcnfold_tf.prediction import Prediction
from gcnfold_tf.rna import Structure


class Row(NamedTuple):
    """One base, numbered from 1. Partner 0 means unpaired."""

    line: int
    position: int
    base: str
    partner: int


def entry_from_rows(lines: Lines, start: int, header: str, rows: list[Row]) -> Entry:
    """Join the rows of one record."""
    for expected, row in enumerate(rows, 1):
        if row.position != expected:
            raise lines.error(f"expected base {expected}, found {row.position}", row.line)
    return Entry(start, header, "".join(row.base for row in rows), partial(_structure, rows))


def partners_from_prediction(prediction: Prediction) -> list[int]:
    """Each base's partner, numbered from 1, or 0."""
    return list(Structure.from_pairs(len(prediction.sequence), prediction.pairs).partners + 1)


def _structure(rows: list[Row]) -> Structure:
    for line, position, _, partner in rows:
        claim = f"line {line} pairs base {position} with {partner}"
        if partner == position or partner > len(rows):
            raise InputError(f"{claim}, which is not another of the {len(rows)} bases")
        if partner and (answer := rows[partner - 1]).partner != position:
            raise InputError(f"{claim}, but line {answer.line} gives it partner {answer.partner}")
    return Structure(np.array([row.partner - 1 for row in rows], np.int32))
