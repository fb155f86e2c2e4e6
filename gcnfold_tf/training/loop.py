"""The training loop that both steps share."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TypeVar

import keras
import numpy as np
import tensorflow as tf

from gcnfold_tf.errors import InputError
from gcnfold_tf.graphs import PADDING, Inputs
from gcnfold_tf.inference.workers import usable_cores
from gcnfold_tf.progress import track
from gcnfold_tf.training import checkpoints
from gcnfold_tf.training.board import Board
from gcnfold_tf.training.examples import Example
from gcnfold_tf.training.objectives import Array, Objective, Output, Verdict
from gcnfold_tf.training.sampling import Batches, Sampler, group_by_length
from gcnfold_tf.training.settings import Settings

_WARM_UP_SHARE, _MOST_WARM_UP_STEPS = 0.05, 300
_PATIENCE, _SLOWDOWN = 5, 0.5
_EMBEDDING_DECAY = 4
"""Times `weight_decay`, for the matrices that Muon leaves to AdamW. An embedding overfits first."""
_STEPS_A_POINT = 25
_SECONDS_A_CHECKPOINT = 300

Result = TypeVar("Result")
Labelled = tuple[Inputs, Array]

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
        biases = [each for each in self.model.trainable_variables if each.ndim == 1]
        self._optimizer.exclude_from_weight_decay(biases)
        self._optimizer.build(self.model.trainable_variables)
        self._variables = [*self.model.variables, *self._optimizer.variables]
        self._predict = predictor(self.model)
        batches = [(_input_spec(self.model), self.objective.label_spec)] * self.settings.batches
        rate = tf.TensorSpec((), tf.float32)
        self._learn = tf.function(self._descend, input_signature=[batches, rate])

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

        def batches(examples: list[Example]) -> Iterator[list[Example]]:
            lengths = [len(example.structure) for example in examples]
            for group in group_by_length(lengths, self.settings.batch_bases):
                yield [examples[index] for index in group]

        def run(batch: list[Example]) -> Output:
            inputs, labels = self.objective.arrays(batch)
            return Output(batch, labels, self._predict(inputs))

        with ThreadPoolExecutor(_cores()) as pool:
            return [list(pool.map(run, batches(examples))) for examples in sets.values()]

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
        updates = sampler.epoch(position.epoch)
        left = [partial(self._arrays, update) for update in updates[position.batch :]]
        losses: list[float] = []
        saved = marked = time.monotonic()
        bases = 0
        title = f"{self.name}, epoch {position.epoch + 1}/{self.epochs}"
        for _, batches in zip(track(left, title), _made_ahead(left), strict=True):
            if time.monotonic() - saved > _SECONDS_A_CHECKPOINT:
                self._save()
                saved = time.monotonic()
            rate = self._learning_rate(len(updates))
            losses.append(float(self._learn(batches, rate)))
            if not math.isfinite(losses[-1]):
                raise InputError(f"{title}: the loss is not finite; try a lower --learning-rate")
            position.batch += 1
            position.steps += 1
            bases += sum(int((inputs["bases"] != PADDING).sum()) for inputs, _ in batches)
            if position.batch % _STEPS_A_POINT == 0 or position.batch == len(updates):
                board.training(
                    position.steps,
                    loss=float(np.mean(losses[-_STEPS_A_POINT:])),
                    learning_rate=rate,
                    bases_per_second=bases / (time.monotonic() - marked),
                )
                bases, marked = 0, time.monotonic()
        return float(np.mean(losses))

    def _arrays(self, update: Batches) -> list[Labelled]:
        arrays = (self.objective.arrays(make_batch()) for make_batch in update)
        return [(_used(self.model, inputs), labels) for inputs, labels in arrays]

    def _learning_rate(self, updates: int) -> float:
        position = self._position
        warm_up = min(_MOST_WARM_UP_STEPS, _WARM_UP_SHARE * updates * self.epochs)
        rate = self.settings.learning_rate * min(1, (position.steps + 1) / warm_up)
        if self.settings.schedule == "plateau":
            return rate * position.slowdown
        done = (position.epoch + position.batch / updates) / self.epochs
        return rate * (1 + math.cos(math.pi * done)) / 2

    def _descend(self, batches: list[Labelled], rate: tf.Tensor) -> tf.Tensor:
        # Each batch is a branch of the graph, and TensorFlow runs branches on different cores.
        with tf.GradientTape() as tape:
            losses = [
                self.objective.loss(labels, self.model(inputs, training=True))
                for inputs, labels in batches
            ]
            loss = tf.add_n(losses) / len(losses)
        self._optimizer.learning_rate.assign(rate)
        gradients = tape.gradient(loss, self.model.trainable_variables)
        self._optimizer.apply([tf.convert_to_tensor(each) for each in gradients])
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
    run.get_concrete_function()  # traced now, before threads share it
    return lambda inputs: run(_used(model, inputs)).numpy()


def _cores() -> int:
    return tf.config.threading.get_inter_op_parallelism_threads() or usable_cores()


def _made_ahead(makers: Sequence[Callable[[], Result]]) -> Iterator[Result]:
    """Call each in turn. With a second core, the next one runs while a result is in use."""
    if _cores() == 1:
        yield from (make() for make in makers)
        return
    with ThreadPoolExecutor(1) as pool:
        futures = map(pool.submit, makers)
        yield from (future.result() for future, _ in pairwise(chain(futures, [None])) if future)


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
    decay = settings.weight_decay * _EMBEDDING_DECAY
    return keras.optimizers.Muon(
        adam_beta_2=0.99, adam_weight_decay=decay, exclude_layers=columns, **shared
    )
