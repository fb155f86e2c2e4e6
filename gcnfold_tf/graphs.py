"""The one place that turns RNAs into network inputs, for training and prediction alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.rna import CAN_PAIR, MIN_PAIR_DISTANCE, PairProbabilities, codes_from_sequence
from gcnfold_tf.thermo.prior import pair_probabilities

EDGE_FLOOR = 1e-3
"""Pairs less probable than this in the prior make no edge."""
PADDING = -1
"""The value of `bases` beyond the end of a record."""

Inputs = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Graph:
    """An RNA as the networks see it: base codes (L,), and the prior's pairs as weighted edges."""

    bases: NDArray[np.uint8]
    prior: PairProbabilities

    def candidates(self) -> NDArray[np.int32]:
        """The pairs to score (n, 2): the cells above the diagonal that the mask allows."""
        mask = np.triu(CAN_PAIR[self.bases][:, self.bases], MIN_PAIR_DISTANCE)
        return np.argwhere(mask).astype(np.int32)


def graph_from_sequence(sequence: str) -> Graph:
    """Compute the prior of a clean sequence and make its graph."""
    return Graph(codes_from_sequence(sequence), pair_probabilities(sequence, floor=EDGE_FLOOR))


def inputs_from_graphs(graphs: Sequence[Graph]) -> Inputs:
    """Join graphs into one batch, padded to the longest length L.

    Base i of graph b is node b * L + i.

    - `bases` (B, L) int32: the base codes, and `PADDING`.
    - `edges` (E, 2) int32, `weights` (E,) float32: the prior, each pair in both directions.
    - `candidates` (C, 2) int32: the pairs of nodes to score, graph after graph.
    """
    length = max(len(graph.bases) for graph in graphs)
    bases = np.full((len(graphs), length), PADDING, np.int32)
    for row, graph in zip(bases, graphs, strict=True):
        row[: len(graph.bases)] = graph.bases
    pairs = np.concatenate([g.prior.pairs + b * length for b, g in enumerate(graphs)])
    weights = np.concatenate([graph.prior.values for graph in graphs])
    return {
        "bases": bases,
        # TFLite takes no empty list, so the edges end with a loop that weighs nothing.
        "edges": np.concatenate([pairs, pairs[:, ::-1], [[0, 0]]], dtype=np.int32),
        "weights": np.concatenate([weights, weights, [0]], dtype=np.float32),
        "candidates": np.concatenate([g.candidates() + b * length for b, g in enumerate(graphs)]),
    }
