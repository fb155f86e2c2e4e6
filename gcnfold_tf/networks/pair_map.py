"""Layers for the L x L map of the published network."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from gcnfold_tf.networks.lstm import Shape


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class OuterProduct(keras.layers.Layer):
    """Features x (B, L, d) to the map x xᵀ (B, L, L, 1). Zeroed padding gives zero cells."""

    def call(self, features: tf.Tensor) -> tf.Tensor:
        return tf.expand_dims(tf.matmul(features, features, transpose_b=True), -1)


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class CandidateCells(keras.layers.Layer):
    """Read a map (B, L + 2 * border, L + 2 * border, F) at the candidates (C, 2); gives (C, F).

    Candidates never lie in the padding.
    """

    def __init__(self, border: int = 0, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.border = border

    def call(self, cells: tf.Tensor, candidates: tf.Tensor) -> tf.Tensor:
        side = tf.shape(cells)[1]
        length = side - 2 * self.border
        record = candidates[:, 0] // length
        row = record * side + candidates[:, 0] % length + self.border
        flat = row * side + candidates[:, 1] % length + self.border
        return tf.gather(tf.reshape(cells, [-1, cells.shape[-1]]), flat)

    def compute_output_shape(self, cells_shape: Shape, candidates_shape: Shape) -> Shape:
        return (None, cells_shape[-1])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "border": self.border}


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class SampledBatchNorm(keras.layers.Layer):
    """Batch normalisation of `cells` (..., F) whose training statistics come from `sample` (C, F).

    With the candidates' cells as the sample, padding has no part in the statistics.
    """

    def __init__(self, momentum: float = 0.99, epsilon: float = 1e-3, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.momentum = momentum
        self.epsilon = epsilon

    def build(self, cells_shape: Shape, sample_shape: Shape) -> None:
        shape = cells_shape[-1:]
        self.gamma = self.add_weight(shape=shape, initializer="ones")
        self.beta = self.add_weight(shape=shape, initializer="zeros")
        self.moving_mean = self.add_weight(shape=shape, initializer="zeros", trainable=False)
        self.moving_variance = self.add_weight(shape=shape, initializer="ones", trainable=False)

    def call(self, cells: tf.Tensor, sample: tf.Tensor, training: bool = False) -> tf.Tensor:
        mean, variance = self.moving_mean, self.moving_variance
        if training:
            mean, variance = tf.nn.moments(sample, [0])
            for moving, seen in (self.moving_mean, mean), (self.moving_variance, variance):
                moving.assign_add((1 - self.momentum) * (seen - moving))
        scale = self.gamma * tf.math.rsqrt(variance + self.epsilon)
        return tf.nn.bias_add(cells * scale, self.beta - mean * scale)

    def compute_output_shape(self, cells_shape: Shape, sample_shape: Shape) -> Shape:
        return cells_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "momentum": self.momentum, "epsilon": self.epsilon}
