"""Running a function over a stream on several cores, in order and in bounded memory."""

from __future__ import annotations

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import BrokenExecutor, Future
from itertools import chain, islice
from typing import TypeVar

from gcnfold_tf.errors import GcnfoldError, InputError

Item = TypeVar("Item", bound=Sized)
Result = TypeVar("Result")

SECONDS_ALONE = 0.3
"""Workers take a while to start, so they are called only once this much work has been done."""
_BASES_A_TASK = 3000
_TASKS_A_WORKER = 4
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def usable_cores() -> int:
    """The cores that this process may use, within its affinity and its container's quota."""
    from loky import cpu_count

    return int(cpu_count())


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int | None
) -> Iterator[Result]:
    """`map`, on `jobs` cores or on all. If `items` raises, the earlier results come out first."""
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs must be at least 1, not {jobs}")
    return _ordered_map(function, iter(items), jobs)


def _ordered_map(
    function: Callable[[Item], Result], items: Iterator[Item], jobs: int | None
) -> Iterator[Result]:
    # The first call loads or compiles what the workers will find cached, and is not timed.
    yield from map(function, islice(items, 1))
    spent = 0.0
    for item in items:
        if spent >= SECONDS_ALONE:
            rest, cores = chain([item], items), jobs or usable_cores()
            yield from _in_pool(function, rest, cores) if cores > 1 else map(function, rest)
            return
        started = time.perf_counter()
        result = function(item)
        spent += time.perf_counter() - started
        yield result


def _in_pool(
    function: Callable[[Item], Result], items: Iterator[Item], jobs: int
) -> Iterator[Result]:
    # Unlike multiprocessing, loky neither forks nor imports the user's script again.
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(
        jobs, initializer=_start_worker, initargs=[os.getpid()], env=_ONE_THREAD
    )
    pending: deque[Future[list[Result]]] = deque()
    failure = None
    try:
        while failure is None:
            task, failure = _next_task(items)
            if not task:
                break
            pending.append(pool.submit(_apply, function, task))
            while pending and (pending[0].done() or len(pending) >= _TASKS_A_WORKER * jobs):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    except BrokenExecutor as error:
        raise GcnfoldError("a worker was killed; if memory ran out, try fewer jobs") from error
    finally:
        pool.shutdown(kill_workers=True)
    if failure is not None:
        raise failure


def _next_task(items: Iterator[Item]) -> tuple[list[Item], Exception | None]:
    """The next few items, and the error that ended them early, if one did."""
    task, bases = [], 0
    try:
        for item in items:
            task.append(item)
            bases += len(item) + 20
            if bases >= _BASES_A_TASK:
                break
    except Exception as error:
        return task, error
    return task, None


def _apply(function: Callable[[Item], Result], task: list[Item]) -> list[Result]:
    return [function(item) for item in task]


def _start_worker(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it is gone."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
