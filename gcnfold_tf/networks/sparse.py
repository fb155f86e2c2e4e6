"""The default network, which scores only the prior's pairs. `docs/method.md` describes it."""

from __future__ import annotations

from typing import Any

import keras
from keras import layers

from gcnfold_tf import features
from gcnfold_tf.networks.candidates import FromBases, Normalise, Stack, ToBases, Window, Words
from gcnfold_tf.networks.graph import GCSConv, Nodes, graph_inputs, with_symbols
from gcnfold_tf.networks.lstm import BiLSTM

_REACH = 2
_RESIDUAL_GAIN = 0.1
_WORD_REACH = 3
_WORD_GAIN = 5.0
"""Few batches hold a given word, so its embedding has to learn faster than other weights."""


def _dense(units: int, gain: float = 1.0, **options: Any) -> keras.Layer:
    initializer = keras.initializers.VarianceScaling(gain)
    return layers.Dense(units, kernel_initializer=initializer, **options)


def sequence_model(width: int, depth: int, dropout: float, word_width: int = 0) -> keras.Model:
    """Stage 1: the published GCSConv + Bi-LSTM blocks, made residual.

    With `word_width`, each base also has that many learned features of the 7-mer around it.
    """
    inputs = graph_inputs()
    inputs["base_features"] = keras.Input((None, features.BASE_FEATURES), name="base_features")
    one_hot, present, lengths = Nodes(name="nodes")(inputs["bases"])
    known = layers.Concatenate()([one_hot, inputs["base_features"], present])
    states = _dense(width)(Window(_REACH)(known))
    if word_width:
        small = keras.initializers.RandomNormal(stddev=0.02)
        table = layers.Embedding(4 ** (2 * _WORD_REACH + 1), word_width, small, name="embedding")
        states = states + _dense(width)(table(Words(_WORD_REACH)(inputs["bases"])) * _WORD_GAIN)
    for _ in range(depth):
        convolution = GCSConv(width, activation="relu")
        update = convolution([Normalise()(states), inputs["edges"], inputs["weights"]])
        update = layers.SpatialDropout1D(dropout)(BiLSTM(width // 2)(update, lengths))
        states = states + _dense(width, _RESIDUAL_GAIN)(update)
    if not depth:
        del inputs["edges"], inputs["weights"]
    return with_symbols(inputs, Normalise(name="encoded")(states))


def pair_model(stage1: keras.Model, width: int, depth: int) -> keras.Model:
    """Attach `depth` blocks of pair states: graphs to the logits (C, 1) of their candidates."""
    candidates = keras.Input((2,), dtype="int32", name="candidates")
    known = keras.Input((features.PAIR_FEATURES,), name="pair_features")
    encoded = stage1.get_layer("encoded").output
    _, present, _ = stage1.get_layer("nodes").output
    prior = known[:, features.LOGIT : features.LOGIT + 1] * features.LOGIT_SCALE
    stacked = known[:, features.STACKED : features.STACKED + 1]

    def at_ends(states: keras.KerasTensor, gain: float) -> list[keras.KerasTensor]:
        return [FromBases(end)(_dense(width, gain)(states), candidates) for end in (0, 1)]

    pairs = layers.Add()(
        [_dense(width)(known), *at_ends(encoded, 0.25), layers.Multiply()(at_ends(encoded, 0.5))]
    )
    bases = _dense(width)(encoded)
    seen = Normalise()(bases)
    for block in range(1, depth + 1):
        current = Normalise()(pairs)
        # A base hears most from the pairs that are likely so far.
        gate = keras.ops.sigmoid(_dense(1, name=f"gate_{block}")(current) + prior / 2)
        heard = ToBases()(current * gate, candidates, stage1.input["bases"])
        heard = _dense(width, use_bias=False)(layers.Concatenate()([heard, seen * present]))
        update = _dense(2 * width, activation="relu")(Window(_REACH)(heard))
        bases = bases + _dense(width, _RESIDUAL_GAIN)(update)
        seen = Normalise()(bases)
        current = Stack()(layers.Add()([current, *at_ends(seen, 1.0)]), stacked)
        pairs = pairs + _dense(width, _RESIDUAL_GAIN)(_dense(width, activation="relu")(current))

    # An untrained network gives the prior, and so folds by thermodynamics.
    change = layers.Dense(1, kernel_initializer="zeros", name="change")(Normalise()(pairs))
    logits = layers.Dense(1, kernel_initializer="ones", trainable=False, name="logits")
    inputs = {**stage1.input, "candidates": candidates, "pair_features": known}
    return keras.Model(inputs, logits(change + prior), name="gcnfold")
