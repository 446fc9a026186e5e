"""How kernels are compiled: by numba, on first use, and then kept on disk.

Compiled code allocates nothing and counts no references. Its caller makes the arrays that it fills.
That keeps it quick to compile, and lets it load without numba's runtime.
"""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import caching, event

Function = TypeVar("Function", bound=Callable[..., Any])

logger = logging.getLogger("latticener")

_SOURCES = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("**/cpu/*.py")))
)
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
PART_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True}


class _Cache(caching.FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        """numba's own would first import its whole compiler, and SciPy: 0.3 s and 60 MB."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It runs without the GIL."""
    # numba names a cached kernel after the function, and would miss a change in another file.
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = njit(function, nogil=True, **_OPTIONS)
    with suppress(RuntimeError):  # Nowhere to write, so each process compiles for itself.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """Compile a part of a kernel. It may return views only in a tuple."""
    return cast(Function, njit(function, **PART_OPTIONS))


def inline(function: Function) -> Function:
    """Compile an `inner` function that is too small to be worth a call."""
    return cast(Function, njit(function, forceinline=True, **PART_OPTIONS))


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
