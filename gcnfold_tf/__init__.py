"""Fold RNA with graph networks.

The names below are imported on first use, so that the command line starts at once.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from gcnfold_tf.errors import GcnfoldError, InputError, ModelError, RecordError

if TYPE_CHECKING:
    from gcnfold_tf.formats.reading import read
    from gcnfold_tf.formats.writing import write
    from gcnfold_tf.inference.folding import fold, fold_many
    from gcnfold_tf.prediction import Prediction
    from gcnfold_tf.rna import Record, Structure

__version__ = "0.1.0"
__all__ = [
    "GcnfoldError",
    "InputError",
    "ModelError",
    "Prediction",
    "Record",
    "RecordError",
    "Structure",
    "fold",
    "fold_many",
    "read",
    "write",
]

_HOMES = {
    "read": "formats.reading",
    "write": "formats.writing",
    "fold": "inference.folding",
    "fold_many": "inference.folding",
    "Prediction": "prediction",
    "Record": "rna",
    "Structure": "rna",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
