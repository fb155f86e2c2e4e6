"""The state of one training step, saved so that a killed run goes on where it was."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcnfold_tf.errors import InputError
from gcnfold_tf.files import replacing


@dataclass
class Position:
    """How far a step has come. `fingerprint` stands for its data, settings and first weights."""

    fingerprint: str
    epoch: int = 0
    batch: int = 0
    steps: int = 0
    finished: bool = False
    best_merit: float | None = None
    best_epoch: int = 0
    stale_epochs: int = 0
    slowdown: float = 1.0


def save(
    path: Path, position: Position, current: Sequence[NDArray[Any]], best: Sequence[NDArray[Any]]
) -> None:
    """Write the position, all current variables and the best weights, whole or not at all."""
    arrays: dict[str, Any] = {f"current/{n}": array for n, array in enumerate(current)}
    arrays |= {f"best/{n}": array for n, array in enumerate(best)}
    with replacing(path) as draft, draft.open("wb") as stream:
        np.savez(stream, position=json.dumps(dataclasses.asdict(position)), **arrays)


def load(path: Path) -> tuple[Position, list[NDArray[Any]], list[NDArray[Any]]]:
    """Read what `save` wrote."""
    with np.load(path) as stored:
        current, best = (
            [stored[name] for name in stored if name.startswith(part)]
            for part in ("current/", "best/")
        )
        return Position(**json.loads(str(stored["position"]))), current, best


def refuse_to_abandon(run: Path, step: str, fingerprint: str) -> None:
    """Starting a step anew would lose what the others have done, so all must have finished."""
    positions = {path: load(path)[0] for path in sorted(run.glob("[!.]*.npz"))}
    own = positions.get(run / f"{step}.npz")
    if own is not None and own.fingerprint == fingerprint:
        return
    for path, position in positions.items():
        if not position.finished:
            raise InputError(
                f"{path} is an unfinished run with other data or settings; "
                "repeat its command, choose another output, or delete the file"
            )
