"""How kernels are compiled: by numba, on first use, and then kept on disk.

Compiled code counts no references. Its caller makes the arrays that it fills, and any others come
from `memory.py`. That keeps it quick to compile, and lets it load without numba's runtime.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import register_jitable

from latticener.ops.cpu.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger("latticener")

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
PART_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    compiled = njit(function, nogil=True, **_OPTIONS)
    with suppress(OSError):  # With no source to know it by, it is compiled in each process.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a part of a kernel. It may return views only in a tuple."""
    return cast(Function, njit(function, **PART_OPTIONS))


def inline(function: Function) -> Function:
    """Compile an `inner` function that is too small to be worth a call."""
    return cast(Function, njit(function, forceinline=True, **PART_OPTIONS))


def either(function: Function) -> Function:
    """Leave a function as it is for Python, and compile it as `inner` for a kernel."""
    return cast(Function, register_jitable(**PART_OPTIONS)(function))


class _Announcer(event.Listener):
    """Explains the pause, once. numba sends no event when it loads a kernel from its cache."""

    announced = False

    def on_start(self, started: event.Event) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("latticener.")
        if ours and not self.announced:
            self.announced = True
            level = logging.INFO if logger.isEnabledFor(logging.INFO) else logging.WARNING
            logger.log(
                level, "Compiling latticener's kernels for this processor. This is done once."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
