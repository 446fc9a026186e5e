"""Run kernels side by side, on as many threads as `torch.get_num_threads()` allows."""

import ctypes
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import torch

Job = TypeVar("Job")
Result = TypeVar("Result")

# torch's OpenMP workers spin for a while after each operation. Threads of our own would have to
# fight them for the cores, so we borrow them instead, wherever torch's runtime lets us.
_openmp_parallel = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None)
_Worker = ctypes.CFUNCTYPE(None, ctypes.py_object)
_work = _Worker(lambda drain: drain())


def in_parallel(function: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
    """`[function(job) for job in jobs]`, where `function` spends its time without the GIL."""
    threads = torch.get_num_threads()
    if min(threads, len(jobs)) <= 1:
        return [function(job) for job in jobs]
    if _openmp_parallel is None:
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

    _openmp_parallel(_work, ctypes.py_object(drain), threads, 0)
    if errors:
        raise errors[0]
    return [results[index] for index in range(len(jobs))]
