"""Thermodynamics: the prior's pair probabilities, and ViennaRNA's energies and baselines."""
