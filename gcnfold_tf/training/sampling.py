"""What an epoch is made of: which examples, in which batches, and changed how."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.graphs import Graph, graph_from_sequence
from gcnfold_tf.rna import Record, sequence_from_codes
from gcnfold_tf.training.examples import Example
from gcnfold_tf.training.probing import simulated_probing
from gcnfold_tf.training.scrambles import scramble
from gcnfold_tf.training.settings import Settings

Indices = NDArray[np.intp]
Batches = list[Callable[[], list[Example]]]
"""A function for each batch, which builds it."""
Teacher = Callable[[list[Graph]], list[NDArray[np.float32]]]
"""Gives the probabilities of each graph's candidates."""


@dataclass(frozen=True)
class Sampler:
    """Makes the batches of each epoch, the same ones whenever it is asked.

    With `weights`, an epoch draws as many examples as there are, in proportion to them. With a
    `teacher`, it adds scrambles that the teacher labels.
    """

    examples: list[Example]
    weights: NDArray[np.float64] | None
    settings: Settings
    teacher: Teacher | None = None

    def epoch(self, number: int) -> list[Batches]:
        """The batches of each update. The last is filled up with the first ones."""
        random = np.random.default_rng(seed := [self.settings.seed, number])
        count = len(self.examples)
        real = np.arange(count) if self.weights is None else self._draw(count, random)
        late = self.settings.epochs - number <= (self.settings.scramble_epochs or math.inf)
        extra = round(count * self.settings.scrambles) if self.teacher and late else 0
        chosen = np.concatenate([real, self._draw(extra, random)]) if extra else real
        lengths = np.array([len(example.structure) for example in self.examples])[chosen]
        batches = [
            partial(self._batch, chosen[group], group >= count, [*seed, place + 1])
            for place, group in enumerate(
                group_by_length(lengths, self.settings.batch_bases, random)
            )
        ]
        size = self.settings.batches
        return [
            [batches[place % len(batches)] for place in range(start, start + size)]
            for start in range(0, len(batches), size)
        ]

    def _draw(self, count: int, random: np.random.Generator) -> Indices:
        """Evenly spaced draws, so that each example comes its due number of times, within one."""
        ends = np.cumsum(np.ones(len(self.examples)) if self.weights is None else self.weights)
        return np.searchsorted(ends, (np.arange(count) + random.random()) / count * ends[-1])

    def _batch(
        self, indices: Indices, scrambled: NDArray[np.bool_], seed: list[int]
    ) -> list[Example]:
        random = np.random.default_rng(seed)
        real = [self._varied(index, False, random) for index in indices[~scrambled]]
        made = [self._varied(index, True, random) for index in indices[scrambled]]
        if made and self.teacher:
            labels = self.teacher([example.graph for example in made])
            made = [each._replace(taught=label) for each, label in zip(made, labels, strict=True)]
        return real + made

    def _varied(self, index: int, scrambled: bool, random: np.random.Generator) -> Example:
        graph, structure, _ = example = self.examples[index]
        probed = random.random() < self.settings.probing
        share = 1.0 if scrambled else random.uniform(0, self.settings.mutations)
        if not share and not probed:
            return example
        bases = scramble(graph.bases, structure, share, random)
        sequence = sequence_from_codes(bases)
        probing = simulated_probing(sequence, structure, random) if probed else None
        return Example(graph_from_sequence(sequence, graph.architecture, probing), structure)


def sampling_weights(records: Sequence[Record], settings: Settings) -> NDArray[np.float64] | None:
    """Less for each member of a large family, more for the emphasised. None if all are equal.

    The records without a family keep their share of the whole.
    """
    sizes = Counter(record.family for record in records)
    weights = np.array([sizes[record.family] ** -float(settings.balance) for record in records])
    if (labelled := np.array([bool(record.family) for record in records])).any():
        weights[~labelled] = weights[labelled].mean()
    if settings.emphasise:
        weights[[bool(re.search(settings.emphasise, r.header)) for r in records]] *= (
            settings.emphasis
        )
    return None if (weights == weights[0]).all() else weights


def group_by_length(
    lengths: Sequence[int] | Indices, bases: int, random: np.random.Generator | None = None
) -> list[Indices]:
    """Group the indices of like lengths, up to `bases` positions with the padding.

    With `random`, both the groups and their order vary.
    """
    keys = lengths if random is None else lengths * random.uniform(0.97, 1.03, len(lengths))
    order = np.argsort(keys, kind="stable")
    starts: list[int] = []
    longest = 0
    for place, index in enumerate(order):
        longest = max(longest, lengths[index])
        if not starts or longest * (place - starts[-1] + 1) > bases:
            starts.append(place)
            longest = lengths[index]
    groups = np.split(order, starts[1:])
    return groups if random is None else [groups[n] for n in random.permutation(len(groups))]
