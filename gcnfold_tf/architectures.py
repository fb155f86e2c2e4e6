"""The folding architectures, as far as code without TensorFlow has to know them."""

from typing import NamedTuple


class Architecture(NamedTuple):
    """What a network is given, and how it is read. Stored models depend on these values."""

    name: str
    softening: float
    """Multiplies the prior's energies."""
    floor: float
    """Pairs less probable than this in the prior make no edge."""
    sparse: bool
    """Whether the candidates are the prior's pairs, or else every pair that the mask allows."""
    crossing: float
    """The probability that a pair must exceed to make a pseudoknot, besides ε."""
    relative: float
    """By default a pair must also exceed this share of its record's best expected F1."""
    max_length: int


SPARSE = Architecture(
    "gcnfold", softening=0.5, floor=2e-3, sparse=True, crossing=0.3, relative=0.35, max_length=2000
)
PAPER = Architecture(
    "gcnfold-paper",
    softening=1.0,
    floor=1e-3,
    sparse=False,
    crossing=0,
    relative=0,
    max_length=2000,
)
ARCHITECTURES = {each.name: each for each in (SPARSE, PAPER)}
