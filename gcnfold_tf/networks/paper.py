"""The published GCNfold as Keras functional models. `docs/method.md` describes it."""

from __future__ import annotations

import keras
from keras import layers

from gcnfold_tf.networks.graph import GCSConv, Nodes, graph_inputs, with_symbols
from gcnfold_tf.networks.lstm import BiLSTM
from gcnfold_tf.networks.pair_map import CandidateCells, OuterProduct, SampledBatchNorm


def sequence_model(width: int, depth: int, dropout: float) -> keras.Model:
    """Stage 1: graphs to the logits (B, L, 8) of each base's dot-bracket symbol."""
    inputs = graph_inputs()
    one_hot, _, lengths = Nodes(name="nodes")(inputs["bases"])
    states = layers.Conv1D(width, 3, padding="same", kernel_initializer="he_normal")(one_hot)
    for block in range(1, depth + 1):
        convolution = GCSConv(width, activation="gelu", kernel_initializer="he_normal")
        states = convolution([states, inputs["edges"], inputs["weights"]])
        # As in Keras's LSTM, a dropped feature stays dropped along the record.
        states = layers.SpatialDropout1D(dropout)(states)
        name = "encoded" if block == depth else f"lstm_{block}"
        states = BiLSTM(width // 2, name=name)(states, lengths)
    return with_symbols(inputs, states)


def pair_model(stage1: keras.Model, filters: int, dropout: float) -> keras.Model:
    """Attach Stage 2 to Stage 1's last Bi-LSTM: graphs to the logits (C, 1) of their candidates."""
    candidates = keras.Input((2,), dtype="int32", name="candidates")
    encoded = stage1.get_layer("encoded").output
    _, present, _ = stage1.get_layer("nodes").output
    x = layers.Conv1D(encoded.shape[-1] // 2, 3, padding="same", activation="swish")
    pair_map = layers.Activation("gelu")(OuterProduct()(x(encoded * present) * present))

    # The map is zero beyond a record's end. With a zero border and unpadded convolutions, a
    # record's last cells see the same neighbours whether or not padding follows.
    cells = layers.Conv2D(filters, 3, use_bias=False)(layers.ZeroPadding2D(2)(pair_map))
    cells = SampledBatchNorm()(cells, CandidateCells(border=1)(cells, candidates))
    cells = layers.Conv2D(filters, 3, use_bias=False)(layers.ReLU()(cells))

    # The rest acts on each cell alone, so it skips those that the mask would zero.
    cells = CandidateCells()(cells, candidates)
    cells = layers.Dropout(dropout)(SampledBatchNorm()(cells, cells))
    cells = layers.ReLU()(cells + CandidateCells()(pair_map, candidates))
    # About one candidate in a hundred and fifty is a true pair.
    rare = keras.initializers.Constant(-5.0)
    logits = layers.Dense(1, bias_initializer=rare, name="logits")(cells)
    return keras.Model({**stage1.input, "candidates": candidates}, logits, name="gcnfold_paper")
