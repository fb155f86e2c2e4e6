"""The two training steps of a folding model."""

from __future__ import annotations

import hashlib
from dataclasses import replace
from itertools import chain
from pathlib import Path

import keras
import numpy as np

from gcnfold_tf.files import replacing
from gcnfold_tf.networks import paper
from gcnfold_tf.training import calibration, checkpoints
from gcnfold_tf.training.examples import Data
from gcnfold_tf.training.loop import Step
from gcnfold_tf.training.objectives import PairObjective, SymbolObjective
from gcnfold_tf.training.settings import STAGE1, Settings, fingerprint

_ONLY_STEP2 = ("filters", "map_dropout", "pair_weight", "epochs")


def train_stage1(data: Data, settings: Settings, run: Path) -> None:
    """Step 1: learn dot-bracket symbols, and save the model as `STAGE1` in `run`."""
    keras.utils.set_random_seed(settings.seed)
    model = paper.sequence_model(settings.width, settings.depth, settings.lstm_dropout)
    name = fingerprint(data.fingerprint, settings.without(*_ONLY_STEP2))
    checkpoints.refuse_to_abandon(run, "step1", name)
    step = Step("step1", model, SymbolObjective(), settings.stage1_epochs, settings, run, name)
    step.train(data.train, data.validation)
    with replacing(run / STAGE1) as draft:
        model.save(draft)


def train_pairs(model: keras.Model, data: Data, settings: Settings, run: Path) -> dict[str, float]:
    """Step 2: fine-tune a whole network on pairs and calibrate it. Gives its scores and ε."""
    name = fingerprint(data.fingerprint, settings.without("stage1_epochs"), _digest(model))
    checkpoints.refuse_to_abandon(run, "step2", name)
    objective = PairObjective(settings.pair_weight)
    step = Step("step2", model, objective, settings.epochs, settings, run, name)
    epoch = step.train(data.train, data.validation)
    outputs = list(chain(*step.outputs(data.validation)))
    logits = np.concatenate([output.logits[:, 0] for output in outputs])
    labels = np.concatenate([output.labels for output in outputs])
    calibration.apply_line(model, *calibration.fit_line(logits, labels))
    scores = objective.judge(step.outputs(data.validation)).scalars
    return {name: value for name, value in scores.items() if name != "loss"} | {"epoch": epoch}


def attach_stage2(stage1: keras.Model, settings: Settings) -> tuple[keras.Model, Settings]:
    """Stage 1 with an untrained Stage 2, and the settings with the sizes that Stage 1 has."""
    keras.utils.set_random_seed(settings.seed)
    model = paper.pair_model(stage1, settings.filters, settings.map_dropout)
    dropouts = [x.rate for x in stage1.layers if isinstance(x, keras.layers.SpatialDropout1D)]
    width = stage1.get_layer("encoded").output.shape[-1]
    return model, replace(settings, width=width, depth=len(dropouts), lstm_dropout=dropouts[0])


def _digest(model: keras.Model) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in model.get_weights())).hexdigest()
