"""From chemical probing to energies."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

_SLOPE, _INTERCEPT = 1.8, -0.6
_HIGHEST = 4.0


def pseudo_energies(reactivities: NDArray[np.float64]) -> NDArray[np.float64]:
    """What each base adds to a stack, in kcal/mol (Deigan et al. 2009). NaN stays NaN.

    The reactivities are normalised. The slope and the intercept are ViennaRNA's defaults.

    >>> pseudo_energies(np.array([0.0, 1.0, np.nan])).round(2).tolist()
    [-0.6, 0.65, nan]
    """
    return _SLOPE * np.log1p(np.clip(reactivities, 0, _HIGHEST)) + _INTERCEPT
