"""The things that can be scored: a model, RNAfold, or another program's output."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from gcnfold_tf.errors import OnError, report
from gcnfold_tf.evaluation.outcomes import Outcome, outcome_of_prediction, outcome_of_structure
from gcnfold_tf.formats.reading import PathLike, read_structures
from gcnfold_tf.inference.models import open_model
from gcnfold_tf.inference.workers import ordered_map
from gcnfold_tf.rna import Record
from gcnfold_tf.thermo.vienna import Baseline, baseline_structure

Method = Callable[[list[Record], OnError], Iterable[Outcome]]
"""Gives the outcome of each record, and reports those that it cannot fold."""


def from_model(
    model: PathLike, threshold: float | None, pseudoknots: bool, jobs: int | None
) -> Method:
    """Fold with a shipped model or a model folder."""
    from gcnfold_tf.inference.folding import Predictor

    predictor = Predictor(open_model(model), threshold, pseudoknots)

    def predict(record: Record) -> Outcome:
        return outcome_of_prediction(record, predictor(record), predictor.crossing)

    return lambda records, on_error: ordered_map(
        predict, predictor.accepted(records, on_error), jobs
    )


def from_baseline(baseline: Baseline, jobs: int | None) -> Method:
    """Fold as RNAfold does."""

    def predict(record: Record) -> Outcome:
        return outcome_of_structure(record, baseline_structure(record.sequence, baseline))

    return lambda records, _: ordered_map(predict, records, jobs)


def from_file(path: PathLike) -> Method:
    """Look each record up by its sequence, and among equal sequences by its id and its order."""
    offered: dict[str, list[Record]] = defaultdict(list)
    for record in read_structures(path):
        offered[record.sequence].append(record)
    return partial(_look_up, offered, path)


def _look_up(
    offered: dict[str, list[Record]], path: PathLike, records: list[Record], on_error: OnError
) -> Iterator[Outcome]:
    seen: dict[tuple[str, str], int] = defaultdict(int)
    for record in records:
        same = offered.get(record.sequence, [])
        named = [each for each in same if each.id == record.id]
        key = record.sequence, record.id if named else ""
        if choices := named or same:
            yield outcome_of_structure(record, choices[seen[key] % len(choices)].known)
            seen[key] += 1
        else:
            report(record.error(f"{path} has no prediction for its sequence"), on_error)
