"""Stockholm alignments, as Rfam and Infernal write them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, partial

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.formats.lines import Entry, Lines


def parse(lines: Lines) -> Iterator[Entry]:
    """Read each row of each alignment, with its own `SS` line or else the consensus."""
    rows: dict[str, str] = defaultdict(str)
    structures: dict[str | None, str] = defaultdict(str)
    starts: dict[str, int] = {}
    family = ""
    for line in lines:
        match line.split():
            case ["#=GF", "AC", accession]:
                family = accession
            case ["#=GR", name, "SS", brackets]:
                structures[name] += brackets
            case ["#=GC", "SS_cons", brackets]:
                structures[None] += brackets
            case ["//"]:
                parse_once = cache(structure_from_brackets)
                for name, letters in rows.items():
                    marks = structures.get(name) or structures.get(None)
                    structure = partial(parse_once, marks) if marks else None
                    yield Entry(starts[name], name, letters, structure, family)
                family = ""
                for part in rows, structures, starts:
                    part.clear()
            case [name, *parts] if not name.startswith("#"):
                if not parts:
                    raise lines.error("a Stockholm row needs a name and a sequence")
                rows[name] += "".join(parts)
                starts.setdefault(name, lines.number)
    if rows:
        raise lines.error("the file ends before the alignment's closing '//'")
