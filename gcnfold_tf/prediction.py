"""`Prediction`: what folding gives for one RNA."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.rna import PairProbabilities, id_from_header

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Prediction:
    """A predicted structure and the probabilities behind it. Positions count from 0."""

    header: str
    sequence: str
    structure: str
    """Dot-bracket notation. `()` holds the largest nested subset of the pairs."""
    energy: float
    """The Turner free energy of the nested part, in kcal/mol."""
    confidence: float
    """The F1 that the probabilities expect of the structure."""
    pairs: list[tuple[int, int]] = field(repr=False)
    pair_probabilities: list[float] = field(repr=False)
    """The probability of each of `pairs`."""
    scored: PairProbabilities = field(repr=False)
    """Every pair that is not all but impossible, chosen or not."""

    @property
    def id(self) -> str:
        """The first word of the header."""
        return id_from_header(self.header)

    @cached_property
    def probabilities(self) -> csr_array:
        """The symmetric L x L matrix of pair probabilities, sparse. `.toarray()` makes it dense."""
        from scipy.sparse import csr_array

        pairs, values = self.scored
        upper = csr_array((values, tuple(pairs.T)), shape=(len(self.sequence),) * 2)
        return upper + upper.T

    @cached_property
    def unpaired(self) -> NDArray[np.float64]:
        """For each base, the probability that it has no partner."""
        return np.clip(1.0 - self.scored.by_base(len(self.sequence)), 0, 1)
