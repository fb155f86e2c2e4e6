"""The things that can be scored: a model, RNAfold, or another program's output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from gcnfold_tf.errors import OnError, report
from gcnfold_tf.formats.reading import PathLike, read_structures
from gcnfold_tf.inference.models import open_model
from gcnfold_tf.inference.workers import ordered_map
from gcnfold_tf.rna import Record, Structure
from gcnfold_tf.thermo.vienna import Baseline, baseline_structure

Method = Callable[[list[Record], OnError], Iterable[tuple[Structure, Structure]]]
"""Gives the known and the predicted structure of each record, and reports those that it cannot."""


def from_model(
    model: PathLike, threshold: float | None, pseudoknots: bool, jobs: int | None
) -> Method:
    """Fold with a shipped model or a model folder."""
    from gcnfold_tf.inference.folding import Predictor

    predictor = Predictor(open_model(model), threshold, pseudoknots)

    def predict(record: Record) -> tuple[Structure, Structure]:
        return record.known, Structure.from_pairs(len(record), predictor(record).pairs)

    return lambda records, on_error: ordered_map(
        predict, predictor.accepted(records, on_error), jobs
    )


def from_baseline(baseline: Baseline, jobs: int | None) -> Method:
    """Fold as RNAfold does."""

    def predict(record: Record) -> tuple[Structure, Structure]:
        return record.known, baseline_structure(record.sequence, baseline)

    return lambda records, _: ordered_map(predict, records, jobs)


def from_file(path: PathLike) -> Method:
    """Look each record up by its sequence, and among equal sequences by its id and its order."""
    offered: dict[str, list[Record]] = defaultdict(list)
    for record in read_structures(path):
        offered[record.sequence].append(record)
    return partial(_look_up, offered, path)


def _look_up(
    offered: dict[str, list[Record]], path: PathLike, records: list[Record], on_error: OnError
) -> Iterator[tuple[Structure, Structure]]:
    seen: dict[tuple[str, str], int] = defaultdict(int)
    for record in records:
        same = offered.get(record.sequence, [])
        named = [each for each in same if each.id == record.id]
        key = record.sequence, record.id if named else ""
        if choices := named or same:
            yield record.known, choices[seen[key] % len(choices)].known
            seen[key] += 1
        else:
            report(record.error(f"{path} has no prediction for its sequence"), on_error)
