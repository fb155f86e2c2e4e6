"""Dot-bracket notation, with further kinds of bracket for pseudoknots."""

from __future__ import annotations

from string import ascii_lowercase, ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.errors import InputError
from gcnfold_tf.rna import Structure

OPENING = "([{<" + ascii_uppercase
CLOSING = ")]}>" + ascii_lowercase
UNPAIRED = ".,:_-~"
"""The dot, and the marks for kinds of loop in Stockholm files."""

_OPENER = dict(zip(CLOSING, OPENING, strict=True))


def structure_from_brackets(brackets: str) -> Structure:
    """Parse dot-bracket notation.

    >>> structure_from_brackets("(.[).]").pairs.tolist()
    [[0, 3], [2, 5]]
    """
    partners = [-1] * len(brackets)
    waiting: dict[str, list[int]] = {symbol: [] for symbol in OPENING}
    for position, symbol in enumerate(brackets):
        if symbol in UNPAIRED:
            continue
        if symbol in waiting:
            waiting[symbol].append(position)
        elif symbol not in _OPENER:
            raise InputError(f"{symbol!r} at position {position + 1} is not a dot or a bracket")
        elif stack := waiting[_OPENER[symbol]]:
            partner = stack.pop()
            partners[partner], partners[position] = position, partner
        else:
            raise InputError(
                f"unbalanced brackets: {symbol!r} at position {position + 1} closes nothing"
            )
    if unclosed := [stack[0] for stack in waiting.values() if stack]:
        first = min(unclosed)
        raise InputError(
            f"unbalanced brackets: {brackets[first]!r} at position {first + 1} is never closed"
        )
    return Structure(np.array(partners, np.int32))


def brackets_from_structure(structure: Structure) -> str:
    """Write dot-bracket notation. `()` takes the largest nested subset, `[]` the next, and so on.

    >>> brackets_from_structure(structure_from_brackets("(.[[).]]"))
    '[.((].))'
    """
    symbols = np.full(len(structure), ord("."), np.uint8)
    pairs = structure.pairs
    for opening, closing in zip(OPENING, CLOSING, strict=True):
        nested = largest_nested(pairs)
        symbols[pairs[nested]] = ord(opening), ord(closing)
        pairs = pairs[~nested]
        if not len(pairs):
            return symbols.tobytes().decode()
    raise InputError(f"the pairs cross too often for {len(OPENING)} kinds of bracket")


def largest_nested(pairs: NDArray[np.int32]) -> NDArray[np.bool_]:
    """Mark a largest subset of `pairs` (n, 2; i < j) in which no two cross.

    Of equally large subsets, the one whose pairs open first wins.
    """
    # Number the ends 0 .. 2n - 1, which takes the unpaired bases out of the problem.
    order = np.argsort(pairs, axis=None)
    ranks = np.argsort(order)
    partner: list[int] = ranks[order ^ 1].tolist()
    chosen = np.zeros(len(pairs), bool)

    # For each opening end, the size of the best subset made of that pair and the pairs under it.
    inside: dict[int, int] = {}

    def best_from(start: int, stop: int) -> list[int]:
        """For each k, the size of the best subset within the ends start + k .. stop - 1."""
        best = [0] * (stop - start + 1)
        for end in range(stop - 1, start - 1, -1):
            size = best[end + 1 - start]
            if end < partner[end] < stop:
                size = max(size, inside[end] + best[partner[end] + 1 - start])
            best[end - start] = size
        return best

    if not _any_cross(partner):
        return ~chosen
    for end, first in enumerate(partner):
        if first < end:
            stacked = partner[first + 1] == end - 1 and first + 1 < end - 1
            inside[first] = 1 + (inside[first + 1] if stacked else best_from(first + 1, end)[0])
    regions = [(0, len(partner))]
    while regions:
        start, stop = regions.pop()
        best = best_from(start, stop)
        end = start
        while end < stop:
            last = partner[end]
            if end < last < stop and best[end - start] == inside[end] + best[last + 1 - start]:
                chosen[order[end] // 2] = True
                regions.append((end + 1, last))
                end = last
            end += 1
    return chosen


def _any_cross(partner: list[int]) -> bool:
    waiting = []
    for end, other in enumerate(partner):
        if end < other:
            waiting.append(end)
        elif waiting.pop() != other:
            return True
    return False
