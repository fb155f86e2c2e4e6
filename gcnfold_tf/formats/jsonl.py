"""JSON Lines: one object a record."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.formats.lines import Entry, Lines
from gcnfold_tf.prediction import Prediction


def parse(lines: Lines) -> Iterator[Entry]:
    """Read objects with a `sequence`, and perhaps a `header` or `id` and a `structure`."""
    for line in filter(str.strip, lines):
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise lines.error(f"not JSON: {error}") from error
        if not isinstance(fields, dict) or not isinstance(fields.get("sequence"), str):
            raise lines.error("expected an object with a 'sequence'")
        header = next(
            (str(fields[name]) for name in ("header", "id") if fields.get(name) is not None),
            f"seq{lines.number}",
        )
        brackets = fields.get("structure")
        structure = partial(structure_from_brackets, str(brackets)) if brackets else None
        yield Entry(lines.number, header, fields["sequence"], structure)


def format_prediction(prediction: Prediction) -> str:
    """Positions count from 1."""
    pairs = zip(prediction.pairs, prediction.pair_probabilities, strict=True)
    fields = {
        "id": prediction.id,
        "header": prediction.header,
        "sequence": prediction.sequence,
        "structure": prediction.structure,
        "energy": round(prediction.energy, 2),
        "confidence": round(prediction.confidence, 4),
        "pairs": [[i + 1, j + 1, round(probability, 4)] for (i, j), probability in pairs],
        "unpaired": prediction.unpaired.round(4).tolist(),
        "template": None,
    }
    return json.dumps(fields, ensure_ascii=False) + "\n"
