"""Time the prior beside ViennaRNA's partition function, and compare their probabilities.

python benchmarks/prior.py
"""

import random
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import RNA

from gcnfold_tf.thermo.prior import pair_probabilities

LENGTHS = 75, 130, 250, 500, 1000
BASES_A_LENGTH = 3000


def seconds(work: Callable[[], object]) -> float:
    """The processor time of one call."""
    started = time.process_time()
    work()
    return time.process_time() - started


def compare(sequence: str) -> tuple[float, float, float]:
    """The seconds of `pf()` alone, the seconds of the whole prior, and their largest difference."""
    model = RNA.md()
    model.pf_smooth = 0
    compound = RNA.fold_compound(sequence, model)
    compound.exp_params_rescale(compound.mfe()[1])
    theirs = seconds(compound.pf)
    ours = seconds(partial(pair_probabilities, sequence, floor=1e-4))
    difference = np.array(compound.bpp())[1:, 1:]
    pairs, values = pair_probabilities(sequence)
    difference[tuple(pairs.T)] -= values
    return theirs, ours, np.abs(difference).max()


def main() -> None:
    """Print a Markdown table, for random sequences and a genome."""
    chance = random.Random(2)
    pair_probabilities("GGGGAAAACCCC")
    print("| nt | `pf()`, ms | Prior, ms | Speed | Largest difference |\n|---|---|---|---|---|")
    for length in LENGTHS:
        rnas = ("".join(chance.choices("ACGU", k=length)) for _ in range(BASES_A_LENGTH // length))
        results = np.array([compare(rna) for rna in rnas])
        theirs, ours = results[:, :2].mean(axis=0) * 1000
        worst = results[:, 2].max()
        print(f"| {length:,} | {theirs:.1f} | {ours:.2f} | {theirs / ours:.0f}x | {worst:.0e} |")
    genome = "".join(chance.choices("ACGU", k=30_000))
    taken = seconds(partial(pair_probabilities, genome, floor=1e-4, max_span=600))
    print(f"\n30,000 nt with a maximum span of 600: {taken:.1f} s")


if __name__ == "__main__":
    main()
