"""Which family each record belongs to."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable

from gcnfold_tf.errors import InputError
from gcnfold_tf.formats.lines import Lines, open_text
from gcnfold_tf.formats.reading import PathLike
from gcnfold_tf.rna import Record

_RFAM = re.compile(r"(?<![A-Za-z])RF\d{5}(?!\d)")


def read_families(path: PathLike | None) -> dict[str, str]:
    """Read a tab-separated table whose first column is a record's id and whose last its family."""
    if path is None:
        return {}
    with open_text(path) as stream:
        rows = [line.split("\t") for line in Lines(stream, str(path))]
    families = {row[0].strip(): row[-1].strip() for row in rows if len(row) > 1}
    if not families:
        raise InputError(f"{path}: expected lines with an id, a tab and a family")
    return families


def with_families(records: Iterable[Record], families: dict[str, str]) -> list[Record]:
    """Give each record its family from the table, or else an Rfam accession in its header."""

    def family(record: Record) -> str:
        return families.get(record.id) or record.family or "".join(_RFAM.findall(record.header)[:1])

    return [dataclasses.replace(record, family=family(record)) for record in records]
