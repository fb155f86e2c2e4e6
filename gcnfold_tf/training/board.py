"""What a training step shows in TensorBoard."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from gcnfold_tf.rna import PairProbabilities, Structure
from gcnfold_tf.training.objectives import Verdict

_SIDE = 256
_LEGEND = "Above the diagonal, predicted probabilities in blue. Below it, the true pairs in black."


class Board:
    """Writes curves and pictures under `folder`, against the number of batches trained."""

    def __init__(self, folder: Path) -> None:
        self._writer = tf.summary.create_file_writer(str(folder))

    def training(self, step: int, **scalars: float) -> None:
        """Add a point to each training curve."""
        with self._writer.as_default(step):
            for name, value in scalars.items():
                tf.summary.scalar(f"train/{name}", value)

    def validation(self, step: int, verdict: Verdict) -> None:
        """Add a point to each validation curve, and the pictures."""
        with self._writer.as_default(step):
            for name, value in verdict.scalars.items():
                tf.summary.scalar(f"validation/{name}", value)
            for number, (example, scored) in enumerate(verdict.pictured, 1):
                image = pair_picture(example.structure, scored)[None]
                tf.summary.image(f"pairs/{number}", image, description=_LEGEND)
        self._writer.flush()


def pair_picture(known: Structure, predicted: PairProbabilities) -> NDArray[np.float32]:
    """An RGB dot plot with the prediction above the diagonal and the truth below."""
    image = np.ones((len(known), len(known), 3), np.float32)
    image[np.diag_indices(len(known))] = 0.8
    image[tuple(predicted.pairs.T)] = 1 - predicted.values[:, None] * [1, 0.7, 0.2]
    image[tuple(known.pairs.T[::-1])] = 0
    zoom = max(1, _SIDE // len(known))
    return image.repeat(zoom, 0).repeat(zoom, 1)
