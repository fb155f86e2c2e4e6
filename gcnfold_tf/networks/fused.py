"""One LSTM direction on TensorFlow's fused block kernel, and a fast gradient for it."""

from __future__ import annotations

import numba
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def block_lstm(
    steps: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor
) -> tf.Tensor:
    """Run an LSTM with weights in Keras's layout over `steps` (L, B, d); gives (L, B, units)."""
    return _gates(steps, kernel, recurrent, bias)[-1]


@tf.custom_gradient
def trainable_block_lstm(
    steps: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor
) -> tuple[tf.Tensor, object]:
    """`block_lstm` with a gradient that takes a third of the time of TensorFlow's own.

    TensorFlow multiplies thin matrices at every step. Here the loop holds the recurrence alone,
    and the rest is three large products. The loop is Python's, so this form cannot be exported.
    """
    *gates, hidden = _gates(steps, kernel, recurrent, bias)

    def gradient(upstream: tf.Tensor) -> list[tf.Tensor]:
        arguments = [upstream, tf.transpose(recurrent), *gates]
        through_gates = tf.numpy_function(_backward, arguments, tf.float32, stateful=False)
        rows = tf.reshape(through_gates, [-1, bias.shape[0]])
        before = tf.pad(hidden[:-1], [[1, 0], [0, 0], [0, 0]])
        return [
            tf.reshape(tf.matmul(rows, kernel, transpose_b=True), tf.shape(steps)),
            tf.matmul(tf.reshape(steps, [-1, kernel.shape[0]]), rows, transpose_a=True),
            tf.matmul(tf.reshape(before, [-1, recurrent.shape[0]]), rows, transpose_a=True),
            tf.reduce_sum(rows, 0),
        ]

    return hidden, gradient


def _gates(
    steps: tf.Tensor, kernel: tf.Tensor, recurrent: tf.Tensor, bias: tf.Tensor
) -> list[tf.Tensor]:
    state = tf.zeros([tf.shape(steps)[1], recurrent.shape[0]])
    no_peephole = tf.zeros([recurrent.shape[0]])
    return list(
        tf.raw_ops.BlockLSTMV2(
            seq_len_max=tf.shape(steps, tf.int64)[0],
            x=steps,
            cs_prev=state,
            h_prev=state,
            w=tf.concat([kernel, recurrent], 0),
            wci=no_peephole,
            wcf=no_peephole,
            wco=no_peephole,
            b=bias,
        )
    )


@numba.njit(fastmath=True, nogil=True)
def _backward(
    upstream: Floats,
    recurrent_transposed: Floats,
    enter: Floats,
    cell: Floats,
    forget: Floats,
    leave: Floats,
    offered: Floats,
    squashed: Floats,
) -> Floats:
    """The loss's gradient at the four gates before their activations, (L, B, 4 * units)."""
    length, batch, units = upstream.shape
    one = np.float32(1)
    gates = np.empty((length, batch, 4, units), np.float32)
    d_hidden = np.zeros((batch, units), np.float32)
    d_cell = np.zeros((batch, units), np.float32)
    zeros = np.zeros((batch, units), np.float32)
    for t in range(length - 1, -1, -1):
        previous = cell[t - 1] if t else zeros
        for b in range(batch):
            for u in range(units):
                i, f, o = enter[t, b, u], forget[t, b, u], leave[t, b, u]
                g, s = offered[t, b, u], squashed[t, b, u]
                d_output = upstream[t, b, u] + d_hidden[b, u]
                d_state = d_cell[b, u] + d_output * o * (one - s * s)
                gates[t, b, 0, u] = d_state * g * i * (one - i)
                gates[t, b, 1, u] = d_state * previous[b, u] * f * (one - f)
                gates[t, b, 2, u] = d_state * i * (one - g * g)
                gates[t, b, 3, u] = d_output * s * o * (one - o)
                d_cell[b, u] = d_state * f
        d_hidden = gates[t].reshape(batch, 4 * units) @ recurrent_transposed
    return gates.reshape(length, batch, 4 * units)
