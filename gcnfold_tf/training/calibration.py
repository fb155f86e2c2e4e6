"""Rescaling a network's logits so that its probabilities mean what they say (Platt scaling)."""

from __future__ import annotations

import keras
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit


def fit_line(logits: NDArray[np.float32], labels: NDArray[np.float32]) -> tuple[float, float]:
    """The slope and offset for the logits that give the labels the least cross-entropy.

    A weak pull towards no change keeps them finite on small validation sets.
    """
    inputs = np.stack([logits, np.ones_like(logits)], dtype=np.float64)
    unchanged = np.array([1.0, 0.0])

    def loss(line: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scaled, change = line @ inputs, line - unchanged
        value = np.logaddexp(0, scaled).sum() - labels @ scaled + change @ change
        return value, inputs @ (expit(scaled) - labels) + 2 * change

    slope, offset = minimize(loss, unchanged, jac=True, bounds=[(0.1, None), (None, None)]).x
    return float(slope), float(offset)


def apply_line(model: keras.Model, slope: float, offset: float) -> None:
    """Fold a slope and an offset into the model's last layer."""
    layer = model.get_layer("logits")
    kernel, bias = layer.get_weights()
    layer.set_weights([kernel * slope, bias * slope + offset])
