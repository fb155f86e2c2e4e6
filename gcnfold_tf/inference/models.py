"""Model folders: a Keras model, its TFLite form, and a card that describes them."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gcnfold_tf.architectures import ARCHITECTURES, SPARSE, Architecture
from gcnfold_tf.errors import ModelError

FORMAT_VERSION = 1
CARD, KERAS, TFLITE = "card.json", "model.keras", "model.tflite"
DEFAULT_MODEL = SPARSE.name

_PACKAGE = Path(__file__).parents[1]
# The wheel holds the checkout's top-level folder inside the package.
SHIPPED = (_PACKAGE if (_PACKAGE / "saved_models").is_dir() else _PACKAGE.parent) / "saved_models"


@dataclass(frozen=True)
class Card:
    """What a model is, how it was made, and how well it does."""

    architecture: str
    threshold: float
    """ε: the probability that a pair must exceed."""
    sha256: dict[str, str]
    settings: dict[str, Any] = field(default_factory=dict)
    data: dict[str, Any] = field(default_factory=dict)
    command: str = ""
    scores: dict[str, Any] = field(default_factory=dict)
    notes: str = ""

    def write(self, folder: Path) -> None:
        """Save the card in a model folder."""
        fields = {"format_version": FORMAT_VERSION, **dataclasses.asdict(self)}
        (folder / CARD).write_text(json.dumps(fields, indent=2) + "\n")


@dataclass(frozen=True)
class ModelFolder:
    """A model on disk whose card has been checked."""

    path: Path
    card: Card

    @property
    def architecture(self) -> Architecture:
        """What the network has to be given."""
        return ARCHITECTURES[self.card.architecture]

    def content(self, name: str) -> bytes:
        """The bytes of `KERAS` or `TFLITE`, if they are those that the card describes."""
        try:
            content = (self.path / name).read_bytes()
        except OSError as error:
            raise ModelError(f"{self.path / name}: {error.strerror}") from error
        if hashlib.sha256(content).hexdigest() != self.card.sha256.get(name):
            raise ModelError(f"{self.path / name}: damaged, or not the file that {CARD} describes")
        return content


def open_model(model: str | os.PathLike[str] = DEFAULT_MODEL) -> ModelFolder:
    """Find a shipped model by its name, or a folder by its path, and read its card."""
    names = sorted(card.parent.name for card in SHIPPED.glob(f"*/{CARD}"))
    path = SHIPPED / model if isinstance(model, str) and model in names else Path(model)
    if not (path / CARD).is_file():
        raise ModelError(
            f"{model}: neither a shipped model ({', '.join(names)}) nor a folder with a {CARD}"
        )
    try:
        fields = json.loads((path / CARD).read_bytes())
        if (version := fields["format_version"]) > FORMAT_VERSION:
            raise ModelError(f"{path}: format version {version} needs a newer gcnfold-tf")
        known = {each.name for each in dataclasses.fields(Card)}
        card = Card(**{name: value for name, value in fields.items() if name in known})
        if card.architecture not in ARCHITECTURES:
            raise ModelError(
                f"{path}: architecture {card.architecture!r} is unknown to this release"
            )
        if not (0 <= card.threshold <= 1 and isinstance(card.sha256, dict)):
            raise ValueError("the threshold or the checksums are wrong")
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path / CARD}: not a model card ({error})") from error
    return ModelFolder(path, card)
