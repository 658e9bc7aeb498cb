"""A Dask cluster as an executor, so that the same code serves one machine and many."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager

from lexsieve.core.errors import LexsieveError, WorkerError

WAIT_SECONDS = 15


@contextmanager
def cluster(address: str) -> Iterator[tuple[Executor, int]]:
    """Also yields its number of threads. Dask reruns the work of a worker that dies."""
    try:
        import distributed
    except ImportError:
        raise LexsieveError("--scheduler needs Dask: pip install distributed") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise LexsieveError(
            f"no Dask scheduler at {address}. Start one with `dask scheduler`."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except TimeoutError:
            raise WorkerError(
                f"the cluster has no workers. Start workers with `dask worker {address}`."
            ) from None
        except (distributed.KilledWorker, CancelledError, distributed.comm.core.CommClosedError):
            raise WorkerError(
                "the cluster lost its scheduler or too many workers. Run the command again to resume."
            ) from None
