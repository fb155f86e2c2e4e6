"""The central types, `Record` and `Structure`, and the alphabet of RNA."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcnfold_tf.errors import InputError, RecordError

MAX_LENGTH = 1_000_000
MIN_PAIR_DISTANCE = 4
"""The least j - i of a predicted pair: a hairpin loop holds three bases or more."""

BASES = "ACGU"
UNPAIRABLE = "NRYSWKMBDHVPXI"
"""IUPAC ambiguity codes and letters for modified bases: kept, and never paired."""

_CODES = np.zeros(256, np.uint8)
_CODES[list(BASES.encode())] = 1, 2, 3, 4
_LINE_BREAK = re.compile(r"[\r\n]+")
_FOREIGN = re.compile(f"[^{BASES}{UNPAIRABLE}]")

CAN_PAIR = np.zeros((5, 5), bool)
"""Whether two base codes make a canonical pair: AU, GC or GU, in either order."""
CAN_PAIR[[1, 4, 2, 3, 3, 4], [4, 1, 3, 2, 4, 3]] = True


def codes_from_sequence(sequence: str) -> NDArray[np.uint8]:
    """Number the bases of a clean sequence: A, C, G, U are 1 to 4, other letters 0.

    >>> codes_from_sequence("ACGUN").tolist()
    [1, 2, 3, 4, 0]
    """
    return _CODES[np.frombuffer(sequence.encode("ascii"), np.uint8)]


def sequence_from_codes(codes: NDArray[np.uint8]) -> str:
    """The reverse of `codes_from_sequence`, with N for every other letter."""
    return np.frombuffer(f"N{BASES}".encode(), np.uint8)[codes].tobytes().decode()


@dataclass(frozen=True, eq=False)
class Structure:
    """A secondary structure: `partners[i]` is the base paired with i, or -1. Pairs may cross.

    >>> Structure.from_pairs(6, [(0, 5)]).partners.tolist()
    [5, -1, -1, -1, -1, 0]
    """

    partners: NDArray[np.int32]

    @classmethod
    def from_pairs(cls, length: int, pairs: ArrayLike) -> Structure:
        """Build a structure from pairs of shape (n, 2), counted from 0."""
        ends = np.asarray(pairs, np.int32).reshape(-1, 2)
        if ends.size and not (ends.min() >= 0 and ends.max() < length):
            raise InputError(f"a pair lies outside the {length} bases")
        partners = np.full(length, -1, np.int32)
        partners[ends] = ends[:, ::-1]
        if np.count_nonzero(partners >= 0) != ends.size:
            raise InputError("a base has more than one partner")
        return cls(partners)

    @property
    def pairs(self) -> NDArray[np.int32]:
        """The pairs (i, j) with i < j, of shape (n, 2), in order of i."""
        first = np.flatnonzero(self.partners > np.arange(len(self)))
        return np.stack([first, self.partners[first]], axis=1).astype(np.int32)

    def __len__(self) -> int:
        return len(self.partners)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and np.array_equal(self.partners, other.partners)


class PairProbabilities(NamedTuple):
    """Pairs (i, j) with i < j, of shape (n, 2), and a probability (n,) for each."""

    pairs: NDArray[np.int32]
    values: NDArray[np.float32]

    def by_base(self, length: int = 0) -> NDArray[Any]:
        """The sum over each base's pairs, for at least `length` bases."""
        return np.bincount(self.pairs.ravel(), self.values.repeat(2), length)


@dataclass(frozen=True)
class Record:
    """One RNA. The sequence is stored in upper case with U, and checked.

    `header` is the name line as given, and `source` the file and line, for messages.

    >>> record = Record("t1 a tiny RNA", "acgt")
    >>> record.id, record.sequence
    ('t1', 'ACGU')
    """

    header: str
    sequence: str
    structure: Structure | None = None
    source: str = field(default="", compare=False)
    family: str = ""

    def __post_init__(self) -> None:
        if len(self.sequence) > MAX_LENGTH:
            raise self.error(f"longer than the limit of {MAX_LENGTH:,} nt")
        if not self.sequence:
            raise self.error("the sequence is empty")
        if "&" in self.sequence:
            raise self.error("'&' joins several strands, and only single strands are folded")
        sequence = self.sequence.upper().replace("T", "U")
        if foreign := _FOREIGN.search(sequence):
            hint = "; is it a protein?" if foreign.group() in "EFJLOQZ*" else ""
            raise self.error(
                f"{foreign.group()!r} at position {foreign.start() + 1} is not a base{hint}"
            )
        # A peptide can be spelled with ambiguity codes alone. N and X also mask real RNA.
        plain = sum(map(sequence.count, BASES + "NX"))
        if len(sequence) >= 10 and plain < len(sequence) / 2:
            raise self.error("most letters are not A, C, G, U or N; is it a protein?")
        if self.structure is not None and len(self.structure) != len(sequence):
            raise self.error(f"{len(sequence)} bases, but a structure of {len(self.structure)}")
        object.__setattr__(self, "sequence", sequence)
        object.__setattr__(self, "header", _LINE_BREAK.sub(" ", self.header))

    @property
    def id(self) -> str:
        """The first word of the header."""
        return id_from_header(self.header)

    @property
    def known(self) -> Structure:
        """The structure of a record that must have one."""
        if self.structure is None:
            raise self.error("no structure")
        return self.structure

    def error(self, cause: str) -> RecordError:
        """Make an error that names this record and where it came from."""
        return record_error(self.source, self.header, cause)

    def __len__(self) -> int:
        return len(self.sequence)


def id_from_header(header: str) -> str:
    """The first word of a header."""
    return "".join(header.split(maxsplit=1)[:1])


def record_error(source: str, header: str, cause: str) -> RecordError:
    """Make an error that names a record and where it came from."""
    place = f"{source}: " if source else ""
    return RecordError(f"{place}record {id_from_header(header)[:200]!r}: {cause}")
