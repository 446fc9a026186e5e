"""How kernels are compiled: by numba, on first use, and then kept on disk."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger("latticener")

_SOURCES = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("**/cpu/*.py")))
)
_INTERNAL = {"error_model": "numpy", "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    # numba names a cached kernel after the function, and would miss a change in another file.
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = njit(function, nogil=True, error_model="numpy", no_cfunc_wrapper=True)
    with suppress(RuntimeError):  # Nowhere to write, so each process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


def allocating(function: Function) -> Function:
    """Compile a part of a kernel that makes arrays."""
    return cast(Function, njit(function, **_INTERNAL))


def inner(function: Function) -> Function:
    """Compile a hot part of a kernel, with no reference counts on the arrays that it borrows.

    It cannot allocate, and may return views only in a tuple, to another `inner` function.
    """
    return cast(Function, njit(function, _nrt=False, **_INTERNAL))


def inline(function: Function) -> Function:
    """Compile an `inner` function that is too small to be worth a call."""
    return cast(Function, njit(function, _nrt=False, forceinline=True, **_INTERNAL))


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
