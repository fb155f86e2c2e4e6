"""Writing and reading the Keras side of model folders."""

from __future__ import annotations

import hashlib
import itertools
import shutil
import zipfile
from pathlib import Path
from typing import Any

import keras

from gcnfold_tf.errors import ModelError
from gcnfold_tf.inference.models import KERAS, TFLITE, Card, ModelFolder
from gcnfold_tf.networks import paper, sparse  # noqa: F401  # they register their layers
from gcnfold_tf.networks.lite import tflite_from_model
from gcnfold_tf.quiet import muted


def load_keras(source: ModelFolder | Path) -> keras.Model:
    """Load a folder's Keras model, or a `.keras` file. No pickled code is run."""
    if isinstance(source, ModelFolder):
        source.content(KERAS)
        source = source.path / KERAS
    try:
        return keras.saving.load_model(source, compile=False, safe_mode=True)
    except (ValueError, TypeError, KeyError, zipfile.BadZipFile) as error:
        raise ModelError(f"{source}: not a Keras model that `gcnfold fit` wrote") from error


def write_model(model: keras.Model, output: Path, run: Path, **card: Any) -> None:
    """Make the folder inside `run`, then move it to `output`. A model there moves into `run`."""
    draft = run / "draft"
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    model.save(draft / KERAS)
    with muted():
        (draft / TFLITE).write_bytes(tflite_from_model(model))
    sums = {
        name: hashlib.sha256((draft / name).read_bytes()).hexdigest() for name in (KERAS, TFLITE)
    }
    Card(sha256=sums, **card).write(draft)
    if output.exists():
        places = (run / f"replaced-{number}" for number in itertools.count(1))
        output.rename(next(place for place in places if not place.exists()))
    draft.rename(output)
