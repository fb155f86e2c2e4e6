"""What each of the two training steps learns, and how it is judged."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple, Protocol

import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from gcnfold_tf.brackets import CLOSING, OPENING, brackets_from_structure
from gcnfold_tf.evaluation.scores import mean_scores, score
from gcnfold_tf.graphs import Inputs, inputs_from_graphs, split_by_graph
from gcnfold_tf.inference.decoding import decode, probabilities_from_logits
from gcnfold_tf.networks.graph import SYMBOLS
from gcnfold_tf.rna import PairProbabilities
from gcnfold_tf.training.examples import Example
from gcnfold_tf.training.settings import THRESHOLDS

Array = NDArray[Any]
Batch = Sequence[Example]

_PICTURES = 4


class Output(NamedTuple):
    """A validation batch, its labels, and the network's logits."""

    batch: Batch
    labels: Array
    logits: Array


@dataclass
class Verdict:
    """The result of validation. The weights with the highest `merit` are kept."""

    merit: float
    scalars: dict[str, float]
    pictured: list[tuple[Example, PairProbabilities]] = field(default_factory=list)


class Objective(Protocol):
    """One training step's targets, loss and validation."""

    label_spec: tf.TensorSpec

    def arrays(self, batch: Batch) -> tuple[Inputs, Array]:
        """The network's inputs and the labels."""

    def loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        """The loss of one batch."""

    def judge(self, outputs: list[list[Output]]) -> Verdict:
        """Sum up the batches of the validation sets."""


class SymbolObjective:
    """Step 1: each base's dot-bracket symbol, by categorical cross-entropy."""

    label_spec = tf.TensorSpec((None, None), tf.int32)
    # Brackets of a fourth kind or later count as the third.
    _CLASSES = np.zeros(128, np.int32)
    _CLASSES[list(OPENING[3:].encode())] = SYMBOLS.index("{")
    _CLASSES[list(CLOSING[3:].encode())] = SYMBOLS.index("}")
    _CLASSES[list(SYMBOLS.encode())] = range(len(SYMBOLS))

    def arrays(self, batch: Batch) -> tuple[Inputs, Array]:
        inputs = inputs_from_graphs([example.graph for example in batch])
        length = inputs["bases"].shape[1]
        rows = [brackets_from_structure(example.structure).ljust(length) for example in batch]
        symbols = np.frombuffer("".join(rows).encode(), np.uint8).reshape(-1, length)
        return inputs, self._CLASSES[symbols]

    def loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        losses = tf.nn.sparse_softmax_cross_entropy_with_logits(labels, logits)
        present = tf.cast(labels > 0, tf.float32)
        return tf.reduce_sum(losses * present) / tf.reduce_sum(present)

    def judge(self, outputs: list[list[Output]]) -> Verdict:
        right = [(logits.argmax(-1) == labels)[labels > 0] for _, labels, logits in chain(*outputs)]
        loss = _mean_loss(self, outputs)
        return Verdict(-loss, {"loss": loss, "accuracy": float(np.concatenate(right).mean())})


@dataclass
class PairObjective:
    """Step 2: the candidate pairs, by binary cross-entropy with `weight` on the true ones."""

    weight: float
    relative: float = 0.0
    crossing: float = 0.0
    """Both as `decode` takes them. `crossing` is slow, so it is left for the last validation."""
    label_spec = tf.TensorSpec((None,), tf.float32)

    def arrays(self, batch: Batch) -> tuple[Inputs, Array]:
        inputs = inputs_from_graphs([example.graph for example in batch])
        length = inputs["bases"].shape[1]
        partners = np.full((len(batch), length), -1)
        for row, example in zip(partners, batch, strict=True):
            row[: len(example.structure)] = example.structure.partners
        first, second = inputs["candidates"].T
        labels = (partners.ravel()[first] == second % length).astype(np.float32)
        for number, example in enumerate(batch):
            if example.taught is not None:
                labels[first // length == number] = example.taught
        return inputs, labels

    def loss(self, labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
        # The weight multiplies the best odds by itself. Adding that here leaves the network's own
        # output a probability, on which ε has a meaning.
        shifted = logits[:, 0] + math.log(self.weight)
        losses = tf.nn.weighted_cross_entropy_with_logits(labels, shifted, self.weight)
        return tf.math.divide_no_nan(tf.reduce_sum(losses), tf.cast(tf.size(losses), tf.float32))

    def judge(self, outputs: list[list[Output]]) -> Verdict:
        """Choose the ε with the best F1, each set counting the same."""
        sets = [_probabilities(batches) for batches in outputs]
        by_threshold = {
            threshold: [
                mean_scores(
                    score(
                        known, decode(len(known), scored, threshold, self.crossing, self.relative)
                    )
                    for (_, known, _), scored in examples
                )
                for examples in sets
            ]
            for threshold in THRESHOLDS
        }
        threshold = max(THRESHOLDS, key=lambda each: mean_scores(by_threshold[each]).f1)
        best = mean_scores(by_threshold[threshold])
        scalars = {"loss": _mean_loss(self, outputs), **best._asdict(), "threshold": threshold}
        if len(sets) > 1:
            scalars |= {f"f1_{n}": each.f1 for n, each in enumerate(by_threshold[threshold], 1)}
        return Verdict(best.f1, scalars, sets[0][:: math.ceil(len(sets[0]) / _PICTURES)])


def _mean_loss(objective: Objective, outputs: list[list[Output]]) -> float:
    batches = [output for output in chain(*outputs) if output.labels.size]
    return float(np.mean([objective.loss(each.labels, each.logits) for each in batches] or 0))


def _probabilities(outputs: list[Output]) -> list[tuple[Example, PairProbabilities]]:
    result = []
    for batch, _, logits in outputs:
        parts = split_by_graph(logits[:, 0], [example.graph for example in batch])
        for example, own in zip(batch, parts, strict=True):
            result.append((example, probabilities_from_logits(example.graph.candidates(), own)))
    return result
