"""The installed ViennaRNA's energy parameters, as tables of Boltzmann weights.

Tables are indexed by base codes (0 for an unpairable letter, then A, C, G, U, then `END`) and by
pair types (0 for no pair, whose weights are zero, then CG, GC, GU, UG, AU, UA).
"""

from __future__ import annotations

import functools
import re
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import RNA
from numpy.typing import NDArray

from gcnfold_tf.rna import codes_from_sequence

Table = NDArray[np.float64]

THERMAL_ENERGY = (37 + RNA.K0) * RNA.GASCONST / 1000
"""RT in kcal/mol."""
MAX_LOOP = 30
"""The most unpaired bases in an interior loop or a bulge."""
END = 5
"""The code of the missing neighbour at either end of a sequence."""

PAIR_TYPE = np.zeros((6, 6), np.uint8)
PAIR_TYPE[[2, 3, 3, 4, 1, 4], [3, 2, 4, 3, 4, 1]] = range(1, 7)

# In these classes of interior loop, weight = outer mismatch x size term x inner mismatch.
# The first three are numbered by the length of their shorter side (2 or more for GENERIC).
BULGE, ONE_BY_N, GENERIC, TWO_BY_THREE = range(4)


class Weights(NamedTuple):
    """Boltzmann weights. `type` is a loop's closing pair, and `inner` its other pair, reversed."""

    stack: Table  # [type, inner]
    one_bulge: Table  # [type, inner]
    one_by_one: Table  # [type, inner, i + 1, j - 1]
    one_by_two: Table  # [type, inner, i + 1, j - 2, j - 1]
    two_by_two: Table  # [type, inner, i + 1, i + 2, j - 2, j - 1]
    mismatch: Table  # [type, i + 1, j - 1, class]
    loop_size: Table  # [class, unpaired bases]; zero where the class has no such loop
    lopsided: Table  # [unpaired bases]: asymmetry of a generic loop with 2 bases on one side
    hairpin_mismatch: Table  # [type, i + 1, j - 1]
    hairpin_size: Table  # [unpaired bases]
    terminal: Table  # [type]
    special_keys: NDArray[np.int64]  # hairpins with their own energy: a 1, then codes in base 8
    special: Table
    branch: Table  # [type, i - 1, j + 1] of a stem in a multiloop
    exterior: Table  # [type, i - 1, j + 1] of a stem in the exterior loop
    multi_closing: float
    multi_unpaired: float


@functools.lru_cache(maxsize=8)
def boltzmann_weights(softening: float, longest_hairpin: int) -> Weights:
    """Weights at 37 °C with dangles on both sides, every energy multiplied by `softening`."""
    sections = _sections()

    def weight(energy: Table) -> Table:
        return np.exp(-softening * energy / (100 * THERMAL_ENERGY))  # the file counts 0.01 kcal/mol

    def numbers(name: str) -> Table:
        return np.array(sections[name], np.float64)

    def by_type(name: str, types: int, bases: int) -> Table:
        """A table whose last pair type, which is non-standard, gives way to a first, no pair."""
        table = numbers(name).reshape((7,) * types + (5,) * bases)[(slice(6),) * types]
        return np.pad(table, [(1, 0)] * types + [(0, 0)] * bases, constant_values=np.inf)

    _, _, terminal_au, _, long_loop, *_ = numbers("Misc")
    unpaired, _, closing, _, per_branch, _ = numbers("ML_params")
    per_base, _, most = numbers("NINIO")
    terminal = np.array([np.inf, 0, 0, *[terminal_au] * 4])
    per_type = terminal[:, None, None]

    def stem(name: str) -> Table:
        """Mismatches, or a dangle at a sequence's end. Neither may cost energy."""
        table = np.zeros((7, 6, 6))
        table[:, :END, :END] = by_type(name, 1, 2)
        table[:, :END, END] = by_type("dangle5", 1, 1)
        table[:, END, :END] = by_type("dangle3", 1, 1)
        return np.minimum(table, 0) + per_type

    def asymmetry(difference: NDArray[np.int64]) -> Table:
        return np.minimum(most, per_base * np.abs(difference))

    sizes = np.arange(MAX_LOOP + 1)
    bulge, internal = numbers("bulge"), numbers("internal")
    loop_size = np.full((4, MAX_LOOP + 1), np.inf)
    loop_size[BULGE, 2:] = bulge[2:]
    loop_size[ONE_BY_N, 4:] = (internal + asymmetry(sizes - 2))[4:]
    loop_size[GENERIC, 6:] = internal[6:]
    loop_size[TWO_BY_THREE, 5] = internal[5] + asymmetry(sizes[1])
    # A 2 x 2 loop is its own mirror image, and the kernel adds both images.
    lopsided = weight(asymmetry(sizes - 4)) * np.select([sizes < 4, sizes == 4], [0, 0.5], 1)
    mismatches = [by_type(f"mismatch_internal{kind}", 1, 2) for kind in ("_1n", "", "_23")]

    # The file leaves out 2 x 2 loops with an unknown base. They cost as much as the worst base.
    two_by_two = numbers("int22").reshape(6, 6, 4, 4, 4, 4)
    for axis in range(2, 6):
        two_by_two = np.concatenate([two_by_two.max(axis, keepdims=True), two_by_two], axis)
    two_by_two = np.pad(two_by_two, [(1, 0)] * 2 + [(0, 0)] * 4, constant_values=np.inf)

    hairpin = numbers("hairpin")
    beyond = np.arange(len(hairpin), longest_hairpin + 1) / (len(hairpin) - 1)
    special = sections["Triloops"] + sections["Tetraloops"] + sections["Hexaloops"]
    keys = ["".join(map(str, codes_from_sequence(loop))) for loop in special[::3]]
    return Weights(
        stack=weight(by_type("stack", 2, 0)),
        one_bulge=weight(by_type("stack", 2, 0) + bulge[1]),
        one_by_one=weight(by_type("int11", 2, 2)),
        one_by_two=weight(by_type("int21", 2, 3)),
        two_by_two=weight(two_by_two),
        mismatch=weight(np.stack(np.broadcast_arrays(per_type, *mismatches), -1)),
        loop_size=weight(loop_size),
        lopsided=lopsided,
        hairpin_mismatch=weight(by_type("mismatch_hairpin", 1, 2)),
        hairpin_size=weight(np.append(hairpin, hairpin[-1] + long_loop * np.log(beyond))),
        terminal=weight(terminal),
        special_keys=np.array([int("1" + key, 8) for key in keys], np.int64),
        special=weight(np.array(special[1::3], np.float64)),
        branch=weight(stem("mismatch_multi") + per_branch),
        exterior=weight(stem("mismatch_exterior")),
        multi_closing=float(weight(closing)),
        multi_unpaired=float(weight(unpaired)),
    )


@functools.cache
def _sections() -> dict[str, list[str]]:
    """The words of each section of ViennaRNA's parameter file, the only way to its large tables."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "parameters")
        RNA.params_save(str(path))
        text = path.read_text()
    text = re.sub(r"/\*.*\*/", "", text).replace("DEF", "-50")
    sections = (section.split() for section in text.split("\n#"))
    return {name: words for name, *words in sections}
