"""Shuffled RNAs that keep their pairs: a little makes a mutant, and all a member of no family."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.rna import Structure


def scramble(
    bases: NDArray[np.uint8], structure: Structure, share: float, random: np.random.Generator
) -> NDArray[np.uint8]:
    """Shuffle `share` of the unpaired bases among themselves, and likewise of the pairs."""
    result = bases.copy()
    for places in np.flatnonzero(structure.partners < 0), structure.pairs:
        moved = places[random.random(len(places)) < share]
        result[moved] = bases[random.permutation(moved)]
    return result
