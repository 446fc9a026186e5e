"""Gathering concurrent requests into batches, which a thread works through in order.

Nothing waits for company: a request starts at once if the thread is free, and those that arrive
in the meantime make the next batch. Large requests have a thread of their own, so that the
others pass them.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class QueueFullError(Exception):
    """As many requests are waiting as may."""


class AbandonedError(Exception):
    """The client left before its turn came."""


@dataclass(frozen=True)
class _Job(Generic[Item, Result]):
    item: Item
    size: int
    has_left: Callable[[], Awaitable[bool]]
    result: asyncio.Future[Result]


class Batcher(Generic[Item, Result]):
    """Use it from one event loop.

    Args:
        work: gives a result for each item of a batch. It runs off the event loop.
        batch_size: the most that the sizes in a batch add up to. A larger item goes alone.
        max_waiting: the most items that may wait, besides those at work.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Sequence[Result]],
        *,
        batch_size: int,
        max_waiting: int,
    ) -> None:
        self._batch_size, self._max_waiting = batch_size, max_waiting
        self._small, self._large = _Lane(work, batch_size), _Lane(work, batch_size)

    @property
    def waiting(self) -> int:
        return len(self._small.waiting) + len(self._large.waiting)

    async def submit(
        self, item: Item, size: int, has_left: Callable[[], Awaitable[bool]]
    ) -> Result:
        """Wait for the item's result. No work is spent on it if its client `has_left` by then."""
        if self.waiting >= self._max_waiting:
            raise QueueFullError
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        lane = self._large if size > self._batch_size else self._small
        lane.add(_Job(item, size, has_left, result))
        # If the caller is cancelled, the future must still take its result.
        return await asyncio.shield(result)


class _Lane(Generic[Item, Result]):
    def __init__(self, work: Callable[[Sequence[Item]], Sequence[Result]], batch_size: int) -> None:
        self._work, self._batch_size = work, batch_size
        self.waiting: deque[_Job[Item, Result]] = deque()
        # Always the same thread, since each that calls the kernels keeps a pool of workers.
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    def add(self, job: _Job[Item, Result]) -> None:
        self.waiting.append(job)
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())

    async def _drain(self) -> None:
        while self.waiting:
            if batch := await self._next_batch():
                await self._answer(batch)

    async def _next_batch(self) -> list[_Job[Item, Result]]:
        batch: list[_Job[Item, Result]] = []
        room = self._batch_size
        while self.waiting and (not batch or self.waiting[0].size <= room):
            job = self.waiting.popleft()
            if await job.has_left():
                job.result.set_exception(AbandonedError())
            else:
                batch.append(job)
                room -= job.size
        return batch

    async def _answer(self, batch: list[_Job[Item, Result]]) -> None:
        items = [job.item for job in batch]
        try:
            results = await asyncio.wrap_future(self._thread.submit(self._work, items))
        except Exception as error:
            if len(batch) == 1:
                batch[0].result.set_exception(error)
                return
            for job in batch:  # One at a time, so that only the one at fault fails.
                await self._answer([job])
        else:
            for job, result in zip(batch, results, strict=True):
                job.result.set_result(result)
