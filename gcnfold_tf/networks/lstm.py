"""A bidirectional LSTM with Keras's weights and results, run by fused kernels."""

from __future__ import annotations

from typing import Any

import keras
import tensorflow as tf

from gcnfold_tf.networks.fused import block_lstm, trainable_block_lstm

Shape = tuple[int | None, ...]


@keras.saving.register_keras_serializable(package="gcnfold_tf")
class BiLSTM(keras.layers.Layer):
    """`Bidirectional(LSTM(units, return_sequences=True))` on TensorFlow's fused block kernel.

    Called on features (B, L, d) and the records' lengths (B,); gives (B, L, 2 * units).
    Padding follows the record in both directions, so it reaches no base. The output at padded
    positions has no meaning.
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, features_shape: Shape, lengths_shape: Shape) -> None:
        gates = 4 * self.units

        def open_forget_gate(shape: Shape, dtype: str | None = None) -> tf.Tensor:
            return tf.repeat([0.0, 1.0, 0.0, 0.0], self.units)

        # The gates pass on about a third of a small signal. A stack without skip connections
        # trains far sooner when the kernel makes up for that.
        amplify = keras.initializers.VarianceScaling(4.0)
        self.directions = [
            [
                self.add_weight(shape=(features_shape[-1], gates), initializer=amplify),
                self.add_weight(shape=(self.units, gates), initializer="orthogonal"),
                self.add_weight(shape=(gates,), initializer=open_forget_gate),
            ]
            for _ in ("forward", "backward")
        ]

    def call(self, features: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> tf.Tensor:
        scan = trainable_block_lstm if training else block_lstm
        ahead, back = ([tf.convert_to_tensor(w) for w in weights] for weights in self.directions)
        steps = tf.transpose(features, [1, 0, 2])
        forward = scan(steps, *ahead)
        backward = _reverse(scan(_reverse(steps, lengths), *back), lengths)
        return tf.transpose(tf.concat([forward, backward], -1), [1, 0, 2])

    def compute_output_shape(self, features_shape: Shape, lengths_shape: Shape) -> Shape:
        return (*features_shape[:-1], 2 * self.units)

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}


def _reverse(steps: tf.Tensor, lengths: tf.Tensor) -> tf.Tensor:
    return tf.reverse_sequence(steps, lengths, seq_axis=0, batch_axis=1)
