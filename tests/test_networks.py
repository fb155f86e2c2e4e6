from functools import partial

import keras
import numpy as np
import pytest
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from hypothesis import given
from hypothesis import strategies as st
from strategies import sequences

from gcnfold_tf.architectures import PAPER, SPARSE
from gcnfold_tf.graphs import graph_from_sequence, inputs_from_graphs
from gcnfold_tf.inference.models import SHIPPED, open_model
from gcnfold_tf.inference.runner import runner_for
from gcnfold_tf.networks import sparse
from gcnfold_tf.networks.candidates import Words
from gcnfold_tf.networks.graph import GCSConv, Nodes
from gcnfold_tf.networks.lite import tflite_from_model
from gcnfold_tf.networks.lstm import BiLSTM
from gcnfold_tf.networks.paper import pair_model, sequence_model
from gcnfold_tf.training.saving import load_keras


def inputs_of(*rnas, architecture=PAPER):
    return inputs_from_graphs([graph_from_sequence(rna, architecture) for rna in rnas])


def tiny_sparse_model():
    return sparse.pair_model(sparse.sequence_model(8, 1, 0.0, 4), 8, 2)


@pytest.fixture(scope="module", params=sorted(path.name for path in SHIPPED.glob("gcnfold*")))
def shipped(request):
    folder = open_model(request.param)
    model = load_keras(folder)
    return folder, tf.function(model, reduce_retracing=True)


@pytest.mark.filterwarnings("ignore:Layer .* was passed an input with a mask")
def test_the_fused_lstm_has_the_results_and_gradients_of_keras():
    random = np.random.default_rng(0)
    features = tf.constant(random.normal(size=(3, 9, 5)), tf.float32)
    lengths = tf.constant([9, 4, 1])
    mask = tf.sequence_mask(lengths)
    direction = random.normal(size=(3, 9, 8)) * mask.numpy()[..., None]
    fused = BiLSTM(4)
    plain = keras.layers.Bidirectional(keras.layers.LSTM(4, return_sequences=True))
    fused(features, lengths), plain(features)
    plain.set_weights(fused.get_weights())

    def results(layer, *args, **kwargs):
        with tf.GradientTape() as tape:
            tape.watch(features)
            output = layer(features, *args, training=True, **kwargs) * direction
        return [output, *tape.gradient(output, [features, *layer.trainable_variables])]

    for ours, theirs in zip(results(fused, lengths), results(plain, mask=mask), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


def test_gcsconv_uses_the_prior_as_it_is(random_rna):
    inputs = inputs_of(random_rna(40))
    features = np.random.default_rng(0).normal(size=(1, 40, 3)).astype(np.float32)
    layer = GCSConv(6, activation="gelu", bias_initializer="ones")
    output = layer([features, inputs["edges"], inputs["weights"]])
    prior = np.zeros((40, 40))
    prior[tuple(inputs["edges"].T)] = inputs["weights"]
    first, second, bias = layer.get_weights()
    expected = keras.activations.gelu(prior @ features @ first + features @ second + bias)
    assert np.array_equal(prior, prior.T)
    np.testing.assert_allclose(output, expected, atol=1e-5)


def test_words_are_numbered_in_base_four():
    numbers = Words(1)(np.array([[4, 2, 3, 0, -1]], np.int32))
    assert numbers.numpy().tolist() == [[3 * 4 + 16, 3 + 4 + 2 * 16, 1 + 2 * 4, 2, 0]]


def test_padding_has_no_part_in_training(random_rna):
    model = pair_model(sequence_model(8, 2, 0.0), 4, 0.0)
    inputs = inputs_of(random_rna(30))
    padded = {**inputs, "bases": np.pad(inputs["bases"], [(0, 0), (0, 9)], constant_values=-1)}
    np.testing.assert_allclose(
        model(inputs, training=True), model(padded, training=True), atol=1e-4
    )


def test_an_untrained_sparse_network_gives_the_prior(random_rna):
    graph = graph_from_sequence(random_rna(90), SPARSE)
    logits = tiny_sparse_model()(inputs_from_graphs([graph]))[:, 0]
    np.testing.assert_allclose(tf.sigmoid(logits), graph.prior.values, atol=3e-3)


def test_the_sparse_network_is_the_same_in_any_batch_and_in_tflite(random_rna):
    model = tiny_sparse_model()
    random = np.random.default_rng(0)
    model.set_weights([w + random.normal(0, 0.1, w.shape) for w in model.get_weights()])
    rnas = random_rna(30), random_rna(80), "GGGAAACCC", "GAAAC" * 4
    interpreter = Interpreter(model_content=tflite_from_model(model))
    interpreter.allocate_tensors()
    alone = []
    for inputs in (inputs_of(rna, architecture=SPARSE) for rna in rnas):
        interpreter.reset_all_variables()
        alone.append(interpreter.get_signature_runner()(**inputs)["logits"])
    together = model(inputs_of(*rnas, architecture=SPARSE))
    np.testing.assert_allclose(np.concatenate(alone), together, atol=1e-4)


def test_tflite_keeps_large_cell_states():
    """The cell state climbs past 10, where the converter would clip it, and comes back."""
    bases = keras.Input((None,), dtype="int32", name="bases")
    one_hot, _, lengths = Nodes()(bases)
    lstm = BiLSTM(1)
    model = keras.Model({"bases": bases}, lstm(one_hot, lengths))
    kernel = np.outer([5, -5, 0, 0], [0, 0, 1, 0])
    lstm.set_weights([kernel, np.full((1, 4), 0.01), np.array([30, 30, 0, 30])] * 2)
    inputs = {"bases": np.array([[1] * 30 + [2] * 30], np.int32)}
    run = Interpreter(model_content=tflite_from_model(model)).get_signature_runner()
    np.testing.assert_allclose(run(**inputs)["logits"], model(inputs), atol=1e-3)


@given(st.lists(sequences(20), min_size=2, max_size=4))
def test_tflite_alone_agrees_with_keras_in_a_batch(shipped, rnas):
    folder, model = shipped
    inputs = partial(inputs_of, architecture=folder.architecture)
    alone = np.concatenate([runner_for(folder).logits(inputs(rna)) for rna in rnas])
    together = model(inputs(*rnas))[:, 0]
    np.testing.assert_allclose(tf.sigmoid(alone), tf.sigmoid(together), atol=1e-4)
