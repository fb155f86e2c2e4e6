"""What the sparse network is told about each base and each candidate pair."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.compiling import cached, helper
from gcnfold_tf.rna import MIN_PAIR_DISTANCE
from gcnfold_tf.thermo.parameters import PAIR_TYPE

Floats = NDArray[np.float32]

# Columns of a base. The prior's are its probability of opening a pair, of closing one, of its
# best pair, and the logarithm of that of being unpaired.
_OPENS, _CLOSES, _BEST, _FREE, PROBING, PROBED = range(6)
_LIBRARY_COLUMNS_A_BASE = 2
BASE_FEATURES = 6 + _LIBRARY_COLUMNS_A_BASE

# Columns of a pair.
LOGIT = 0
"""The prior's logit, divided by `LOGIT_SCALE`."""
STACKED = 1
"""1 where the next candidate in the list is the pair (i + 1, j - 1)."""
_PRIOR, _SPAN, _TYPE, _NEIGHBOURS, _HELIX, _RIVALS = 2, 3, 6, 12, 20, 26
_LIBRARY_COLUMNS_A_PAIR = 3
PAIR_FEATURES = 29 + _LIBRARY_COLUMNS_A_PAIR
LOGIT_SCALE = 3.0

_FAINT = 2e-3
_NEIGHBOUR_CELLS = ((1, -1), (-1, 1), (2, -2), (-2, 2), (1, -2), (2, -1), (-1, 2), (-2, 1))
_PAIR_STRENGTH = (0.0, 1.0, 1.0, 0.3, 0.3, 0.6, 0.6)
_LONGEST_RUN = 11


@cached
def features_from_prior(
    bases: NDArray[np.uint8], pairs: NDArray[np.int32], values: Floats
) -> tuple[Floats, Floats]:
    """The features of the bases and of the pairs, which are in order of i + j and then of i.

    The columns for probing data and for a library's hits are left at zero.
    """
    of_bases = np.zeros((len(bases), BASE_FEATURES), np.float32)
    # The pairs with i + j = s lie between starts[s + 1] and starts[s + 2].
    starts = np.zeros(2 * len(bases) + 3, np.int64)
    for n in range(len(pairs)):
        i, j = pairs[n, 0], pairs[n, 1]
        starts[i + j + 2] += 1
        of_bases[i, _OPENS] += values[n]
        of_bases[j, _CLOSES] += values[n]
        of_bases[i, _BEST] = max(of_bases[i, _BEST], values[n])
        of_bases[j, _BEST] = max(of_bases[j, _BEST], values[n])
    for s in range(1, len(starts)):
        starts[s] += starts[s - 1]
    for i in range(len(bases)):
        paired = of_bases[i, _OPENS] + of_bases[i, _CLOSES]
        of_bases[i, _FREE] = math.log(max(1 - paired, 0) + _FAINT) / LOGIT_SCALE

    of_pairs = np.zeros((len(pairs), PAIR_FEATURES), np.float32)
    for n in range(len(pairs)):
        i, j, prior = pairs[n, 0], pairs[n, 1], values[n]
        of_pairs[n, LOGIT] = math.log(max(prior, _FAINT / 2) / (1 + _FAINT - prior)) / LOGIT_SCALE
        of_pairs[n, _PRIOR] = 2 * prior
        of_pairs[n, _SPAN] = math.log(j - i) / 2 - 1.5
        of_pairs[n, _SPAN + 1] = math.exp((MIN_PAIR_DISTANCE - j + i) / 3)
        of_pairs[n, _SPAN + 2] = math.exp((MIN_PAIR_DISTANCE - j + i) / 16)
        of_pairs[n, _TYPE + PAIR_TYPE[bases[i], bases[j]] - 1] = 1
        if n + 1 < len(pairs):
            of_pairs[n, STACKED] = pairs[n + 1, 0] == i + 1 and pairs[n + 1, 1] == j - 1
        # Each pair tells its prior to the pairs that have it as a neighbour.
        strength = math.log1p(prior / _FAINT) / 4
        for cell in range(len(_NEIGHBOUR_CELLS)):
            di, dj = _NEIGHBOUR_CELLS[cell]
            other = _find(pairs, starts, i - di, j - dj)
            if other >= 0:
                of_pairs[other, _NEIGHBOURS + cell] = strength
        for side in range(2):
            count, total = _run(bases, i, j, 1 - 2 * side)
            column = _HELIX + 3 * side
            of_pairs[n, column] = math.log(1 + count)
            of_pairs[n, column + 1] = total / 4
            of_pairs[n, column + 2] = count == 0
        rivals = _FAINT
        for side in range(2):
            base = pairs[n, side]
            of_pairs[n, _RIVALS + side] = prior / max(of_bases[base, _BEST], _FAINT)
            rivals += of_bases[base, _OPENS] + of_bases[base, _CLOSES]
        of_pairs[n, _RIVALS + 2] = 2 * prior / rivals
    return of_bases, of_pairs


@helper
def _find(pairs: NDArray[np.int32], starts: NDArray[np.int64], i: int, j: int) -> int:
    """The place of the pair (i, j) in the list, or -1."""
    low, stop = starts[i + j + 1], starts[i + j + 2]
    high = stop
    while low < high:
        middle = (low + high) // 2
        low, high = (middle + 1, high) if pairs[middle, 0] < i else (low, middle)
    return low if low < stop and pairs[low, 0] == i else -1


@helper
def _run(bases: NDArray[np.uint8], i: int, j: int, way: int) -> tuple[int, float]:
    """How many pairs could stack inside (`way` 1) or outside (-1) a pair, and their strength."""
    count, total = 0, 0.0
    while count < _LONGEST_RUN:
        i, j = i + way, j - way
        if i < 0 or j >= len(bases) or j - i < MIN_PAIR_DISTANCE:
            break
        strength = _PAIR_STRENGTH[PAIR_TYPE[bases[i], bases[j]]]
        if not strength:
            break
        count, total = count + 1, total + strength
    return count, total
