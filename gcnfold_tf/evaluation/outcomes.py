"""What is kept of each scored record."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.evaluation.scores import Counts, Scores, count_pairs, pseudoknots, score
from gcnfold_tf.inference.decoding import decode
from gcnfold_tf.prediction import Prediction
from gcnfold_tf.rna import CAN_PAIR, Record, Structure, codes_from_sequence

THRESHOLDS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
BIN_EDGES = np.linspace(0, 1, 11)


class Beliefs(NamedTuple):
    """How a model's probabilities fared."""

    confidence: float
    by_threshold: list[Scores]
    bins: NDArray[np.float64]
    """(3, 9): by tenths from 0.1, the pairs' number, summed probability, and true ones."""
    unpaired_bins: NDArray[np.float64]
    """(3, 10): the same for each base's probability of having no AU, GC or GU partner."""


class Outcome(NamedTuple):
    """One record's scores. Only a model has `beliefs`."""

    record: Record
    scores: Scores
    pseudoknots: Counts
    beliefs: Beliefs | None = None


def outcome_of_structure(record: Record, predicted: Structure) -> Outcome:
    """Compare a structure with the record's own."""
    crossing = count_pairs(pseudoknots(record.known), pseudoknots(predicted))
    return Outcome(record, score(record.known, predicted), crossing)


def outcome_of_prediction(record: Record, prediction: Prediction, crossing: float) -> Outcome:
    """Compare a prediction and its probabilities. `crossing` is as `decode` takes it."""
    pairs, values = scored = prediction.scored
    true = record.known.partners[pairs[:, 0]] == pairs[:, 1]
    bases, partners = codes_from_sequence(record.sequence), record.known.partners
    unpaired = (partners < 0) | ~CAN_PAIR[bases, bases[partners]]
    beliefs = Beliefs(
        prediction.confidence,
        [score(record.known, decode(len(record), scored, each, crossing)) for each in THRESHOLDS],
        _binned(values, true)[:, 1:],
        _binned(prediction.unpaired, unpaired),
    )
    predicted = Structure.from_pairs(len(record), prediction.pairs)
    return outcome_of_structure(record, predicted)._replace(beliefs=beliefs)


def _binned(probabilities: NDArray[Any], true: NDArray[np.bool_]) -> NDArray[np.float64]:
    sums = np.ones(len(true)), probabilities, true.astype(float)
    return np.array([np.histogram(probabilities, BIN_EDGES, weights=each)[0] for each in sums])
