"""Read records from files of any supported format, told apart by their content."""

from __future__ import annotations

import io
import logging
import lzma
import os
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from gcnfold_tf.errors import InputError, OnError, RecordError, report
from gcnfold_tf.formats import bpseq, ct, fasta, fastq, genbank, jsonl, stockholm, tsv
from gcnfold_tf.formats.lines import Entry, Lines, open_text
from gcnfold_tf.rna import Record, Structure, record_error

PathLike = str | os.PathLike[str]

GAPS = "-.~_"
_WITHOUT_GAPS = str.maketrans("", "", GAPS)
_LINES_SEEN = 50

log = logging.getLogger(__name__)


def read(path: PathLike, on_error: OnError = None) -> Iterator[Record]:
    """Stream the records of a file, of the files below a folder, or of standard input (`-`).

    A record that cannot be used raises `RecordError`, or is passed to `on_error` and skipped.
    A file that cannot be read raises `InputError` or `OSError`.
    """
    entries = ((name, entry) for file in files_at(path) for name, entry in _entries(file))
    return _records(entries, on_error)


def read_structures(path: PathLike, on_error: OnError = None) -> list[Record]:
    """The records of a file or folder that have a structure. The others are reported."""
    records = list(read(path, on_error))
    bare = [record for record in records if record.structure is None]
    if bare and len(bare) == len(records):
        raise bare[0].error("no structure, here or in the rest of the file")
    for record in bare:
        report(record.error("no structure"), on_error)
    return [record for record in records if record.structure is not None]


def record_from_text(text: str, header: str) -> Record:
    """Read one pasted sequence. It may be wrapped, and a FASTA header replaces `header`."""
    if not isinstance(text, str):
        raise TypeError(f"expected a str or a Record, not {type(text).__name__}")
    if text.isalpha():
        return Record(header, text)
    text = text.removeprefix("\ufeff").lstrip()
    named = text if text.startswith(">") else f">{header}\n{text}"
    first, *others = fasta.parse(Lines(io.StringIO(named, newline=None), header))
    if others:
        raise record_error("", first.header, "more records follow, where one sequence is expected")
    return next(_records([("", first)], None))


def files_at(path: PathLike) -> list[Path]:
    """The path itself, or the files below a folder in order of name, without hidden ones."""
    top = Path(path)
    if not top.is_dir():
        return [top]
    files = sorted(
        file
        for file in top.rglob("*")
        if file.is_file() and not any(p.startswith(".") for p in file.relative_to(top).parts)
    )
    if not files:
        raise InputError(f"{top}: the folder holds no files")
    return files


def _entries(path: Path) -> Iterator[tuple[str, Entry]]:
    piped = str(path) == "-"
    name = "standard input" if piped else str(path)
    source = sys.stdin.buffer if piped else path
    try:
        with open_text(source) as stream:
            lines = Lines(stream, name)
            entry = None
            for entry in _parser(lines)(lines):
                yield f"{name}, line {entry.line}", entry
    except (EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{name}: the compressed file is damaged or cut short: {error}") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    if entry is None:
        raise InputError(f"{name}: the file holds no sequences")


def _parser(lines: Lines) -> Callable[[Lines], Iterator[Entry]]:
    """Choose by the first line that belongs to one format alone."""
    while lines.peek().isspace():
        lines.readline()
    first = lines.peek().lstrip()
    starts = {"# STOCKHOLM": stockholm, "LOCUS ": genbank, "@": fastq, "{": jsonl}
    for start, module in starts.items():
        if first.startswith(start):
            return module.parse
    for line in map(lines.peek, range(_LINES_SEEN)):
        if not first.startswith(">") and not line.startswith("#") and tsv.separator_of(line):
            return tsv.parse
        if ct.ROW.fullmatch(line):
            return ct.parse
        if bpseq.ROW.fullmatch(line) and line.split()[::2] != ["1", "1"]:
            return bpseq.parse
        if not line or line.strip().isalpha():
            break
    return fasta.parse


def _records(entries: Iterable[tuple[str, Entry]], on_error: OnError) -> Iterator[Record]:
    noticed = False
    for source, entry in entries:
        try:
            record = _record(source, entry)
        except RecordError as error:
            report(error, on_error)
            continue
        if len(record) < len(entry.letters) and not noticed:
            log.warning("%s: alignment gaps are removed", source or record.id)
            noticed = True
        yield record


def _record(source: str, entry: Entry) -> Record:
    """Check an entry, and take out its gaps and the pairs that they break."""
    try:
        structure = entry.structure() if entry.structure else None
    except InputError as error:
        raise record_error(source, entry.header, str(error)) from None
    sequence = entry.letters.translate(_WITHOUT_GAPS)
    if structure is not None and len(sequence) < len(entry.letters) == len(structure):
        kept = np.array([letter not in GAPS for letter in entry.letters])
        pairs = structure.pairs[kept[structure.pairs].all(axis=1)]
        structure = Structure.from_pairs(len(sequence), np.cumsum(kept)[pairs] - 1)
    return Record(entry.header, sequence, structure, source, entry.family)
