"""The one place that turns RNAs into network inputs, for training and prediction alike."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf import features
from gcnfold_tf.architectures import Architecture
from gcnfold_tf.rna import CAN_PAIR, MIN_PAIR_DISTANCE, PairProbabilities, codes_from_sequence
from gcnfold_tf.thermo.parameters import THERMAL_ENERGY
from gcnfold_tf.thermo.prior import pair_probabilities

PADDING = -1
"""The value of `bases` beyond the end of a record."""

Inputs = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Graph:
    """An RNA as a network sees it: base codes (L,), and the prior's pairs as weighted edges."""

    architecture: Architecture
    bases: NDArray[np.uint8]
    prior: PairProbabilities
    probing: NDArray[np.float64] | None = None

    def candidates(self) -> NDArray[np.int32]:
        """The pairs to score, of shape (n, 2)."""
        if self.architecture.sparse:
            return self.prior.pairs
        mask = np.triu(CAN_PAIR[self.bases][:, self.bases], MIN_PAIR_DISTANCE)
        return np.argwhere(mask).astype(np.int32)

    def features(self) -> tuple[features.Floats, features.Floats]:
        """The sparse network's features of the bases and of the candidates."""
        of_bases, of_pairs = features.features_from_prior(self.bases, *self.prior)
        if self.probing is not None:
            of_bases[:, features.PROBING] = np.nan_to_num(self.probing)
            of_bases[:, features.PROBED] = ~np.isnan(self.probing)
        return of_bases, of_pairs


def graph_from_sequence(
    sequence: str, architecture: Architecture, probing: NDArray[np.float64] | None = None
) -> Graph:
    """Compute the prior of a clean sequence and make its graph.

    `probing` (L,) holds the pseudo-energy in kcal/mol that each base adds to a stack, or NaN.
    """
    stacking = None
    if probing is not None:
        stacking = np.exp(-architecture.softening * np.nan_to_num(probing) / THERMAL_ENERGY)
    pairs, values = pair_probabilities(
        sequence,
        floor=architecture.floor,
        softening=architecture.softening,
        stacking_factors=stacking,
    )
    if architecture.sparse:
        # In this order the pairs of a helix follow each other.
        order = np.argsort(pairs[:, 0] + pairs[:, 1], kind="stable")
        pairs, values = pairs[order], values[order]
    prior = PairProbabilities(pairs, values)
    return Graph(architecture, codes_from_sequence(sequence), prior, probing)


def inputs_from_graphs(graphs: Sequence[Graph]) -> Inputs:
    """Join graphs of one architecture into a batch, padded to the longest length L.

    Base i of graph b is node b * L + i.

    - `bases` (B, L) int32: the base codes, and `PADDING`.
    - `edges` (E, 2) int32, `weights` (E,) float32: the prior, each pair in both directions.
    - `candidates` (C, 2) int32: the pairs of nodes to score, graph after graph.
    - `base_features` (B, L, 8), `pair_features` (C, 32) float32: for the sparse network alone.
    """
    length = max(len(graph.bases) for graph in graphs)

    def padded(rows: Sequence[NDArray[Any]], padding: int, dtype: type) -> NDArray[Any]:
        table: NDArray[Any] = np.full((len(rows), length, *rows[0].shape[1:]), padding, dtype)
        for place, row in zip(table, rows, strict=True):
            place[: len(row)] = row
        return table

    pairs = np.concatenate([g.prior.pairs + b * length for b, g in enumerate(graphs)])
    weights = np.concatenate([graph.prior.values for graph in graphs])
    inputs = {
        "bases": padded([graph.bases for graph in graphs], PADDING, np.int32),
        # TFLite takes no empty list, so the edges end with a loop that weighs nothing.
        "edges": np.concatenate([pairs, pairs[:, ::-1], [[0, 0]]], dtype=np.int32),
        "weights": np.concatenate([weights, weights, [0]], dtype=np.float32),
        "candidates": np.concatenate([g.candidates() + b * length for b, g in enumerate(graphs)]),
    }
    if graphs[0].architecture.sparse:
        of_bases, of_pairs = zip(*(graph.features() for graph in graphs), strict=True)
        inputs["base_features"] = padded(of_bases, 0, np.float32)
        inputs["pair_features"] = np.concatenate(of_pairs)
    return inputs


def split_by_graph(values: NDArray[Any], graphs: Sequence[Graph]) -> list[NDArray[Any]]:
    """Cut values (C,) for the candidates of a batch into those of each graph."""
    return np.split(values, np.cumsum([len(graph.candidates()) for graph in graphs])[:-1])
