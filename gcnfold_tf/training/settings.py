"""What a training run can be told."""

from __future__ import annotations

import dataclasses
import hashlib
import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from gcnfold_tf.architectures import PAPER, SPARSE
from gcnfold_tf.errors import InputError

Schedule = Literal["plateau", "cosine"]
STAGE1 = "stage1.keras"
THRESHOLDS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6)
"""The values of ε to choose from."""
Optimizer = Literal["adam", "muon"]
STAGE2_SHAPE = ("filters", "map_dropout", "pair_width", "pair_depth")
SHAPE = ("width", "depth", "word_width", "lstm_dropout", *STAGE2_SHAPE)
"""The settings that are built into a model."""
_RULES: list[tuple[str, Callable[[float], bool], str]] = [
    ("an even number from 2", lambda x: x >= 2 and x % 2 == 0, "width"),
    ("at least 0 and below 1", lambda x: 0 <= x < 1, "lstm_dropout map_dropout averaging"),
    ("between 0 and 1", lambda x: 0 <= x <= 1, "balance mutations probing teacher_mutations"),
    (
        "0 or more",
        lambda x: 0 <= x < 2**32,
        "word_width stage1_epochs seed weight_decay scrambles scramble_epochs teachers",
    ),
    (
        "above 0",
        lambda x: 0 < x < 2**32,
        "depth filters pair_width pair_depth pair_weight epochs learning_rate batch_bases "
        "batches emphasis teacher_epochs",
    ),
]


@dataclass(frozen=True)
class Settings:
    """Sizes, schedule and data, by default the paper's. `gcnfold fit --help` explains each."""

    width: int = 128
    depth: int = 4
    word_width: int = 0
    filters: int = 64
    lstm_dropout: float = 0.25
    map_dropout: float = 0.3
    pair_width: int = 48
    pair_depth: int = 4
    pair_weight: float = 100.0
    stage1_epochs: int = 60
    epochs: int = 60
    learning_rate: float = 1e-3
    schedule: Schedule = "plateau"
    batch_bases: int = 2000
    batches: int = 1
    seed: int = 0
    optimizer: Optimizer = "adam"
    weight_decay: float = 0.0
    averaging: float = 0.0
    mend_bprna: bool = False
    balance: float = 0.0
    emphasise: str = ""
    emphasis: float = 3.0
    mutations: float = 0.0
    probing: float = 0.0
    scrambles: float = 0.0
    scramble_epochs: int = 0
    teachers: int = 1
    teacher_epochs: int = 3
    teacher_mutations: float = 0.3

    def __post_init__(self) -> None:
        for wanted, holds, names in _RULES:
            for name in names.split():
                if not holds(value := getattr(self, name)):
                    raise InputError(f"{option_from_name(name)} must be {wanted}, not {value}")
        try:
            re.compile(self.emphasise)
        except re.error as error:
            raise InputError(f"--emphasise is not a regular expression: {error}") from error

    def of_teacher(self, number: int, least_rate: float) -> Settings:
        """A teacher is narrow, has no words and gets mutated records: it learns no family."""
        return dataclasses.replace(
            self,
            width=2 * math.ceil(self.width / 4),
            word_width=0,
            epochs=self.teacher_epochs,
            learning_rate=max(self.learning_rate, least_rate),
            mutations=self.teacher_mutations,
            seed=(self.seed + number) % 2**32,
        )

    def without(self, *names: str) -> dict[str, Any]:
        """The other settings, by name."""
        return {k: value for k, value in dataclasses.asdict(self).items() if k not in names}


DEFAULTS = {
    PAPER.name: Settings(),
    SPARSE.name: Settings(
        width=96,
        depth=2,
        word_width=32,
        lstm_dropout=0.0,
        pair_weight=1.0,
        stage1_epochs=0,
        epochs=24,
        learning_rate=4e-3,
        schedule="cosine",
        batch_bases=1500,
        batches=2,
        optimizer="muon",
        weight_decay=0.05,
        mend_bprna=True,
        balance=0.25,
        mutations=0.3,
        probing=0.1,
        scrambles=1.0,
        scramble_epochs=4,
    ),
}
UNUSED = {
    PAPER.name: {"word_width", "pair_width", "pair_depth"},
    SPARSE.name: {"filters", "map_dropout"},
}
"""The settings that belong to the other architecture."""


def option_from_name(name: str) -> str:
    """A setting as the command line spells it."""
    return f"--{name.replace('_', '-')}"


def fingerprint(*parts: object) -> str:
    """A short name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]
