from itertools import combinations

import numpy as np
import pytest
from hypothesis import assume, given
from strategies import structures

from gcnfold_tf import Record, Structure
from gcnfold_tf.evaluation.outcomes import outcome_of_prediction
from gcnfold_tf.evaluation.report import full_report
from gcnfold_tf.evaluation.scores import pseudoknots, score
from gcnfold_tf.prediction import Prediction
from gcnfold_tf.rna import PairProbabilities


@given(structures(14), structures(14))
def test_mcc_is_the_correlation_of_the_cells(known, predicted):
    assume(len(known.pairs) and len(predicted.pairs))
    i, j = np.triu_indices(14, 1)
    expected = np.corrcoef(known.partners[i] == j, predicted.partners[i] == j)[0, 1]
    assert score(known, predicted).mcc == pytest.approx(expected)


@given(structures(30, most_pairs=6))
def test_pseudoknots_are_the_pairs_that_cross_another(structure):
    both = combinations(map(tuple, structure.pairs.tolist()), 2)
    crossing = {pair for a, b in both if a[0] < b[0] < a[1] < b[1] for pair in (a, b)}
    assert set(map(tuple, pseudoknots(structure).pairs.tolist())) == crossing


def test_calibration_error():
    """Two pairs at 0.75 of which one is true, a true one at 0.95, and one too faint to count."""
    record = Record("x", "A" * 12, Structure.from_pairs(12, [(0, 11), (1, 10)]))
    pairs = np.array([(0, 11), (1, 10), (2, 9), (3, 8)])
    scored = PairProbabilities(pairs, np.array([0.95, 0.75, 0.75, 0.05]))
    prediction = Prediction("x", record.sequence, "", 0, 1, pairs[:3].tolist(), [], scored)
    report = full_report("x", {"set": [outcome_of_prediction(record, prediction, 0)]})
    assert report["calibration_error"] == pytest.approx((0.05 + 2 * 0.25) / 3)
