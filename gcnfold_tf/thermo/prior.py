"""The prior: equilibrium base-pair probabilities under ViennaRNA's energy model."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcnfold_tf.errors import InputError
from gcnfold_tf.rna import PairProbabilities, codes_from_sequence
from gcnfold_tf.thermo import mccaskill
from gcnfold_tf.thermo.loops import MARGIN
from gcnfold_tf.thermo.parameters import END, boltzmann_weights

_UNDERFLOW_TOLERANCE = 1e-8


def pair_probabilities(
    sequence: str,
    *,
    floor: float = 0.0,
    softening: float = 1.0,
    max_span: int | None = None,
    pair_factors: ArrayLike | None = None,
    unpaired_factors: ArrayLike | None = None,
    stacking_factors: ArrayLike | None = None,
) -> PairProbabilities:
    """The probabilities above `floor` of the pairs of a clean sequence of length L.

    - `softening` multiplies every energy. Below 1, it spreads the probability over more pairs.
    - `max_span` is the largest j - i of a pair. Memory grows as L x span.
    - `pair_factors[i, j - i]`, of shape (L, span + 1), multiplies the weight of each structure
      that pairs i with j. The span is `max_span`, or L - 1 if that is less. Zero forbids the pair.
    - `unpaired_factors[i]` multiplies it where i is unpaired. Zero forces the base to pair.
    - `stacking_factors[i]` multiplies it once for each stack of two pairs that holds i.

    >>> prior = pair_probabilities("GGGGAAAACCCC", floor=0.5)
    >>> prior.pairs.tolist()
    [[0, 11], [1, 10], [2, 9], [3, 8]]
    """
    length = len(sequence)
    span = max(0, length - 1 if max_span is None else min(max_span, length - 1))

    def with_margins(values: ArrayLike | None, spare: float, dtype: type) -> NDArray[Any]:
        vector: NDArray[Any] = np.full(length + 2 * MARGIN, spare, dtype)
        if values is not None:
            vector[MARGIN:-MARGIN] = values
        return vector

    band = np.empty((0, 0) if pair_factors is None else (length, span + 1))
    if pair_factors is not None:
        band[:] = pair_factors
    problem = mccaskill.Problem(
        with_margins(codes_from_sequence(sequence), END, np.uint8),
        with_margins(unpaired_factors, 1, np.float64),
        with_margins(stacking_factors, 1, np.float64),
        band,
        span,
    )
    weights = boltzmann_weights(softening, 1 << max(11, span.bit_length()))
    # The narrowest floats are the fastest, and nearly always wide enough.
    for dtype in np.float32, np.float64:
        pairs, values, outside = mccaskill.in_floats(np.empty(0, dtype), weights, problem, floor)
        if outside * float(np.finfo(dtype).tiny) < _UNDERFLOW_TOLERANCE:
            return PairProbabilities(pairs, values)
    pairs, values, outside = mccaskill.in_logarithms(weights, problem, floor)
    if np.isnan(outside):
        raise InputError("no structure satisfies the constraints")
    return PairProbabilities(pairs, values)
