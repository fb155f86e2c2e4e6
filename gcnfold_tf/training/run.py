"""A training run, from files to a model folder. TensorFlow starts once the input is checked."""

from __future__ import annotations

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from gcnfold_tf.errors import InputError
from gcnfold_tf.formats.reading import PathLike
from gcnfold_tf.inference import models
from gcnfold_tf.inference.workers import usable_cores
from gcnfold_tf.rna import Record
from gcnfold_tf.training import demo as demonstration
from gcnfold_tf.training.examples import Data, examples_from_records, hold_out, read_sets
from gcnfold_tf.training.settings import SHAPE, STAGE1, Settings, fingerprint
from gcnfold_tf.training.startup import start_tensorflow

Steps = Literal["1", "2", "both"]
Sets = dict[str, list[Record]]

_DEMO_RECORDS = 600

log = logging.getLogger(__name__)


def fit(
    output: PathLike,
    train: Sequence[PathLike] = (),
    validation: Sequence[PathLike] = (),
    *,
    demo: bool = False,
    architecture: str = models.DEFAULT_MODEL,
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
    if architecture not in models.MAX_LENGTH:
        raise InputError(f"--model must be one of {', '.join(models.MAX_LENGTH)}")
    if demo == bool(train):
        raise InputError("give either --train or --demo")
    start = None if init is None else models.open_model(init)
    if start is not None and step == "1":
        raise InputError("--init fine-tunes a whole model, which is step 2")
    if start is None and step == "2" and not (run / STAGE1).exists():
        raise InputError(f"step 2 needs {run / STAGE1}: run step 1 first, or give --init")
    architecture = architecture if start is None else start.card.architecture
    settings = _settings(demonstration.SETTINGS if demo else {}, start, changes)

    limit = models.MAX_LENGTH[architecture]
    sources = read_sets(train, limit)
    if demo:
        sources = {"demo": demonstration.demo_records(_DEMO_RECORDS, settings.seed)}
    records = [record for each in sources.values() for record in each]
    judged = read_sets(validation, limit)
    if not judged:
        records, judged["held out"] = hold_out(records, settings.seed)
        log.info(f"validating on {len(judged['held out'])} records held out of the training data")

    run.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(run / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another process is training into {output}") from None
    with lock:
        data = _data(records, judged, run / "priors")
        log.info(f"watch with: tensorboard --logdir {run / 'logs'}")
        start_tensorflow(jobs or usable_cores())
        from gcnfold_tf.training import saving, steps

        # The LSTM's gradient multiplies matrices too small to share out.
        with threadpool_limits(1, "blas"):
            if start is None and step != "2":
                steps.train_stage1(data, settings, run)
                if step == "1":
                    return run / STAGE1
            if start is None:
                model, settings = steps.attach_stage2(saving.load_keras(run / STAGE1), settings)
            else:
                model = saving.load_keras(start)
            scores = steps.train_pairs(model, data, settings, run)
        described = {"train": _sizes(sources), "validation": _sizes(judged)}
        saving.write_model(
            model,
            output,
            run,
            architecture=architecture,
            threshold=scores["threshold"],
            settings=settings.without(),
            data=described if start is None else {**described, "init": start.card.data},
            command=command,
            scores={"validation": {k: round(v, 4) for k, v in scores.items() if k != "threshold"}},
        )
    return output


def _check_output(output: Path) -> None:
    """Only a model folder or an empty one may be replaced."""
    ours = {models.CARD, models.KERAS, models.TFLITE}
    if output.exists() and not (output.is_dir() and {p.name for p in output.iterdir()} <= ours):
        raise InputError(f"{output} exists and holds more than a model; choose another output")


def _settings(
    defaults: Mapping[str, Any], start: models.ModelFolder | None, changes: Mapping[str, Any]
) -> Settings:
    built_in: dict[str, Any] = {}
    if start is not None:
        built_in = {name: start.card.settings[name] for name in SHAPE} | {"stage1_epochs": 0}
    for name in built_in.keys() & changes.keys():
        if changes[name] != built_in[name]:
            raise InputError(f"--{name.replace('_', '-')} cannot be changed with --init")
    return dataclasses.replace(Settings(), **{**defaults, **changes, **built_in})


def _data(train: list[Record], validation: Sets, cache: Path) -> Data:
    examples = [e for e in examples_from_records(train, cache) if len(e.graph.candidates())]
    if not examples:
        raise InputError("no training record has two bases that can pair")
    content = [
        [(record.sequence, record.known.partners.tolist()) for record in each]
        for each in (train, *validation.values())
    ]
    judged = {name: examples_from_records(each, cache) for name, each in validation.items()}
    return Data(examples, judged, fingerprint(content))


def _sizes(sets: Sets) -> list[dict[str, Any]]:
    return [{"name": Path(name).name, "records": len(records)} for name, records in sets.items()]
