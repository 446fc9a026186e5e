"""Run kernels side by side: on torch's threads if the process has imported it, or on our own."""

import ctypes
import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_MOST_THREADS = 8  # More would only queue for the GIL.
_SOFT_PAUSE = 1  # omp_pause_soft: the workers end, and new ones start when they are needed.
_Worker = ctypes.CFUNCTYPE(None, ctypes.py_object)
_work = _Worker(lambda drain: drain())
_library = cache(ctypes.CDLL)


class _Thread(threading.local):
    """Each caller has its own workers, so that a short job never queues behind a long one."""

    def __init__(self) -> None:
        self.has_job, self.pool = False, cache(ThreadPoolExecutor)


_this_thread = _Thread()


def thread_count() -> int:
    """torch's, or else OMP_NUM_THREADS, or the cores. A job has one: the rest are taken."""
    if _this_thread.has_job:
        return 1
    if torch := sys.modules.get("torch"):
        return torch.get_num_threads()
    if (asked := os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()).isdecimal():
        return max(1, int(asked))
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _MOST_THREADS)


@contextmanager
def one_thread() -> Iterator[None]:
    """Keep the kernels that this thread calls on this thread."""
    before, _this_thread.has_job = _this_thread.has_job, True
    try:
        yield
    finally:
        _this_thread.has_job = before


def _openmp(function: str) -> Any:
    """A function of the OpenMP runtime that torch has loaded, or None."""
    extension = getattr(sys.modules.get("torch._C"), "__file__", None)
    return extension and getattr(_library(extension), function, None)


def in_parallel(function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`[function(job) for job in jobs]`, where `function` spends its time without the GIL."""
    threads = thread_count()
    if min(threads, len(jobs)) <= 1:
        return [function(job) for job in jobs]
    function = one_thread()(function)
    # torch's OpenMP workers spin for a while after each operation. Threads of our own would have
    # to fight them for the cores, so we borrow them instead, wherever torch's runtime lets us.
    if not (openmp_parallel := _openmp("GOMP_parallel")):
        try:
            coming = _this_thread.pool(threads).map(function, jobs)
        except RuntimeError:  # Once the main thread has ended, a pool takes no more jobs.
            coming = map(function, jobs)
        return list(coming)

    waiting = deque(enumerate(jobs))
    results: dict[int, Any] = {}
    errors: list[BaseException] = []

    def drain() -> None:
        try:
            while True:
                try:
                    index, job = waiting.popleft()
                except IndexError:
                    return
                results[index] = function(job)
        except BaseException as error:  # Nothing can be raised through C, not even Ctrl-C.
            errors.append(error)

    openmp_parallel(_work, ctypes.py_object(drain), threads, 0)
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(jobs))]


def _dismiss_workers() -> None:
    """A forked child has none of its parent's OpenMP workers, but would wait for them for ever."""
    if pause := _openmp("omp_pause_resource_all"):
        pause(_SOFT_PAUSE)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_dismiss_workers, after_in_child=lambda: _this_thread.pool.cache_clear()
    )
