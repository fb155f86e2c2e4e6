"""GenBank. Only the accession, the definition and the sequence are used."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator

from gcnfold_tf.formats.lines import Entry, Lines


def parse(lines: Lines) -> Iterator[Entry]:
    """Read each record, under the header that NCBI gives its FASTA form."""
    block: list[str] = []
    start = 0
    for line in lines:
        if text := line.rstrip():
            start = start if block else lines.number
            block.append(text)
        if text == "//":
            yield _entry("\n".join(block), lines, start)
            block = []
    if block:
        raise lines.error("the file ends before the record's closing '//'")


def _entry(text: str, lines: Lines, start: int) -> Entry:
    from Bio import BiopythonParserWarning, SeqIO

    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonParserWarning):
            record = SeqIO.read(io.StringIO(text + "\n"), "genbank")
    except ValueError as error:
        raise lines.error(f"not a GenBank record: {str(error).splitlines()[0]}", start) from error
    letters = str(record.seq) if record.seq.defined else ""
    return Entry(start, f"{record.id} {record.description}".strip(), letters)
