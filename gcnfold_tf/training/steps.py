"""The two training steps of a folding model."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import keras
import numpy as np
from scipy.special import expit

from gcnfold_tf.architectures import Architecture
from gcnfold_tf.files import replacing
from gcnfold_tf.graphs import Graph, inputs_from_graphs, split_by_graph
from gcnfold_tf.networks import paper, sparse
from gcnfold_tf.training import calibration, checkpoints
from gcnfold_tf.training.examples import Data
from gcnfold_tf.training.loop import Step, predictor
from gcnfold_tf.training.objectives import Array, Objective, PairObjective, SymbolObjective
from gcnfold_tf.training.sampling import Sampler, Teacher
from gcnfold_tf.training.settings import DEFAULTS, STAGE1, STAGE2_SHAPE, Settings, fingerprint

_TEACHING = ("scrambles", "scramble_epochs", "teachers", "teacher_epochs", "teacher_mutations")


@dataclass(frozen=True)
class Trainer:
    """Trains models of one architecture on one set of data. Checkpoints go in the folder `run`."""

    architecture: Architecture
    data: Data
    settings: Settings
    run: Path
    shallow: bool = False
    """Whether a sparse network goes without its GCSConv + Bi-LSTM blocks, as a teacher does."""

    def train_stage1(self) -> None:
        """Step 1: learn dot-bracket symbols, and save the model as `STAGE1` in `run`."""
        model = self._new_stage1()
        inputs = self.settings.without("epochs", "pair_weight", *STAGE2_SHAPE, *_TEACHING)
        self._train("step1", model, SymbolObjective(), self.settings.stage1_epochs, inputs)
        with replacing(self.run / STAGE1) as draft:
            model.save(draft)

    def pair_network(self, stage1: keras.Model | None = None) -> keras.Model:
        """An untrained Stage 2, on `stage1` or else on an untrained Stage 1."""
        # The names of loaded layers can clash with those that this process gives to new ones.
        rebuilt = self._new_stage1()
        if stage1 is not None:
            rebuilt.set_weights(stage1.get_weights())
        if self.architecture.sparse:
            return sparse.pair_model(rebuilt, self.settings.pair_width, self.settings.pair_depth)
        return paper.pair_model(rebuilt, self.settings.filters, self.settings.map_dropout)

    def train_teachers(self) -> list[keras.Model]:
        """The networks that label the scrambles."""
        teachers = []
        rate = DEFAULTS[self.architecture.name].learning_rate
        for number in range(1, self.settings.teachers + 1 if self.settings.scrambles else 0):
            trainer = replace(self, settings=self.settings.of_teacher(number, rate), shallow=True)
            model = trainer.pair_network()
            inputs = trainer.settings.without("stage1_epochs", *_TEACHING)
            trainer._calibrated(f"teacher{number}", model, inputs)
            teachers.append(model)
        return teachers

    def train_pairs(self, model: keras.Model, teachers: list[keras.Model]) -> dict[str, float]:
        """Step 2: fine-tune a whole network on pairs and calibrate it. Gives its scores and ε."""
        inputs = self.settings.without("stage1_epochs"), _digest(model)
        step = self._calibrated("step2", model, inputs, _ensemble(teachers) if teachers else None)
        objective = replace(self._pair_objective(), crossing=self.architecture.crossing)
        scores = objective.judge(step.outputs(self.data.validation)).scalars
        return {k: v for k, v in scores.items() if k != "loss"} | {"epoch": step.best_epoch}

    def _new_stage1(self) -> keras.Model:
        keras.utils.set_random_seed(self.settings.seed)
        width, depth, dropout = self.settings.width, self.settings.depth, self.settings.lstm_dropout
        if not self.architecture.sparse:
            return paper.sequence_model(width, depth, dropout)
        depth = 0 if self.shallow else depth
        return sparse.sequence_model(width, depth, dropout, self.settings.word_width)

    def _pair_objective(self) -> PairObjective:
        return PairObjective(self.settings.pair_weight, self.architecture.relative)

    def _calibrated(
        self, name: str, model: keras.Model, inputs: object, teacher: Teacher | None = None
    ) -> Step:
        """Train on pairs, and rescale the logits on the validation data."""
        step = self._train(
            name, model, self._pair_objective(), self.settings.epochs, inputs, teacher
        )
        outputs = list(chain(*step.outputs(self.data.validation)))
        logits = np.concatenate([output.logits[:, 0] for output in outputs])
        labels = np.concatenate([output.labels for output in outputs])
        calibration.apply_line(model, *calibration.fit_line(logits, labels))
        return step

    def _train(
        self,
        name: str,
        model: keras.Model,
        objective: Objective,
        epochs: int,
        inputs: object,
        teacher: Teacher | None = None,
    ) -> Step:
        """Run or resume one step. `inputs` is what its result depends on besides the data."""
        mark = fingerprint(self.data.fingerprint, self.architecture.name, inputs)
        checkpoints.refuse_to_abandon(self.run, name, mark)
        step = Step(name, model, objective, epochs, self.settings, self.run, mark)
        sampler = Sampler(self.data.train, self.data.weights, self.settings, teacher)
        step.train(sampler, self.data.validation)
        return step


def with_sizes_of(stage1: keras.Model, settings: Settings) -> Settings:
    """The settings with the sizes that a saved Stage 1 has."""
    dropouts = [x.rate for x in stage1.layers if isinstance(x, keras.layers.SpatialDropout1D)]
    width = stage1.get_layer("encoded").output.shape[-1]
    words = sum(x.output_dim for x in stage1.layers if isinstance(x, keras.layers.Embedding))
    return replace(
        settings, width=width, depth=len(dropouts), word_width=words, lstm_dropout=dropouts[0]
    )


def _ensemble(models: list[keras.Model]) -> Teacher:
    predictors = list(map(predictor, models))

    def teach(graphs: list[Graph]) -> list[Array]:
        inputs = inputs_from_graphs(graphs)
        mean = np.mean([expit(predict(inputs)[:, 0]) for predict in predictors], axis=0)
        return split_by_graph(mean, graphs)

    return teach


def _digest(model: keras.Model) -> str:
    return hashlib.sha256(b"".join(array.tobytes() for array in model.get_weights())).hexdigest()
