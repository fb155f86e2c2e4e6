"""Made-up RNAs and a small network, to try training in about a minute."""

from __future__ import annotations

import random
from typing import Any

from gcnfold_tf.brackets import structure_from_brackets
from gcnfold_tf.rna import Record

SETTINGS: dict[str, Any] = {
    "width": 32,
    "depth": 2,
    "word_width": 0,
    "filters": 8,
    "pair_width": 16,
    "pair_depth": 2,
    "teacher_epochs": 1,
    "lstm_dropout": 0.0,
    "map_dropout": 0.0,
    "stage1_epochs": 2,
    "epochs": 8,
    "learning_rate": 1e-2,
    "schedule": "cosine",
    "batch_bases": 500,
}
_PAIRS = ["GC", "CG"] * 3 + ["AU", "UA"] * 2 + ["GU", "UG"]


def demo_records(count: int, seed: int) -> list[Record]:
    """Stem-loops and junctions with random bases. Each label is the structure it was built on."""
    chance = random.Random(seed)

    def loop(least: int, most: int) -> tuple[str, str]:
        size = chance.randint(least, most)
        return "".join(chance.choices("AAACGUU", k=size)), "." * size

    def stem(depth: int) -> tuple[str, str]:
        branches = chance.randint(0, 2) if depth else 0
        bases, marks = region(branches, depth - 1) if branches else loop(4, 7)
        for pair in chance.choices(_PAIRS, k=chance.randint(4, 7)):
            bases, marks = pair[0] + bases + pair[1], f"({marks})"
        return bases, marks

    def region(stems: int, depth: int) -> tuple[str, str]:
        parts = [loop(1, 4)]
        for _ in range(stems):
            parts += stem(depth), loop(1, 4)
        return "".join(bases for bases, _ in parts), "".join(marks for _, marks in parts)

    made = (region(chance.randint(1, 2), 1) for _ in range(count))
    return [
        Record(f"demo{number}", bases, structure_from_brackets(marks))
        for number, (bases, marks) in enumerate(made, 1)
    ]
