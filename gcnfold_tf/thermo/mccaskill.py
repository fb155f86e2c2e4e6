"""McCaskill's partition function and pair probabilities, a row of the tables at a time.

`docs/prior.md` gives the recursions, and `loops.py` the layout of the tables.

A segment's weight is stored times the `scale` of each of its bases. The scale of base i is set
once row i is known, so that the partition function from i to the end comes to 1. No segment
outweighs that, so nothing overflows, whatever the length.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.compiling import cached, compiled, helper
from gcnfold_tf.thermo.arithmetic import (
    as_logs,
    lane_count,
    lane_sum,
    lanes,
    plain,
    store,
    zero_lanes,
    zeros,
)
from gcnfold_tf.thermo.loops import (
    MARGIN,
    RING,
    SMALL_LOOPS,
    Cells,
    hairpin,
    small_loops,
    sum_large_loops,
)
from gcnfold_tf.thermo.parameters import END, MAX_LOOP, PAIR_TYPE, Weights

Result = tuple[NDArray[np.int32], NDArray[np.float32], float]


class Problem(NamedTuple):
    """One RNA and its factors. The vectors have `MARGIN` spare cells at either end."""

    bases: NDArray[np.uint8]
    unpaired: NDArray[np.float64]
    stacking: NDArray[np.float64]
    pair_factors: NDArray[np.float64]  # [i, j - i] without margins, or empty
    max_span: int


class Tables(NamedTuple):
    """What the inside pass leaves for the outside pass."""

    closed: Cells  # [cell]: structures in which the segment's ends pair
    multi: Cells  # [cell]: parts of a multiloop with at least one branch
    suffix: Cells  # [i]: all structures from i to the end
    scale: Cells  # [i]
    gaps: Cells  # [n, j]


@cached
def in_floats(like: Cells, w: Weights, problem: Problem, floor: float) -> Result:
    """The pairs above `floor`, their probabilities, and the sum of the outside weights.

    The work is done in the type of the array `like`. The error from underflow is at most that
    type's smallest number times the sum, which is NaN if no structure was found.
    """
    length = len(problem.bases)
    shape = (length, problem.max_span + 2 * MARGIN)
    tables = Tables(
        zeros(like, shape),
        zeros(like, shape),
        zeros(like, length),
        zeros(like, length),
        zeros(like, (MAX_LOOP + 1, length)),
    )
    _inside(w, problem, tables)
    outside = _outside(w, problem, tables)
    pairs, values = _collect(tables.closed, floor)
    return pairs, values, plain(outside) if plain(tables.suffix[MARGIN]) > 0 else np.nan


@cached
def in_logarithms(w: Weights, problem: Problem, floor: float) -> Result:
    """`in_floats` for the rare RNA whose weights are too far apart for any float."""
    return in_floats(as_logs(np.zeros(0)), w, problem, floor)


@helper
def _list_partners(problem: Problem, i: int, last: int, partners: Cells) -> int:
    """Write the bases that can pair with i into `partners`, and give their number."""
    count = 0
    for j in range(i + 4, i + last + 1):
        partners[numba.uintp(count)] = j
        count += PAIR_TYPE[problem.bases[i], problem.bases[numba.uintp(j)]] > 0
    return count


@helper
def _pair_factor(problem: Problem, i: int, j: int) -> Any:
    return problem.pair_factors[i - MARGIN, j - i] if problem.pair_factors.size else 1.0


@helper
def _clear(rings: Cells, row: int, last: int) -> None:
    for kind in range(len(rings)):
        for span in range(4, last + RING + 1, lane_count(rings)):
            store(rings, (kind, row % RING, MARGIN + span), 0.0)


@compiled
def _inside(w: Weights, problem: Problem, tables: Tables) -> None:
    """Fill the tables, from the last row to the first."""
    bases = problem.bases
    closed, multi, suffix, scale, gaps = tables
    length, width = closed.shape
    stop = length - MARGIN
    inner = zeros(closed, (4, RING, width))
    generic = zeros(closed, (2, MAX_LOOP + 1, width))
    sums = zeros(closed, (4, width))
    stems = zeros(closed, width)  # [j - i]: the pair (i, j) as a branch
    opened = zeros(closed, width)  # [j - i]: a branch at i, and more branches up to j
    forked = zeros(closed, length)  # [j]: at least two branches from i to j
    loop = zeros(closed, length)  # [j]: all bases between i and j unpaired
    partners = np.empty(width, np.uint32)
    step = lane_count(closed)
    suffix[stop] = 1.0
    for j in range(length):
        gaps[0, j] = 1.0

    for i in range(stop - 1, MARGIN - 1, -1):
        last = min(problem.max_span, stop - 1 - i)
        count = _list_partners(problem, i, last, partners)
        sum_large_loops(w, gaps, inner, generic, sums, i, last, 1)
        free = problem.unpaired[i]
        exterior = suffix[i + 1] * free
        # Bases that must pair count as free in the scale: a suffix may lack their partners.
        unconstrained = suffix[stop] * (free if free > 0 else 1.0)
        for n in range(count):
            j = numba.intp(partners[n])
            column = MARGIN + j - i
            kind, flipped = PAIR_TYPE[bases[i], bases[j]], PAIR_TYPE[bases[j], bases[i]]
            total = loop[j] * hairpin(w, bases, i, j)
            total += forked[j - 1] * w.multi_closing * w.branch[flipped, bases[j - 1], bases[i + 1]]
            small = small_loops(w, bases, problem.stacking, i, j)
            for shape in range(len(SMALL_LOOPS)):
                left, right = SMALL_LOOPS[shape]
                inside = closed[i + 1 + left, column - 2 - left - right]
                total += inside * small[shape] * gaps[left, i + 1 + left] * gaps[right, j]
            for group in range(4):
                total += sums[group, column] * w.mismatch[kind, bases[i + 1], bases[j - 1], group]
            total *= scale[j] * _pair_factor(problem, i, j)
            closed[i, column] = total
            total *= w.exterior[kind, bases[i - 1], bases[j + 1]]
            exterior += total * suffix[j + 1]
            unconstrained += total
        scale[i] = 1.0 / unconstrained
        suffix[i] = exterior * scale[i]
        gap = scale[i] * free
        for n in range(1, MAX_LOOP + 1):
            gaps[n, i + n] = gap * gaps[n - 1, i + n]

        _clear(inner, i, last)
        for span in range(0, last + 1, step):
            store(stems, span, 0.0)
            store(opened, span, 0.0)
        for n in range(count):
            j = numba.intp(partners[n])
            column = MARGIN + j - i
            kind, flipped = PAIR_TYPE[bases[i], bases[j]], PAIR_TYPE[bases[j], bases[i]]
            closed[i, column] *= scale[i]
            pair = closed[i, column]
            for group in range(4):
                mismatch = w.mismatch[flipped, bases[j + 1] % END, bases[i - 1] % END, group]
                inner[group, i % RING, column] = pair * mismatch
            stems[j - i] = pair * w.branch[kind, bases[i - 1], bases[j + 1]]

        for span in range(0, last + 1, step):
            branches = zero_lanes(closed)
            for n in range(count):
                k = numba.intp(partners[n])
                if k + 5 >= i + span + step:
                    break
                branches += stems[k - i] * lanes(multi, (k + 1, MARGIN + i + span - k - 1))
            store(opened, span, branches)

        skip = gap * w.multi_unpaired
        alone = suffix[0]  # zero: a branch at i, and no other up to j
        for span in range(4, last + 1):
            alone = alone * gaps[1, i + span + 1] * w.multi_unpaired + stems[span]
            before = multi[i + 1, MARGIN + span - 1]
            multi[i, MARGIN + span] = before * skip + opened[span] + alone
        loop[i + 1] = 1.0
        for span in range(0, last + 1, step):
            store(forked, i + span, lanes(forked, i + span) * skip + lanes(opened, span))
            store(loop, i + span, lanes(loop, i + span) * gap)


@compiled
def _outside(w: Weights, problem: Problem, tables: Tables) -> Any:
    """Run the inside pass backwards, and turn `closed` into probabilities.

    Each `d_x` is the derivative of the log partition function by x. Gives the sum of the main ones.
    """
    bases = problem.bases
    closed, multi, suffix, scale, gaps = tables
    length, width = closed.shape
    stop = length - MARGIN
    outer = zeros(closed, (4, RING, width))
    generic = zeros(closed, (2, MAX_LOOP + 1, width))
    sums = zeros(closed, (4, width))
    d_closed = zeros(closed, (1, RING, width))
    d_multi = zeros(closed, closed.shape)
    d_suffix = zeros(closed, length)
    d_forked = zeros(closed, length)
    d_opened = zeros(closed, width)
    d_alone = zeros(closed, width)
    partners = np.empty(width, np.uint32)
    step = lane_count(closed)
    d_suffix[MARGIN] = 1.0 / suffix[MARGIN]
    everything = d_suffix[MARGIN]

    for i in range(MARGIN, stop):
        last = min(problem.max_span, stop - 1 - i)
        count = _list_partners(problem, i, last, partners)
        sum_large_loops(w, gaps, outer, generic, sums, i, last, -1)
        skip = gaps[1, i + 1] * w.multi_unpaired
        d_suffix[i + 1] += d_suffix[i] * gaps[1, i + 1]
        after = suffix[0]  # zero
        for span in range(last, 3, -1):
            after = after * gaps[1, i + span + 2] * w.multi_unpaired + d_multi[i, MARGIN + span]
            d_alone[span] = after
        row_sum = zero_lanes(closed)
        for span in range(0, last + 1 + step, step):
            d_part, d_fork = lanes(d_multi, (i, MARGIN + span)), lanes(d_forked, i + span)
            store(d_opened, span, d_part + d_fork)
            store(d_forked, i + span, d_fork * skip)
            next_row = (i + 1, MARGIN + span - 1)
            store(d_multi, next_row, lanes(d_multi, next_row) + d_part * skip)
            row_sum += d_part + d_fork
        everything += lane_sum(row_sum) + d_suffix[i]

        _clear(outer, i, last)
        for n in range(count):
            j = numba.intp(partners[n])
            column = MARGIN + j - i
            kind, flipped = PAIR_TYPE[bases[i], bases[j]], PAIR_TYPE[bases[j], bases[i]]
            pair = closed[i, column]
            branch = w.branch[kind, bases[i - 1], bases[j + 1]]
            stem = pair * branch
            d_stem = zero_lanes(closed)
            for span in range(4, i + last - j, step):
                rest = (j + 1, MARGIN + span)
                d_both = lanes(d_opened, j + 1 + span - i)
                d_stem += d_both * lanes(multi, rest)
                store(d_multi, rest, lanes(d_multi, rest) + d_both * stem)
            exterior = d_suffix[i] * w.exterior[kind, bases[i - 1], bases[j + 1]]
            d_suffix[j + 1] += exterior * pair
            total = (lane_sum(d_stem) + d_alone[j - i]) * branch + exterior * suffix[j + 1]
            total += d_closed[0, i % RING, column]
            for group in range(4):
                mismatch = w.mismatch[flipped, bases[j + 1] % END, bases[i - 1] % END, group]
                total += sums[group, column] * mismatch
            closed[i, column] = pair * total
            everything += total

            total *= scale[i] * scale[j] * _pair_factor(problem, i, j)
            d_forked[j - 1] += (
                total * w.multi_closing * w.branch[flipped, bases[j - 1], bases[i + 1]]
            )
            small = small_loops(w, bases, problem.stacking, i, j)
            for shape in range(len(SMALL_LOOPS)):
                left, right = SMALL_LOOPS[shape]
                loop = total * small[shape] * gaps[left, i + 1 + left] * gaps[right, j]
                d_closed[0, (i + 1 + left) % RING, column - 2 - left - right] += loop
            for group in range(4):
                mismatch = w.mismatch[kind, bases[i + 1], bases[j - 1], group]
                outer[group, i % RING, column] = total * mismatch
        _clear(d_closed, i, last)
    return everything


@compiled
def _collect(table: Cells, floor: float) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """List the cells above `floor`, in order of i and then j."""
    rows, columns = table.shape[0] - 2 * MARGIN, table.shape[1] - 2 * MARGIN + 1
    count = 0
    for i in range(rows):
        for span in range(min(columns, rows - i)):
            count += plain(table[MARGIN + i, MARGIN + span]) > floor
    pairs, values = np.empty((count, 2), np.int32), np.empty(count, np.float32)
    count = 0
    for i in range(rows):
        for span in range(min(columns, rows - i)):
            value = plain(table[MARGIN + i, MARGIN + span])
            if value > floor:
                pairs[count, 0], pairs[count, 1], values[count] = i, i + span, min(value, 1.0)
                count += 1
    return pairs, values
