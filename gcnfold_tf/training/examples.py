"""Training examples: checked records of known structure, with their graphs."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.architectures import Architecture
from gcnfold_tf.errors import InputError, RecordError
from gcnfold_tf.files import replacing
from gcnfold_tf.formats.reading import PathLike, read_structures
from gcnfold_tf.graphs import Graph, graph_from_sequence
from gcnfold_tf.progress import track
from gcnfold_tf.rna import PairProbabilities, Record, Structure, codes_from_sequence
from gcnfold_tf.training.settings import fingerprint

_ERRORS_SHOWN = 20


class Example(NamedTuple):
    """A graph and the structure that it should give, or a teacher's probabilities in its place."""

    graph: Graph
    structure: Structure
    taught: NDArray[np.float32] | None = None


class Data(NamedTuple):
    """The examples of one run. `fingerprint` stands for their sequences and structures."""

    train: list[Example]
    weights: NDArray[np.float64] | None
    validation: dict[str, list[Example]]
    fingerprint: str


def read_sets(paths: Sequence[PathLike], limit: int) -> dict[str, list[Record]]:
    """The records of each file or folder. One error lists all that cannot be trained on."""
    errors: list[RecordError] = []
    sets = {str(path): read_structures(path, errors.append) for path in paths}
    too_long = (record for records in sets.values() for record in records if len(record) > limit)
    errors += [
        record.error(f"longer than this model's limit of {limit:,} nt") for record in too_long
    ]
    if errors:
        more = [f"and {len(errors) - _ERRORS_SHOWN} more"] if len(errors) > _ERRORS_SHOWN else []
        raise InputError("\n".join([*map(str, errors[:_ERRORS_SHOWN]), *more]))
    return sets


def hold_out(records: list[Record], seed: int) -> tuple[list[Record], list[Record]]:
    """Split off a tenth of the distinct sequences for validation."""
    sequences = sorted({record.sequence for record in records})
    if len(sequences) < 2:
        raise InputError("one sequence is too few to hold some out; give --validation")
    order = np.random.default_rng(seed).permutation(len(sequences))
    held = {sequences[index] for index in order[: max(1, len(sequences) // 10)]}
    return (
        [record for record in records if record.sequence not in held],
        [record for record in records if record.sequence in held],
    )


def examples_from_records(
    records: Sequence[Record], architecture: Architecture, cache: Path
) -> list[Example]:
    """Add the graphs. Their priors are kept in the folder `cache` for the next run."""
    sequences = [record.sequence for record in records]
    path = cache / f"{fingerprint(sequences, architecture, version('ViennaRNA'))}.npz"
    if not path.exists():
        priors = [
            graph_from_sequence(sequence, architecture).prior
            for sequence in track(sequences, "Priors")
        ]
        cache.mkdir(parents=True, exist_ok=True)
        with replacing(path) as draft, draft.open("wb") as stream:
            np.savez(
                stream,
                pairs=np.concatenate([prior.pairs for prior in priors]),
                values=np.concatenate([prior.values for prior in priors]),
                ends=np.cumsum([len(prior.values) for prior in priors]),
            )
    with np.load(path) as stored:
        pairs, values = (
            np.split(stored[name], stored["ends"][:-1]) for name in ("pairs", "values")
        )
    return [
        Example(Graph(architecture, codes_from_sequence(record.sequence), prior), record.known)
        for record, prior in zip(records, map(PairProbabilities, pairs, values), strict=True)
    ]
