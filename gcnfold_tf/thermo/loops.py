"""The weights of hairpins and interior loops, as the inside and the outside pass both need them.

Positions count from `MARGIN`, and the cell of the segment i..j is `[i, MARGIN + j - i]`. Cells
outside the sequence hold zero, so no loop here has to stop at an edge. `gaps[n, j]` is the weight
of leaving the n bases before j unpaired.
"""

from __future__ import annotations

from typing import Any

import numba
from numpy.typing import NDArray

from gcnfold_tf.compiling import helper
from gcnfold_tf.thermo.arithmetic import lane_count, lanes, store, zero_lanes
from gcnfold_tf.thermo.parameters import (
    BULGE,
    GENERIC,
    MAX_LOOP,
    ONE_BY_N,
    PAIR_TYPE,
    TWO_BY_THREE,
    Weights,
)

Cells = NDArray[Any]

MARGIN = 60
RING = 32
"""An interior loop reaches fewer rows away than this, so row i is kept at i % RING."""
SMALL_LOOPS = ((0, 0), (0, 1), (1, 0), (1, 1), (1, 2), (2, 1), (2, 2))
"""The unpaired bases on the left and right of the loops that have tables of their own."""


@helper
def hairpin(w: Weights, bases: Cells, i: int, j: int) -> Any:
    """The weight of the hairpin that i and j close."""
    size = j - i - 1
    if size <= 6:
        key = 1
        for k in range(i, j + 1):
            key = 8 * key + bases[k]
        for special in range(len(w.special)):
            if w.special_keys[special] == key:
                return w.special[special]
    kind = PAIR_TYPE[bases[i], bases[j]]
    ends = w.terminal[kind] if size == 3 else w.hairpin_mismatch[kind, bases[i + 1], bases[j - 1]]
    return w.hairpin_size[size] * ends


@helper
def small_loops(w: Weights, bases: Cells, stacking: Cells, i: int, j: int) -> tuple[Any, ...]:
    """The weights of the `SMALL_LOOPS` that i and j close."""
    i1, i2, i3 = bases[i + 1], bases[i + 2], bases[i + 3]
    j1, j2, j3 = bases[j - 1], bases[j - 2], bases[j - 3]
    kind = PAIR_TYPE[bases[i], bases[j]]
    bonus = stacking[i] * stacking[i + 1] * stacking[j - 1] * stacking[j]
    return (
        w.stack[kind, PAIR_TYPE[j1, i1]] * bonus,
        w.one_bulge[kind, PAIR_TYPE[j2, i1]],
        w.one_bulge[kind, PAIR_TYPE[j1, i2]],
        w.one_by_one[kind, PAIR_TYPE[j2, i2], i1, j1],
        w.one_by_two[kind, PAIR_TYPE[j3, i2], i1, j2, j1],
        w.one_by_two[PAIR_TYPE[j2, i3], kind, j1, i1, i2],
        w.two_by_two[kind, PAIR_TYPE[j3, i3], i1, i2, j2, j1],
    )


@helper
def sum_large_loops(
    w: Weights, gaps: Cells, pairs: Cells, generic: Cells, sums: Cells, i: int, last: int, way: int
) -> None:
    """For each cell of row i up to the span `last`, sum over the pairs one large loop away.

    They lie inside the cell if `way` is 1, and outside it if `way` is -1. `pairs[class, ring row]`
    holds their weights times their mismatches, and `sums[class]` takes the result.
    """
    for span in range(4, last + 3, lane_count(sums)):
        _sum_lanes(w, gaps, pairs, generic, sums, i, span, way)


@helper
def _sum_lanes(
    w: Weights, gaps: Cells, pairs: Cells, generic: Cells, sums: Cells, i: int, span: int, way: int
) -> None:
    """`sum_large_loops` for the lanes that begin at `span`.

    A generic loop has the asymmetry of the loop two bases smaller between the same inner pair and
    the next closing pair. `generic[i % 2, size]` carries those sums from row to row, which leaves
    two new terms for each size (Lyngsø, Zuker and Pedersen 1999).
    """
    widest = sums.shape[1] - 2 * MARGIN
    outward = way < 0
    column, j = MARGIN + span, i + span

    def left(n: int) -> Any:
        return gaps[numba.uintp(n), numba.uintp(i if outward else i + 1 + n)]

    def right(n: int) -> Any:
        return lanes(gaps, (n, j + 1 + n if outward else j))

    def pair(kind: int, on_left: int, size: int) -> Any:
        row = (i + way * (1 + on_left)) % RING
        return lanes(pairs, (kind, row, column - way * (2 + size)))

    def both_ways(kind: int, short: int, size: int) -> Any:
        long = size - short
        return left(short) * right(long) * pair(kind, short, size) + (
            left(long) * right(short) * pair(kind, long, size)
        )

    bulges = w.loop_size[BULGE, 2] * both_ways(BULGE, 0, 2)
    bulges += w.loop_size[BULGE, 3] * both_ways(BULGE, 0, 3)
    one_by_n = rest = zero_lanes(sums)
    two_more = left(1) * right(1)
    room = widest - span if outward else span + lane_count(sums)
    for size in range(4, min(MAX_LOOP, room) + 1):
        bulges += w.loop_size[BULGE, size] * both_ways(BULGE, 0, size)
        one_by_n += w.loop_size[ONE_BY_N, size] * both_ways(ONE_BY_N, 1, size)
        loops = two_more * lanes(generic, ((i + 1) % 2, size - 2, column - 2 * way))
        loops += w.lopsided[size] * both_ways(GENERIC, 2, size)
        store(generic, (i % 2, size, column), loops)
        rest += w.loop_size[GENERIC, size] * loops
    store(sums, (BULGE, column), bulges)
    store(sums, (ONE_BY_N, column), one_by_n)
    store(sums, (GENERIC, column), rest)
    two_by_three = w.loop_size[TWO_BY_THREE, 5] * both_ways(TWO_BY_THREE, 2, 5)
    store(sums, (TWO_BY_THREE, column), two_by_three)
