"""A training run, from files to a model folder. TensorFlow starts once the input is checked."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain, compress
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from gcnfold_tf.architectures import ARCHITECTURES, Architecture
from gcnfold_tf.errors import InputError
from gcnfold_tf.formats.families import read_families, with_families
from gcnfold_tf.formats.reading import PathLike
from gcnfold_tf.inference import models
from gcnfold_tf.inference.workers import usable_cores
from gcnfold_tf.rna import Record
from gcnfold_tf.training import demo as demonstration
from gcnfold_tf.training.examples import Data, examples_from_records, hold_out, read_sets
from gcnfold_tf.training.mending import mend_bprna
from gcnfold_tf.training.sampling import sampling_weights
from gcnfold_tf.training.settings import (
    DEFAULTS,
    SHAPE,
    STAGE1,
    UNUSED,
    Settings,
    fingerprint,
    option_from_name,
)
from gcnfold_tf.training.startup import start_tensorflow

Steps = Literal["1", "2", "both"]
Sets = dict[str, list[Record]]

_DEMO_RECORDS = 600
_FINE_TUNING_RATE = 0.1

log = logging.getLogger(__name__)


def fit(
    output: PathLike,
    train: Sequence[PathLike] = (),
    validation: Sequence[PathLike] = (),
    *,
    demo: bool = False,
    model: str = models.DEFAULT_MODEL,
    families: PathLike | None = None,
    init: PathLike | None = None,
    step: Steps = "both",
    jobs: int | None = None,
    command: str = "",
    **changes: Any,
) -> Path:
    """Train a model into the folder `output`, as `gcnfold fit` does. `changes` are `Settings`.

    Logs, checkpoints and Stage 1 go in `OUTPUT.run`. Gives the path of the model folder, or of
    Stage 1 if that was the only step.
    """
    output = Path(output).resolve()
    run = output.with_name(f"{output.name}.run")
    _check_output(output)
    if model not in ARCHITECTURES:
        raise InputError(f"--model must be one of {', '.join(ARCHITECTURES)}")
    if demo == bool(train):
        raise InputError("give either --train or --demo")
    start = None if init is None else models.open_model(init)
    if start is not None and step == "1":
        raise InputError("--init fine-tunes a whole model, which is step 2")
    if start is None and step == "2" and not (run / STAGE1).exists():
        raise InputError(f"step 2 needs {run / STAGE1}: run step 1 first, or give --init")
    architecture = ARCHITECTURES[model] if start is None else start.architecture
    settings = _settings(architecture, demonstration.SETTINGS if demo else {}, start, changes)

    sources = read_sets(train, architecture.max_length)
    if demo:
        sources = {"demo": demonstration.demo_records(_DEMO_RECORDS, settings.seed)}
    records = with_families(chain(*sources.values()), read_families(families))
    if settings.mend_bprna:
        records = list(map(mend_bprna, records))
    judged = read_sets(validation, architecture.max_length)
    if not judged:
        records, judged["held out"] = hold_out(records, settings.seed)
        log.info(f"validating on {len(judged['held out'])} records held out of the training data")

    with _locked(run):
        data = _data(records, judged, architecture, settings, run / "priors")
        log.info(f"watch with: tensorboard --logdir {run / 'logs'}")
        start_tensorflow(jobs or usable_cores(), settings.batches)
        from gcnfold_tf.training import saving, steps

        trainer = steps.Trainer(architecture, data, settings, run)
        # The LSTM's gradient multiplies matrices too small to share out.
        with threadpool_limits(1, "blas"):
            if start is None and step != "2":
                trainer.train_stage1()
                if step == "1":
                    return run / STAGE1
            if start is None:
                stage1 = saving.load_keras(run / STAGE1)
                trainer = replace(trainer, settings=steps.with_sizes_of(stage1, settings))
                network = trainer.pair_network(stage1)
            else:
                network = saving.load_keras(start)
            teachers = trainer.train_teachers()
            if start is not None and settings.scrambles and not teachers:
                teachers = [saving.load_keras(start)]
            scores = trainer.train_pairs(network, teachers)
        described: dict[str, Any] = {"train": _sizes(sources), "validation": _sizes(judged)}
        if start is not None:
            described["init"] = {"command": start.card.command, **start.card.data}
        saving.write_model(
            network,
            output,
            run,
            architecture=architecture.name,
            threshold=scores.pop("threshold"),
            settings=trainer.settings.without(),
            data=described,
            command=command,
            scores={"validation": {name: round(value, 4) for name, value in scores.items()}},
        )
    return output


def _locked(run: Path) -> AbstractContextManager[object]:
    run.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(run / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is training in {run}") from None


def _check_output(output: Path) -> None:
    """Only a model folder or an empty one may be replaced."""
    ours = {models.CARD, models.KERAS, models.TFLITE}
    if output.exists() and not (output.is_dir() and {p.name for p in output.iterdir()} <= ours):
        raise InputError(f"{output} exists and holds more than a model; choose another output")


def _settings(
    architecture: Architecture,
    preset: Mapping[str, Any],
    start: models.ModelFolder | None,
    changes: Mapping[str, Any],
) -> Settings:
    if foreign := UNUSED[architecture.name] & changes.keys():
        option = option_from_name(min(foreign))
        raise InputError(f"{option} is no setting of --model {architecture.name}")
    built_in: dict[str, Any] = {}
    if start is not None:
        # The model itself teaches the scrambles, which keeps what it knows from being forgotten.
        rate = DEFAULTS[architecture.name].learning_rate * _FINE_TUNING_RATE
        preset = {**preset, "teachers": 0, "scramble_epochs": 0, "learning_rate": rate}
        stored = Settings().without() | start.card.settings
        built_in = {name: stored[name] for name in SHAPE}
        built_in["stage1_epochs"] = 0
    for name in built_in.keys() & changes.keys():
        if changes[name] != built_in[name]:
            raise InputError(f"{option_from_name(name)} cannot be changed with --init")
    settings = replace(DEFAULTS[architecture.name], **{**preset, **changes, **built_in})
    if start is None and settings.scrambles and not settings.teachers:
        raise InputError("--scrambles needs --teachers or --init")
    return settings


def _data(
    train: list[Record],
    validation: Sets,
    architecture: Architecture,
    settings: Settings,
    cache: Path,
) -> Data:
    examples = examples_from_records(train, architecture, cache)
    usable = [len(example.graph.candidates()) > 0 for example in examples]
    if not any(usable):
        raise InputError("no training record has two bases that can pair")
    weights = sampling_weights(list(compress(train, usable)), settings)
    content = [
        [(record.sequence, record.known.partners.tolist()) for record in each]
        for each in (train, *validation.values())
    ]
    mark = fingerprint(content, weights is not None and weights.round(9).tolist())
    judged = {k: examples_from_records(each, architecture, cache) for k, each in validation.items()}
    return Data(list(compress(examples, usable)), weights, judged, mark)


def _sizes(sets: Sets) -> list[dict[str, Any]]:
    return [{"name": Path(name).name, "records": len(records)} for name, records in sets.items()]
