"""Runs a model's TFLite form through LiteRT."""

from __future__ import annotations

import threading

import numpy as np
from ai_edge_litert.interpreter import Interpreter
from numpy.typing import NDArray

from gcnfold_tf.errors import ModelError
from gcnfold_tf.graphs import Inputs
from gcnfold_tf.inference.models import TFLITE, ModelFolder
from gcnfold_tf.quiet import muted


class LiteRunner:
    """One interpreter on one core. Threads may share it, and then take turns."""

    def __init__(self, model: ModelFolder) -> None:
        try:
            with muted():
                self._interpreter = Interpreter(model_content=model.content(TFLITE), num_threads=1)
                self._interpreter.allocate_tensors()
            self._run = self._interpreter.get_signature_runner()
        except (ValueError, RuntimeError) as error:
            raise ModelError(f"{model.path / TFLITE}: LiteRT cannot run it") from error
        self._lock = threading.Lock()

    def logits(self, inputs: Inputs) -> NDArray[np.float32]:
        """The logits (C,) of the candidates of one graph."""
        if not len(inputs["candidates"]):
            return np.zeros(0, np.float32)
        with self._lock:
            # The LSTM operator would start from the state that the last record left.
            self._interpreter.reset_all_variables()
            return np.ravel(self._run(**inputs)["logits"])


_runners: dict[str, LiteRunner] = {}
_MOST_KEPT = 4


def runner_for(model: ModelFolder) -> LiteRunner:
    """This process's runner of a model, loaded on first use."""
    key = f"{model.path} {model.card.sha256.get(TFLITE)}"
    if (runner := _runners.get(key)) is None:
        if len(_runners) >= _MOST_KEPT:
            _runners.clear()
        runner = _runners[key] = LiteRunner(model)
    return runner
