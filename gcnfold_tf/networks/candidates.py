"""Layers that pass messages between candidate pairs and their bases."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from gcnfold_tf.networks.lstm import Shape


def _shifts(rows: tf.Tensor, axis: int, reach: int) -> list[tf.Tensor]:
    """The rows from `reach` before to `reach` after, with zeros beyond the ends."""
    padded = tf.pad(rows, [[reach, reach] if n == axis else [0, 0] for n in range(rows.shape.rank)])
    # The gradient of `tf.slice` takes a tenth of the time of that of a Python slice.
    starts = (
        [shift * (n == axis) for n in range(rows.shape.rank)] for shift in range(2 * reach + 1)
    )
    shape = tf.shape(rows)
    return [
        rows
        if start[axis] == reach
        else tf.ensure_shape(tf.slice(padded, start, shape), rows.shape)
        for start in starts
    ]


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class Normalise(keras.layers.Layer):
    """Scale each row to a root mean square of 1. The dense layer that follows learns the gain."""

    def call(self, rows: tf.Tensor) -> tf.Tensor:
        return tf.math.l2_normalize(rows, -1, epsilon=1e-6) * rows.shape[-1] ** 0.5


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class Window(keras.layers.Layer):
    """Each base's features (B, L, d) beside those of `reach` bases on either side.

    With a dense layer after it, this is a Conv1D whose kernel is a matrix, as Muon needs. The
    features must be zero in the padding.
    """

    def __init__(self, reach: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reach = reach

    def call(self, features: tf.Tensor) -> tf.Tensor:
        return tf.concat(_shifts(features, 1, self.reach), -1)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "reach": self.reach}


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class Words(keras.layers.Layer):
    """Base codes (B, L) to the number, in base 4, of the word around each base; gives (B, L).

    A word reaches `reach` bases to either side. Padding and unpairable letters count as A.
    """

    def __init__(self, reach: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.reach = reach

    def call(self, bases: tf.Tensor) -> tf.Tensor:
        digits = _shifts(tf.maximum(bases - 1, 0), 1, self.reach)
        return sum(digit * 4**place for place, digit in enumerate(digits))

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "reach": self.reach}


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class Stack(keras.layers.Layer):
    """Each candidate's state (C, F) beside those of the pairs stacked outside and inside it.

    `stacked` (C, 1) is 1 where the next candidate is the inner one. Missing pairs give zeros.
    """

    def call(self, states: tf.Tensor, stacked: tf.Tensor) -> tf.Tensor:
        before, _, after = _shifts(states, 0, 1)
        return tf.concat([before * _shifts(stacked, 0, 1)[0], states, after * stacked], -1)


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class FromBases(keras.layers.Layer):
    """Read features (B, L, F) at one end of each candidate (C, 2); gives (C, F)."""

    def __init__(self, end: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.end = end

    def call(self, features: tf.Tensor, candidates: tf.Tensor) -> tf.Tensor:
        return tf.gather(tf.reshape(features, [-1, features.shape[-1]]), candidates[:, self.end])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "end": self.end}


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class ToBases(keras.layers.Layer):
    """Sum messages (C, F) at their 5' bases and at their 3' bases; gives (B, L, 2 * F).

    `bases` (B, L) gives the shape. Padding gets zeros.
    """

    def call(self, messages: tf.Tensor, candidates: tf.Tensor, bases: tf.Tensor) -> tf.Tensor:
        shape, width = tf.shape(bases), messages.shape[-1]
        nodes = [shape[0] * shape[1], width]
        sums = [tf.scatter_nd(candidates[:, end : end + 1], messages, nodes) for end in (0, 1)]
        return tf.reshape(tf.concat(sums, -1), [shape[0], shape[1], 2 * width])

    def compute_output_shape(
        self, messages_shape: Shape, candidates_shape: Shape, bases_shape: Shape
    ) -> Shape:
        return (*bases_shape, 2 * (messages_shape[-1] or 0))
