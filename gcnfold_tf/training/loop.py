"""The training loop that both steps share."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import keras
import numpy as np
import tensorflow as tf

from gcnfold_tf.errors import InputError
from gcnfold_tf.graphs import Inputs
from gcnfold_tf.progress import track
from gcnfold_tf.training import checkpoints
from gcnfold_tf.training.board import Board
from gcnfold_tf.training.examples import Example
from gcnfold_tf.training.objectives import Array, Objective, Output, Verdict
from gcnfold_tf.training.sampling import Sampler, group_by_length
from gcnfold_tf.training.settings import Settings

_WARM_UP_SHARE, _MOST_WARM_UP_STEPS = 0.05, 300
_PATIENCE, _SLOWDOWN = 5, 0.5
_STEPS_A_POINT = 25
_SECONDS_A_CHECKPOINT = 300

log = logging.getLogger(__name__)


@dataclass
class Step:
    """One spell of training, on one objective. Its checkpoint and logs go in the folder `run`."""

    name: str
    model: keras.Model
    objective: Objective
    epochs: int
    settings: Settings
    run: Path
    fingerprint: str

    def __post_init__(self) -> None:
        self._checkpoint = self.run / f"{self.name}.npz"
        self._position = checkpoints.Position(self.fingerprint)
        self._best = self.model.get_weights()
        self._optimizer = _optimizer(self.settings)
        self._optimizer.build(self.model.trainable_variables)
        self._variables = [*self.model.variables, *self._optimizer.variables]
        self._predict = predictor(self.model)
        spec = _input_spec(self.model)
        labels = self.objective.label_spec
        rate = tf.TensorSpec((), tf.float32)
        self._learn = tf.function(self._descend, input_signature=[spec, labels, rate])

    def train(self, sampler: Sampler, validation: dict[str, list[Example]]) -> None:
        """Train or resume. Leaves the model with its best weights."""
        self._resume()
        position = self._position
        if not position.finished:
            board = Board(self.run / "logs" / f"{self.name}-{self.fingerprint}")
            while position.epoch < self.epochs:
                started = time.monotonic()
                loss = self._epoch(sampler, board)
                verdict = self._end_epoch(validation)
                board.validation(position.steps, verdict)
                scores = ", ".join(f"{name} {value:.4g}" for name, value in verdict.scalars.items())
                log.info(
                    f"{self.name}, epoch {position.epoch}/{self.epochs}: loss {loss:.4g}; "
                    f"validation {scores}; {time.monotonic() - started:.0f} s"
                )
        self.model.set_weights(self._best)

    @property
    def best_epoch(self) -> int:
        """The epoch whose weights are kept."""
        return self._position.best_epoch

    def outputs(self, sets: dict[str, list[Example]]) -> list[list[Output]]:
        """Run the model on each batch of each set."""

        def run(examples: list[Example]) -> Iterator[Output]:
            lengths = [len(example.structure) for example in examples]
            for group in group_by_length(lengths, self.settings.batch_bases):
                batch = [examples[index] for index in group]
                inputs, labels = self.objective.arrays(batch)
                yield Output(batch, labels, self._predict(inputs))

        return [list(run(examples)) for examples in sets.values()]

    def _resume(self) -> None:
        if not self._checkpoint.exists():
            return
        position, current, best = checkpoints.load(self._checkpoint)
        if position.fingerprint == self.fingerprint:
            self._position, self._best = position, best
            for variable, value in zip(self._variables, current, strict=True):
                variable.assign(value)
            log.info(f"{self.name}: {position.epoch} of {self.epochs} epochs are already done")

    def _epoch(self, sampler: Sampler, board: Board) -> float:
        """Train on the rest of the current epoch, and give the mean loss."""
        position = self._position
        batches = sampler.epoch(position.epoch)
        losses: list[float] = []
        saved = marked = time.monotonic()
        bases = 0
        title = f"{self.name}, epoch {position.epoch + 1}/{self.epochs}"
        for make_batch in track(batches[position.batch :], title):
            if time.monotonic() - saved > _SECONDS_A_CHECKPOINT:
                self._save()
                saved = time.monotonic()
            rate = self._learning_rate(len(batches))
            batch = make_batch()
            inputs, labels = self.objective.arrays(batch)
            losses.append(float(self._learn(_used(self.model, inputs), labels, rate)))
            if not math.isfinite(losses[-1]):
                raise InputError(f"{title}: the loss is not finite; try a lower --learning-rate")
            position.batch += 1
            position.steps += 1
            bases += sum(len(example.structure) for example in batch)
            if position.batch % _STEPS_A_POINT == 0 or position.batch == len(batches):
                board.training(
                    position.steps,
                    loss=float(np.mean(losses[-_STEPS_A_POINT:])),
                    learning_rate=rate,
                    bases_per_second=bases / (time.monotonic() - marked),
                )
                bases, marked = 0, time.monotonic()
        return float(np.mean(losses))

    def _learning_rate(self, batches: int) -> float:
        position = self._position
        warm_up = min(_MOST_WARM_UP_STEPS, _WARM_UP_SHARE * batches * self.epochs)
        rate = self.settings.learning_rate * min(1, (position.steps + 1) / warm_up)
        if self.settings.schedule == "plateau":
            return rate * position.slowdown
        done = (position.epoch + position.batch / batches) / self.epochs
        return rate * (1 + math.cos(math.pi * done)) / 2

    def _descend(self, inputs: Inputs, labels: tf.Tensor, rate: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = self.objective.loss(labels, self.model(inputs, training=True))
        self._optimizer.learning_rate.assign(rate)
        self._optimizer.apply(tape.gradient(loss, self.model.trainable_variables))
        return loss

    def _end_epoch(self, validation: dict[str, list[Example]]) -> Verdict:
        latest = self.model.get_weights()
        self._optimizer.finalize_variable_values(self.model.trainable_variables)  # the average
        verdict = self.objective.judge(self.outputs(validation))
        position = self._position
        position.epoch, position.batch = position.epoch + 1, 0
        position.finished = position.epoch == self.epochs
        # A tie goes to the later weights: F1 can stay at 0 while the loss falls.
        if position.best_merit is None or verdict.merit >= position.best_merit:
            position.best_merit, position.stale_epochs = verdict.merit, 0
            position.best_epoch = position.epoch
            self._best = self.model.get_weights()
        else:
            position.stale_epochs += 1
            if position.stale_epochs % _PATIENCE == 0:
                position.slowdown *= _SLOWDOWN
        self.model.set_weights(latest)
        self._save()
        return verdict

    def _save(self) -> None:
        current = [variable.numpy() for variable in self._variables]
        checkpoints.save(self._checkpoint, self._position, current, self._best)


def predictor(model: keras.Model) -> Callable[[Inputs], Array]:
    """A compiled function from a batch of any size to the model's logits."""
    run = tf.function(lambda inputs: model(inputs), input_signature=[_input_spec(model)])
    return lambda inputs: run(_used(model, inputs)).numpy()


def _input_spec(model: keras.Model) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(each.shape, each.dtype) for name, each in model.input.items()}


def _used(model: keras.Model, inputs: Inputs) -> Inputs:
    return {name: inputs[name] for name in model.input}


def _optimizer(settings: Settings) -> keras.Optimizer:
    shared = {
        "global_clipnorm": 1.0,
        "weight_decay": settings.weight_decay or None,
        "use_ema": settings.averaging > 0,
        "ema_momentum": settings.averaging,
    }
    if settings.optimizer == "adam":
        return keras.optimizers.Adam(beta_2=0.99, **shared)
    # Muon evens out the directions of a matrix's update, and a single column has only one.
    columns = ["gate", "change", "logits"]
    return keras.optimizers.Muon(
        adam_beta_2=0.99, adam_weight_decay=None, exclude_layers=columns, **shared
    )
