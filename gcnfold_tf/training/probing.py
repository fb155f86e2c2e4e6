"""Simulated SHAPE and DMS experiments, from which a network learns to use real ones."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.rna import Structure
from gcnfold_tf.thermo.probing import pseudo_energies

_MEAN_REACTIVITY = np.array([0.68, 0.25, 0.11])
"""Of a base that is unpaired, at the end of a helix, or inside one."""
_DMS_SHARE = 0.3
_MOST_MISLEADING, _MOST_MISSING = 0.3, 0.15
_WANDER = 0.4


def simulated_probing(
    sequence: str, structure: Structure, random: np.random.Generator
) -> NDArray[np.float64]:
    """The pseudo-energies (L,) of a noisy experiment on a known structure, NaN without data."""
    length = len(sequence)
    partners = np.pad(structure.partners, 1, constant_values=-9)
    inside = (partners[:-2] == partners[1:-1] + 1) & (partners[2:] == partners[1:-1] - 1)
    state = np.where(structure.partners < 0, 0, 1 + inside)
    # Tertiary contacts and other folds make whole stretches behave unlike their state.
    stretch = np.cumsum(random.random(length) < 0.4)
    misleading = random.random(length + 1) < random.uniform(0, _MOST_MISLEADING)
    state = np.where(misleading[stretch], random.choice([0, 2], length + 1)[stretch], state)
    level = np.exp(random.normal(0, _WANDER, length + 1))[stretch]
    reactivities = random.exponential(_MEAN_REACTIVITY[state] * level)
    reactivities[random.random(length) < random.uniform(0, _MOST_MISSING)] = np.nan
    if random.random() < _DMS_SHARE:
        reactivities[[base not in "AC" for base in sequence]] = np.nan
    return pseudo_energies(reactivities)
