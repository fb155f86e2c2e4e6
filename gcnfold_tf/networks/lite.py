"""The TFLite form of a model: built-in operators only, one record of any length a call."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import keras
import tensorflow as tf
from tensorflow.lite.python import schema_py_generated as schema
from tensorflow.lite.tools import flatbuffer_utils

from gcnfold_tf.networks.fused import block_lstm
from gcnfold_tf.networks.graph import GCSConv
from gcnfold_tf.networks.lstm import BiLSTM


class _BuiltInBiLSTM(BiLSTM):
    """`BiLSTM` for one record without padding, on TFLite's own LSTM operator.

    That operator keeps its state between calls: reset the interpreter before each record.
    """

    def call(self, features: tf.Tensor, lengths: tf.Tensor, training: bool = False) -> tf.Tensor:
        ahead, back = ([tf.convert_to_tensor(w) for w in weights] for weights in self.directions)
        features = tf.ensure_shape(features, [1, None, None])
        state = tf.zeros([1, self.units])
        forward = _marked_lstm(f"{self.name}_ahead")(features, state, state, *ahead)[1]
        mirrored = tf.reverse(features, [1])
        backward = _marked_lstm(f"{self.name}_back")(mirrored, state, state, *back)[1]
        return tf.concat([forward, tf.reverse(backward, [1])], -1)


class _GatheringGCSConv(GCSConv):
    """`GCSConv` without the sparse product, for which TFLite has no operator."""

    def call(self, inputs: list[tf.Tensor]) -> tf.Tensor:
        features, edges, weights = inputs
        nodes = tf.reshape(features, [-1, features.shape[-1]])
        messages = tf.gather(nodes, edges[:, 1]) * weights[:, None]
        received = tf.scatter_nd(edges[:, :1], messages, tf.shape(nodes))
        output = tf.matmul(received, self.kernel_1) + tf.matmul(nodes, self.kernel_2) + self.bias
        return tf.reshape(self.activation(output), [1, -1, self.channels])


class _FlatDense(keras.layers.Dense):
    """`Dense` without the dozen operators that work out the shapes of a product in three axes."""

    def call(self, rows: tf.Tensor) -> tf.Tensor:
        output = super().call(tf.reshape(rows, [-1, rows.shape[-1]]))
        return output if rows.shape.rank == 2 else tf.reshape(output, [1, -1, self.units])


_PER_RECORD = ("bases", "base_features")
_FORMS: dict[type, Any] = {
    BiLSTM: _BuiltInBiLSTM,
    GCSConv: _GatheringGCSConv,
    keras.layers.Dense: _FlatDense,
}


def _marked_lstm(name: str) -> Callable[..., Any]:
    """A function whose marks and signature make the converter put its operator in its place."""

    def lstm(features: tf.Tensor, hidden: tf.Tensor, cell: tf.Tensor, *weights: tf.Tensor) -> Any:
        outputs = tf.transpose(block_lstm(tf.transpose(features, [1, 0, 2]), *weights), [1, 0, 2])
        return outputs[:, -1], outputs, hidden, cell, tf.constant(0.0)

    marks = {"api_implements": f"lstm_{name}", "time_major": False, "go_backwards": False}
    return tf.function(lstm, experimental_attributes=marks)


def tflite_from_model(model: keras.Model) -> bytes:
    """Convert a model. The result takes the same named inputs, and gives `logits`."""

    def for_tflite(layer: keras.Layer) -> keras.Layer:
        return _FORMS.get(type(layer), type(layer)).from_config(layer.get_config())

    clone = keras.models.clone_model(model, clone_function=for_tflite)
    clone.set_weights(model.get_weights())
    spec = {
        name: tf.TensorSpec(
            (1, *each.shape[1:]) if name in _PER_RECORD else each.shape, each.dtype, name
        )
        for name, each in model.input.items()
    }
    module = tf.Module()
    module.weights = [weight.value for weight in clone.variables]
    module.run = tf.function(lambda inputs: {"logits": clone(inputs)}, input_signature=[spec])
    function = module.run.get_concrete_function()
    return _unclipped(tf.lite.TFLiteConverter.from_concrete_functions([function], module).convert())


def _unclipped(content: bytes) -> bytes:
    """The converter makes each LSTM clip its cell state at 10, which Keras's does not."""
    model = schema.ModelT.InitFromPackedBuf(content)
    for operator in model.subgraphs[0].operators:
        if isinstance(operator.builtinOptions, schema.UnidirectionalSequenceLSTMOptionsT):
            operator.builtinOptions.cellClip = 0.0
    return bytes(flatbuffer_utils.convert_object_to_bytearray(model))
