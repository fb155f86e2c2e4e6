"""FASTQ. The qualities are not used."""

from __future__ import annotations

from collections.abc import Iterator

from gcnfold_tf.formats.lines import Entry, Lines


def parse(lines: Lines) -> Iterator[Entry]:
    """Read each record: a name, sequence lines, a `+` line, and as many qualities as bases."""
    rows = (text for line in lines if (text := line.strip()))
    for header in rows:
        if not header.startswith("@"):
            raise lines.error("a FASTQ record must begin with '@'")
        start, letters, qualities = lines.number, "", 0
        for text in rows:
            if text.startswith("+"):
                break
            letters += text
        while qualities < len(letters) and (text := next(rows, "")):
            qualities += len(text)
        if qualities != len(letters):
            raise lines.error(f"{len(letters)} bases, but {qualities} qualities", start)
        yield Entry(start, header[1:], letters)
