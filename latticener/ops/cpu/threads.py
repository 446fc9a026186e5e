"""Run kernels side by side: on torch's threads if the process has imported it, or on our own."""

import ctypes
import os
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")

_SOFT_PAUSE = 1  # omp_pause_soft: the workers end, and new ones start when they are needed.
_Worker = ctypes.CFUNCTYPE(None, ctypes.py_object)
_work = _Worker(lambda drain: drain())
_library = cache(ctypes.CDLL)


def thread_count() -> int:
    torch = sys.modules.get("torch")
    return torch.get_num_threads() if torch else os.cpu_count() or 1


def _openmp(function: str) -> Any:
    """A function of the OpenMP runtime that torch has loaded, or None."""
    extension = getattr(sys.modules.get("torch._C"), "__file__", None)
    return extension and getattr(_library(extension), function, None)


def in_parallel(function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`[function(job) for job in jobs]`, where `function` spends its time without the GIL."""
    threads = thread_count()
    if min(threads, len(jobs)) <= 1:
        return [function(job) for job in jobs]
    # torch's OpenMP workers spin for a while after each operation. Threads of our own would have
    # to fight them for the cores, so we borrow them instead, wherever torch's runtime lets us.
    if not (openmp_parallel := _openmp("GOMP_parallel")):
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(function, jobs))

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
    os.register_at_fork(before=_dismiss_workers)
