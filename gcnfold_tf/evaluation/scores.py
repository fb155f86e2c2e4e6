"""Scores of predicted structures against known ones."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from gcnfold_tf.rna import Structure


class Scores(NamedTuple):
    """Agreement on exact pairs, as fractions."""

    f1: float
    ppv: float
    sensitivity: float
    mcc: float


class Counts(NamedTuple):
    """Numbers of pairs, and of the cells (i < j) that could hold one."""

    right: int
    known: int
    predicted: int
    cells: int

    def scores(self) -> Scores:
        """Two structures without any pair agree."""
        right, known, predicted, cells = self
        if right == known == predicted:
            return Scores(1.0, 1.0, 1.0, 1.0)
        spread = math.sqrt(known * predicted * (cells - known) * (cells - predicted))
        return Scores(
            2 * right / (known + predicted),
            right / max(predicted, 1),
            right / max(known, 1),
            (right * cells - known * predicted) / spread if spread else 0.0,
        )


def count_pairs(known: Structure, predicted: Structure) -> Counts:
    """Compare two structures of one sequence."""
    paired = known.partners >= 0
    ends = paired & (known.partners == predicted.partners), paired, predicted.partners >= 0
    right, true, claimed = (int(np.count_nonzero(each)) // 2 for each in ends)
    return Counts(right, true, claimed, math.comb(len(known), 2))


def score(known: Structure, predicted: Structure) -> Scores:
    """Score one structure.

    >>> score(Structure.from_pairs(9, [(0, 8), (1, 7)]), Structure.from_pairs(9, [(0, 8)]))[:3]
    (0.6666666666666666, 1.0, 0.5)
    """
    return count_pairs(known, predicted).scores()


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """The mean over sequences."""
    return Scores(*np.mean(list(scores), axis=0).tolist())


def pseudoknots(structure: Structure) -> Structure:
    """The pairs that cross another pair.

    >>> pseudoknots(Structure.from_pairs(8, [(0, 7), (1, 4), (3, 6)])).pairs.tolist()
    [[1, 4], [3, 6]]
    """
    pairs = structure.pairs
    partners = np.where(structure.partners < 0, np.arange(len(structure)), structure.partners)
    # Every second span runs from a pair's first base to its last.
    lowest, highest = (f.reduceat(partners, pairs.ravel())[::2] for f in (np.minimum, np.maximum))
    crossing = (lowest < pairs[:, 0]) | (highest > pairs[:, 1])
    return Structure.from_pairs(len(structure), pairs[crossing])
