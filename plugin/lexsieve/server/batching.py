"""Does the work of requests that arrive together in one batch."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

Work = Callable[[list[Any]], Sequence[Any]]  # gives one result for each item
MOST_ITEMS = 256  # at which a batch takes no further request


class _Job(NamedTuple):
    kind: Hashable
    work: Work
    items: Sequence[Any]
    result: asyncio.Future[Sequence[Any]]


class Batcher:
    """Runs one batch at a time on a thread. No request waits for others to arrive."""

    def __init__(self) -> None:
        self._waiting: list[_Job] = []
        self._thread = ThreadPoolExecutor(1)
        self._working: asyncio.Task[None] | None = None

    async def run(self, kind: Hashable, work: Work, items: Sequence[Any]) -> Sequence[Any]:
        """Give the results of these items. Requests of the same `kind` must bring the same `work`."""
        if not items:
            return []
        job = _Job(kind, work, items, asyncio.get_running_loop().create_future())
        self._waiting.append(job)
        if not self._working or self._working.done():
            self._working = asyncio.create_task(self._work_off())
        return await asyncio.shield(job.result)

    async def _work_off(self) -> None:
        while self._waiting:
            await self._run(self._next_batch())

    def _next_batch(self) -> list[_Job]:
        """Take the oldest job, and the others of its kind."""
        batch, rest, size, kind = [], [], 0, self._waiting[0].kind
        for job in self._waiting:
            if job.kind == kind and size < MOST_ITEMS:
                batch.append(job)
                size += len(job.items)
            else:
                rest.append(job)
        self._waiting = rest
        return batch

    async def _run(self, batch: list[_Job]) -> None:
        items = [item for job in batch for item in job.items]
        try:
            results = await asyncio.get_running_loop().run_in_executor(
                self._thread, batch[0].work, items
            )
        except Exception as error:
            if len(batch) == 1:
                batch[0].result.set_exception(error)
                return
            for job in batch:  # so that one request's fault fails no other
                await self._run([job])
            return
        start = 0
        for job in batch:
            job.result.set_result(results[start : start + len(job.items)])
            start += len(job.items)
