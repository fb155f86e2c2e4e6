import numpy as np
from hypothesis import given
from strategies import sequences

from gcnfold_tf import features
from gcnfold_tf.architectures import SPARSE
from gcnfold_tf.graphs import graph_from_sequence
from gcnfold_tf.training.demo import demo_records
from gcnfold_tf.training.probing import simulated_probing


@given(sequences(1, 120))
def test_features_agree_with_the_dense_prior(sequence):
    graph = graph_from_sequence(sequence, SPARSE)
    of_bases, of_pairs = graph.features()
    dense = np.zeros((len(sequence) + 4,) * 2)
    i, j = graph.prior.pairs.T + 2
    dense[i, j] = graph.prior.values
    assert np.isfinite(of_pairs).all()
    assert np.array_equal(of_pairs[:, features.STACKED] == 1, dense[i + 1, j - 1] > 0)
    np.testing.assert_allclose(of_bases[:, 0], dense.sum(1)[2:-2], atol=1e-5)
    for column, (di, dj) in enumerate(features._NEIGHBOUR_CELLS, features._NEIGHBOURS):
        expected = np.log1p(dense[i + di, j + dj] / features._FAINT) / 4
        np.testing.assert_allclose(of_pairs[:, column], expected, atol=1e-5)


def test_probing_moves_the_prior_towards_the_probed_structure():
    random = np.random.default_rng(0)

    def wrong_mass(record, probing):
        pairs, values = graph_from_sequence(record.sequence, SPARSE, probing).prior
        return values[record.known.partners[pairs[:, 0]] != pairs[:, 1]].sum()

    records = demo_records(40, seed=2)
    guided = sum(wrong_mass(r, simulated_probing(r.sequence, r.known, random)) for r in records)
    assert guided < 0.9 * sum(wrong_mass(record, None) for record in records)


def test_missing_probing_data_is_no_probing_data(random_rna):
    sequence = random_rna(60)
    plain, blank = (graph_from_sequence(sequence, SPARSE, p) for p in (None, np.full(60, np.nan)))
    assert all(map(np.array_equal, plain.features(), blank.features()))
