"""Threads and processes that keep order, bound memory, and end with their parent."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

from lexsieve.core.errors import LexsieveError, WorkerError

Workers = int | str | None  # a number of cores, or the address of a Dask scheduler
Item = TypeVar("Item")
Result = TypeVar("Result")


@cache
def cores() -> int:
    from loky import cpu_count

    return min(int(cpu_count()), 8)


def worker_count(requested: Workers) -> int:
    """On this machine."""
    if isinstance(requested, str):
        return cores()
    if requested is not None and requested < 1:
        raise LexsieveError(f"--workers must be 1 or more, not {requested}.")
    return requested or cores()


def follow_parent(parent: int) -> None:
    """In a child process: leave Ctrl-C to the parent, and exit when it is gone."""
    import psutil

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.25)
        finally:
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def threads(count: int) -> Iterator[Executor]:
    """For work that numpy or another process does. BLAS keeps to the thread that calls it."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        pool = ThreadPoolExecutor(count)
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def processes(count: int) -> Iterator[Executor]:
    """For work that holds the GIL. Unlike multiprocessing's, these never rerun the user's script."""
    from loky import ProcessPoolExecutor

    one_thread = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
    pool = ProcessPoolExecutor(
        count, initializer=follow_parent, initargs=(os.getpid(),), env=one_thread
    )
    try:
        yield pool
    except BrokenExecutor:
        raise WorkerError(
            "a worker process died, perhaps for lack of memory. Run the command again to resume, "
            "with fewer --workers if workers keep dying."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Like `pool.map`, but with no more than `ahead` items taken and unfinished."""
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) >= ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()
