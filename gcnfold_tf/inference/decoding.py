"""From pair probabilities to one valid structure."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.brackets import largest_nested
from gcnfold_tf.rna import PairProbabilities, Structure

NEGLIGIBLE = 1e-4


def symmetric_argmax(length: int, probabilities: PairProbabilities, threshold: float) -> Structure:
    """Let each base pick its best partner; keep the mutual picks that exceed `threshold`.

    Pairs may cross. Of equally probable pairs, the first in the list wins.

    >>> pairs = np.array([[0, 5], [0, 6], [1, 6]])
    >>> scores = PairProbabilities(pairs, np.array([0.6, 0.7, 0.5]))
    >>> symmetric_argmax(7, scores, 0.35).pairs.tolist()
    [[0, 6]]
    """
    likely = probabilities.values > threshold
    pairs = probabilities.pairs[likely][np.argsort(-probabilities.values[likely], kind="stable")]
    ranks = np.arange(len(pairs))[:, None]
    picked = np.full(length, len(pairs))
    np.minimum.at(picked, pairs, ranks)
    return Structure.from_pairs(length, pairs[(picked[pairs] == ranks).all(axis=1)])


def decode(
    length: int,
    probabilities: PairProbabilities,
    threshold: float,
    crossing: float,
    relative: float = 0,
) -> Structure:
    """The symmetric argmax, less the pairs that fail two further tests.

    A pair must exceed `relative` times the best expected F1 that the record allows, because a
    doubtful pair costs a sure structure more than it costs a doubtful one. A pair outside the
    largest nested subset must exceed `crossing`.
    """
    pairs, values = chosen_pairs(symmetric_argmax(length, probabilities, threshold), probabilities)
    best_first = np.cumsum(np.sort(values)[::-1])
    f1 = 2 * best_first / (np.arange(1, len(values) + 1) + probabilities.values.sum())
    kept = values > relative * f1.max(initial=0)
    if (values[kept] <= crossing).any():
        kept[kept] = largest_nested(pairs[kept]) | (values[kept] > crossing)
    return Structure.from_pairs(length, pairs[kept])


def chosen_pairs(structure: Structure, probabilities: PairProbabilities) -> PairProbabilities:
    """The part of `probabilities` that is in the structure."""
    pairs, values = probabilities
    chosen = structure.partners[pairs[:, 0]] == pairs[:, 1]
    return PairProbabilities(pairs[chosen], values[chosen])


def probabilities_from_logits(
    candidates: NDArray[np.int32], logits: NDArray[np.float32]
) -> PairProbabilities:
    """The candidates whose probability is above `NEGLIGIBLE`, in order of i and then j.

    The network scores each pair by itself, so those of one base can sum to more than 1. They
    are then scaled down.
    """
    kept = np.flatnonzero(logits > math.log(NEGLIGIBLE))
    kept = kept[np.argsort(candidates[kept, 0], kind="stable")]
    pairs, values = candidates[kept], 1 / (1 + np.exp(-logits[kept]))
    paired = PairProbabilities(pairs, values).by_base().astype(np.float32)
    return PairProbabilities(pairs, values / paired[pairs].max(axis=1, initial=1))


def expected_f1(probabilities: PairProbabilities, chosen: NDArray[np.float32]) -> float:
    """F1 with expected counts, for the chosen pairs' probabilities.

    With no pair chosen, it is the probability that there is none.
    """
    if not len(chosen):
        return float(np.prod(1 - probabilities.values, dtype=np.float64))
    return float(2 * chosen.sum() / (len(chosen) + probabilities.values.sum()))
