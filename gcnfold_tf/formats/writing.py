"""Write predictions in any supported format."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TextIO

from gcnfold_tf.errors import InputError
from gcnfold_tf.formats import bpseq, ct, fasta, jsonl, tsv
from gcnfold_tf.prediction import Prediction

WRITERS: dict[str, Callable[[Prediction], str]] = {
    "dbn": fasta.format_prediction,
    "ct": ct.format_prediction,
    "bpseq": bpseq.format_prediction,
    "jsonl": jsonl.format_prediction,
    "tsv": tsv.format_prediction,
}


def write(predictions: Iterable[Prediction], stream: TextIO, format: str = "dbn") -> None:
    """Write each prediction as it comes. `format` is dbn, ct, bpseq, jsonl or tsv."""
    if format not in WRITERS:
        raise InputError(f"unknown format {format!r}; choose from {', '.join(WRITERS)}")
    if format == "tsv":
        stream.write(tsv.HEADER)
    for prediction in predictions:
        stream.write(WRITERS[format](prediction))
        stream.flush()
