"""The training loop that both steps share."""

from __future__ import annotations

import logging
import math
import time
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
from gcnfold_tf.training.examples import Example, batches_by_length
from gcnfold_tf.training.objectives import Objective, Output, Verdict
from gcnfold_tf.training.settings import Settings

_WARM_UP_SHARE, _MOST_WARM_UP_STEPS = 0.05, 300
_PATIENCE, _SLOWDOWN = 5, 0.5
_STEPS_A_POINT = 25
_SECONDS_A_CHECKPOINT = 300

log = logging.getLogger(__name__)


@dataclass
class Step:
    """One of the two training steps. Its checkpoint and logs go in the folder `run`."""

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
        self._optimizer = keras.optimizers.Adam(beta_2=0.99, global_clipnorm=1.0)
        self._optimizer.build(self.model.trainable_variables)
        self._variables = [*self.model.variables, *self._optimizer.variables]
        spec = {k: tf.TensorSpec(v.shape, v.dtype) for k, v in self.model.input.items()}
        self._predict = tf.function(lambda inputs: self.model(inputs), input_signature=[spec])
        labels = self.objective.label_spec
        rate = tf.TensorSpec((), tf.float32)
        self._learn = tf.function(self._descend, input_signature=[spec, labels, rate])

    def train(self, train: list[Example], validation: dict[str, list[Example]]) -> int:
        """Train or resume. Leaves the model with its best weights, and gives their epoch."""
        self._resume()
        position = self._position
        if not position.finished:
            board = Board(self.run / "logs" / f"{self.name}-{self.fingerprint}")
            while position.epoch < self.epochs:
                started = time.monotonic()
                loss = self._epoch(train, board)
                verdict = self.objective.judge(self.outputs(validation))
                board.validation(position.steps, verdict)
                self._end_epoch(verdict)
                scores = ", ".join(f"{name} {value:.4g}" for name, value in verdict.scalars.items())
                log.info(
                    f"{self.name}, epoch {position.epoch}/{self.epochs}: loss {loss:.4g}; "
                    f"validation {scores}; {time.monotonic() - started:.0f} s"
                )
        self.model.set_weights(self._best)
        return position.best_epoch

    def outputs(self, sets: dict[str, list[Example]]) -> list[list[Output]]:
        """Run the model on each batch of each set."""

        def run(batch: list[Example]) -> Output:
            inputs, labels = self.objective.arrays(batch)
            return Output(batch, labels, self._predict(self._used(inputs)).numpy())

        size = self.settings.batch_bases
        return [list(map(run, batches_by_length(each, size))) for each in sets.values()]

    def _resume(self) -> None:
        if not self._checkpoint.exists():
            return
        position, current, best = checkpoints.load(self._checkpoint)
        if position.fingerprint == self.fingerprint:
            self._position, self._best = position, best
            for variable, value in zip(self._variables, current, strict=True):
                variable.assign(value)
            log.info(f"{self.name}: {position.epoch} of {self.epochs} epochs are already done")

    def _epoch(self, examples: list[Example], board: Board) -> float:
        """Train on the rest of the current epoch, and give the mean loss."""
        position = self._position
        random = np.random.default_rng([self.settings.seed, position.epoch])
        batches = batches_by_length(examples, self.settings.batch_bases, random)
        losses: list[float] = []
        saved = marked = time.monotonic()
        bases = 0
        title = f"{self.name}, epoch {position.epoch + 1}/{self.epochs}"
        for batch in track(batches[position.batch :], title):
            if time.monotonic() - saved > _SECONDS_A_CHECKPOINT:
                self._save()
                saved = time.monotonic()
            rate = self._learning_rate(len(batches))
            inputs, labels = self.objective.arrays(batch)
            losses.append(float(self._learn(self._used(inputs), labels, rate)))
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

    def _used(self, inputs: Inputs) -> Inputs:
        return {name: inputs[name] for name in self.model.input}

    def _end_epoch(self, verdict: Verdict) -> None:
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
        self._save()

    def _save(self) -> None:
        current = [variable.numpy() for variable in self._variables]
        checkpoints.save(self._checkpoint, self._position, current, self._best)
