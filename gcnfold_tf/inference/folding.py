"""Folding: from records to predictions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gcnfold_tf.brackets import brackets_from_structure
from gcnfold_tf.errors import InputError, OnError, RecordError, report
from gcnfold_tf.formats.reading import PathLike, record_from_text
from gcnfold_tf.graphs import graph_from_sequence, inputs_from_graphs
from gcnfold_tf.inference import decoding
from gcnfold_tf.inference.models import DEFAULT_MODEL, ModelFolder, open_model
from gcnfold_tf.inference.runner import runner_for
from gcnfold_tf.inference.workers import ordered_map
from gcnfold_tf.prediction import Prediction
from gcnfold_tf.rna import Record
from gcnfold_tf.thermo.vienna import free_energy


@dataclass(frozen=True)
class Predictor:
    """A model and the choices for decoding. It is small, so that it can be sent to workers."""

    model: ModelFolder
    threshold: float | None = None
    pseudoknots: bool = True

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise InputError(f"the threshold must lie between 0 and 1, not {self.threshold}")
        runner_for(self.model)

    @property
    def crossing(self) -> float:
        """The probability that a pair must exceed to make a pseudoknot."""
        return self.model.architecture.crossing if self.pseudoknots else 1.0

    def accepted(self, rnas: Iterable[str | Record], on_error: OnError) -> Iterator[Record]:
        """The RNAs that this model can fold, as records. The others are reported."""
        architecture = self.model.architecture.name
        limit = self.model.architecture.max_length
        for number, rna in enumerate(rnas, 1):
            try:
                record = rna if isinstance(rna, Record) else record_from_text(rna, f"seq{number}")
                if len(record) > limit:
                    raise record.error(
                        f"{len(record):,} nt is past {architecture}'s limit of {limit:,}"
                    )
            except RecordError as error:
                report(error, on_error)
            else:
                yield record

    def __call__(self, record: Record) -> Prediction:
        inputs = inputs_from_graphs([graph_from_sequence(record.sequence, self.model.architecture)])
        logits = runner_for(self.model).logits(inputs)
        scored = decoding.probabilities_from_logits(inputs["candidates"], logits)
        threshold, relative = self.model.card.threshold, self.model.architecture.relative
        if self.threshold is not None:
            threshold, relative = self.threshold, 0
        structure = decoding.decode(len(record), scored, threshold, self.crossing, relative)
        pairs, values = decoding.chosen_pairs(structure, scored)
        brackets = brackets_from_structure(structure)
        return Prediction(
            header=record.header,
            sequence=record.sequence,
            structure=brackets,
            energy=free_energy(record.sequence, brackets),
            confidence=decoding.expected_f1(scored, values),
            pairs=[(i, j) for i, j in pairs.tolist()],
            pair_probabilities=values.tolist(),
            scored=scored,
        )


def fold(
    rna: str | Record,
    *,
    model: PathLike = DEFAULT_MODEL,
    threshold: float | None = None,
    pseudoknots: bool = True,
) -> Prediction:
    """Fold one RNA.

    `model` is a shipped model's name or a model folder. `threshold` is the probability that a
    pair must exceed, by default the model's own.

    >>> fold("GGGGAAAACCCC").sequence
    'GGGGAAAACCCC'
    """
    return next(fold_many([rna], model=model, threshold=threshold, pseudoknots=pseudoknots))


def fold_many(
    rnas: Iterable[str | Record],
    *,
    model: PathLike = DEFAULT_MODEL,
    threshold: float | None = None,
    pseudoknots: bool = True,
    jobs: int | None = None,
    on_error: OnError = None,
) -> Iterator[Prediction]:
    """Fold a stream of RNAs on `jobs` cores, by default all, and give the results in order.

    An RNA that cannot be folded raises `RecordError`, or is passed to `on_error` and skipped.
    """
    if isinstance(rnas, str):
        raise TypeError("fold_many takes several RNAs: use fold(sequence) or fold_many(read(path))")
    predictor = Predictor(open_model(model), threshold, pseudoknots)
    return ordered_map(predictor, predictor.accepted(rnas, on_error), jobs)
