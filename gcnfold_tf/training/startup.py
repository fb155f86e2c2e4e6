"""Starting TensorFlow without its log lines, on a chosen number of cores."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path


def start_tensorflow(jobs: int) -> None:
    """Import TensorFlow. The thread count holds only if it has not yet run in this process."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with muted():
        import tensorflow as tf

        tf.get_logger().setLevel("ERROR")
        with contextlib.suppress(RuntimeError):
            tf.config.threading.set_intra_op_parallelism_threads(jobs)
            tf.config.threading.set_inter_op_parallelism_threads(jobs)
        tf.constant(0)


@contextlib.contextmanager
def muted() -> Iterator[None]:
    """Discard standard error, where TensorFlow's C++ code logs before it reads any setting."""
    sys.stderr.flush()
    original = os.dup(2)
    with Path(os.devnull).open("w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        sys.stderr.flush()
        os.dup2(original, 2)
        os.close(original)
