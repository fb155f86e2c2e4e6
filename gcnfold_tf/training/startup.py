"""Starting TensorFlow without its log lines, on a chosen number of cores."""

from __future__ import annotations

import contextlib
import os

from gcnfold_tf.quiet import muted


def start_tensorflow(jobs: int, branches: int = 1) -> None:
    """Import TensorFlow. The thread count holds only if it has not yet run in this process.

    The cores go first to the `branches` of a graph that can run side by side.
    """
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with muted():
        import tensorflow as tf

        tf.get_logger().setLevel("ERROR")
        with contextlib.suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(max(1, jobs // branches))
            tf.config.threading.set_inter_op_parallelism_threads(jobs)
        # It reorders sums by the names of layers, and a resumed run would then round differently.
        tf.config.optimizer.set_experimental_options({"arithmetic_optimization": False})
        tf.constant(0)
