"""Gathering concurrent requests into batches, which one thread works through in order.

Nothing waits for company: a request starts at once if the thread is free, and those that arrive
in the meantime make the next batch.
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
        max_waiting: the most items that may wait, besides the batch at work.
    """

    def __init__(
        self,
        work: Callable[[Sequence[Item]], Sequence[Result]],
        *,
        batch_size: int,
        max_waiting: int,
    ) -> None:
        self._work, self._batch_size, self._max_waiting = work, batch_size, max_waiting
        self._waiting: deque[_Job[Item, Result]] = deque()
        # Always the same thread, since torch keeps a pool of workers for each that calls it.
        self._thread = ThreadPoolExecutor(1)
        self._draining: asyncio.Task[None] | None = None

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    async def submit(
        self, item: Item, size: int, has_left: Callable[[], Awaitable[bool]]
    ) -> Result:
        """Wait for the item's result. No work is spent on it if its client `has_left` by then."""
        if self.waiting >= self._max_waiting:
            raise QueueFullError
        result: asyncio.Future[Result] = asyncio.get_running_loop().create_future()
        self._waiting.append(_Job(item, size, has_left, result))
        if self._draining is None or self._draining.done():
            self._draining = asyncio.create_task(self._drain())
        # If the caller is cancelled, the future must still take its result.
        return await asyncio.shield(result)

    async def _drain(self) -> None:
        while self._waiting:
            if batch := await self._next_batch():
                await self._answer(batch)

    async def _next_batch(self) -> list[_Job[Item, Result]]:
        batch: list[_Job[Item, Result]] = []
        room = self._batch_size
        while self._waiting and (not batch or self._waiting[0].size <= room):
            job = self._waiting.popleft()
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
