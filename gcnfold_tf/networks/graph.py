"""Layers that read a batch of graphs: node features, and Spektral's GCSConv on edge lists."""

from __future__ import annotations

from typing import Any

import keras
import spektral
import tensorflow as tf

from gcnfold_tf.graphs import PADDING
from gcnfold_tf.networks.lstm import Shape

SYMBOLS = " .()[]{}"
"""Stage 1's classes. The first is padding."""


def graph_inputs() -> dict[str, keras.KerasTensor]:
    """The inputs that every Stage 1 has. `graphs.inputs_from_graphs` describes them."""
    return {
        "bases": keras.Input((None,), dtype="int32", name="bases"),
        "edges": keras.Input((2,), dtype="int32", name="edges"),
        "weights": keras.Input((), name="weights"),
    }


def with_symbols(inputs: dict[str, keras.KerasTensor], encoded: keras.KerasTensor) -> keras.Model:
    """End a Stage 1 in the logits (B, L, 8) of each base's dot-bracket symbol."""
    logits = keras.layers.Dense(len(SYMBOLS), name="symbols")(encoded)
    return keras.Model(inputs, logits, name="stage1")


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class Nodes(keras.layers.Layer):
    """Base codes (B, L) to one-hot features (B, L, 4), presence (B, L, 1) and lengths (B,).

    Padding and unpairable letters have all-zero features. Presence is 0 at padding alone.
    """

    def call(self, bases: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor, tf.Tensor]:
        column = tf.expand_dims(bases, -1)
        present = tf.not_equal(column, PADDING)
        return (
            tf.cast(tf.equal(column, [1, 2, 3, 4]), tf.float32),
            tf.cast(present, tf.float32),
            tf.reduce_sum(tf.cast(present, tf.int32), [1, 2]),
        )


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class GCSConv(spektral.layers.GCSConv):
    """Spektral's `activation(A X W1 + X W2 + b)`, with A given as a weighted edge list.

    Called on [features (B, L, d), edges (E, 2), weights (E,)]. A is used as it is, without
    self-loops or normalisation. Padding has no edges, so it reaches no base.
    """

    def __init__(self, channels: int, **kwargs: Any) -> None:
        super().__init__(channels, **kwargs)
        # Spektral wraps `call` in a check that would cast the edge list to float.
        del self.call
        self.supports_masking = False

    def call(self, inputs: list[tf.Tensor]) -> tf.Tensor:
        features, edges, weights = inputs
        nodes = tf.reshape(features, [-1, features.shape[-1]])
        count = tf.cast(tf.shape(nodes)[0], tf.int64)
        adjacency = tf.SparseTensor(tf.cast(edges, tf.int64), weights, [count, count])
        output = super().call([nodes, adjacency])
        return tf.reshape(output, [tf.shape(features)[0], -1, self.channels])

    def compute_output_shape(self, input_shape: list[Shape]) -> Shape:
        return (*input_shape[0][:-1], self.channels)
