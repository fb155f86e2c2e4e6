"""What a training run can be told. The defaults are the published GCNfold's."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from gcnfold_tf.errors import InputError

Schedule = Literal["plateau", "cosine"]
STAGE1 = "stage1.keras"
THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)
"""The values of ε to choose from."""
SHAPE = ("width", "depth", "filters", "lstm_dropout", "map_dropout")
"""The settings that are built into a model."""


@dataclass(frozen=True)
class Settings:
    """The network's sizes and the schedule. `gcnfold fit --help` explains each."""

    width: int = 128
    depth: int = 4
    filters: int = 64
    lstm_dropout: float = 0.25
    map_dropout: float = 0.3
    pair_weight: float = 100.0
    stage1_epochs: int = 60
    epochs: int = 60
    learning_rate: float = 1e-3
    schedule: Schedule = "plateau"
    batch_bases: int = 2000
    seed: int = 0

    def __post_init__(self) -> None:
        rules: dict[str, tuple[list[str], Callable[[float], bool]]] = {
            "an even number from 2": (["width"], lambda value: value >= 2 and value % 2 == 0),
            "at least 0 and below 1": (
                ["lstm_dropout", "map_dropout"],
                lambda value: 0 <= value < 1,
            ),
            "0 or more": (["stage1_epochs", "seed"], lambda value: 0 <= value < 2**32),
            "above 0": (
                ["depth", "filters", "pair_weight", "epochs", "learning_rate", "batch_bases"],
                lambda value: 0 < value < float("inf"),
            ),
        }
        for wanted, (names, holds) in rules.items():
            for name in names:
                if not holds(value := getattr(self, name)):
                    raise InputError(f"--{name.replace('_', '-')} must be {wanted}, not {value}")

    def without(self, *names: str) -> dict[str, Any]:
        """The other settings, by name."""
        return {k: value for k, value in dataclasses.asdict(self).items() if k not in names}


def fingerprint(*parts: object) -> str:
    """A short name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]
