"""Scores of predicted structures against known ones."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from gcnfold_tf.rna import Structure


class Scores(NamedTuple):
    """Agreement on exact pairs, as fractions."""

    f1: float
    ppv: float
    sensitivity: float


def score(reference: Structure, predicted: Structure) -> Scores:
    """Score one structure. Two structures without any pair agree.

    >>> score(Structure.from_pairs(9, [(0, 8), (1, 7)]), Structure.from_pairs(9, [(0, 8)]))
    Scores(f1=0.6666666666666666, ppv=1.0, sensitivity=0.5)
    """
    known, offered = reference.partners >= 0, predicted.partners >= 0
    true, claimed = int(known.sum()), int(offered.sum())
    if not true and not claimed:
        return Scores(1.0, 1.0, 1.0)
    right = int((known & (reference.partners == predicted.partners)).sum())
    return Scores(2 * right / (true + claimed), right / max(claimed, 1), right / max(true, 1))


def mean_scores(scores: Iterable[Scores]) -> Scores:
    """The mean over sequences."""
    return Scores(*np.mean(list(scores), axis=0).tolist())


def summary(scores: Sequence[Scores]) -> dict[str, float]:
    """The number of sequences and their mean scores, by name."""
    return {"count": len(scores), **mean_scores(scores)._asdict()}
