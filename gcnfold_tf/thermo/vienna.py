"""What ViennaRNA computes for us: printed energies, and RNAfold's structures as baselines."""

from __future__ import annotations

import re
from typing import Literal

import RNA

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.rna import Structure

Baseline = Literal["mfe", "centroid"]


def free_energy(sequence: str, brackets: str) -> float:
    """The Turner free energy in kcal/mol of the pairs in round brackets.

    >>> free_energy("GGGGAAAACCCC", "((((....))))")
    -5.4
    """
    return round(float(RNA.eval_structure_simple(sequence, re.sub(r"[^()]", ".", brackets))), 2)


def baseline_structure(sequence: str, baseline: Baseline) -> Structure:
    """The minimum free energy structure of `RNAfold`, or the centroid of `RNAfold -p`."""
    compound = RNA.fold_compound(sequence)
    brackets, energy = compound.mfe()
    if baseline == "centroid":
        # Without this the partition function can overflow, and every probability is then 0.
        compound.exp_params_rescale(energy)
        compound.pf()
        brackets, _ = compound.centroid()
    return structure_from_brackets(brackets)
