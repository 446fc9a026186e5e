"""Compiled kernels on disk, one to a file.

numba's own cache runs whatever bytes it finds, and does not read a folder that it cannot write.
"""

import hashlib
import logging
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core import caching, serialize
from numba.core.compiler import CompileResult

logger = logging.getLogger("latticener")

_SEAL_SIZE = hashlib.sha256().digest_size
# A kernel may take parts from any of these.
_SHARED = zlib.crc32(
    b"".join(path.read_bytes() for path in sorted(Path(__file__).parents[1].glob("**/*.py")))
)


class KernelCache(caching.NullCache):
    """A file that is missing or damaged is compiled again, and kept wherever it can be."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name, self._source = function.__qualname__, Path(function.__code__.co_filename)
        self._code = zlib.crc32(self._source.read_bytes(), _SHARED)

    def load_overload(self, signature: Any, context: Any) -> CompileResult | None:
        for folder in self._folders():
            with suppress(OSError):
                name = self._file_name(signature, context.codegen())
                content = (folder / name).read_bytes()
                if content == _sealed(name, payload := content[_SEAL_SIZE:]):
                    return CompileResult._rebuild(context, *pickle.loads(payload))
        return None

    def save_overload(self, signature: Any, compiled: CompileResult) -> None:
        if compiled.library.has_dynamic_globals:  # It holds addresses in this process.
            return
        payload = serialize.dumps(compiled._reduce())
        for folder in self._folders():
            with suppress(OSError):
                name = self._file_name(signature, compiled.codegen)
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(_sealed(name, payload))
                return
        _warn_once()

    def _folders(self) -> Iterator[Path]:
        if chosen := numba.config.CACHE_DIR:
            yield Path(chosen)
        elif not getattr(sys, "frozen", False):  # Such a program may be unpacked for each run.
            yield self._source.with_name("__pycache__")
        from platformdirs import user_cache_path

        yield Path(os.environ.get("LATTICENER_CACHE") or user_cache_path("latticener"), "kernels")

    def _file_name(self, signature: Any, codegen: Any) -> str:
        """It differs with all that decides the machine code, so a file is never out of date."""
        compiler = sys.implementation.cache_tag, numba.__version__, codegen.magic_tuple()
        facts = compiler, list(map(str, signature)), self._code
        return f"{self._name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:24]}.nbc"


def _sealed(name: str, payload: bytes) -> bytes:
    """With a checksum, which also gives away a file that another process is still writing."""
    return hashlib.sha256(name.encode() + payload).digest() + payload


@cache
def _warn_once() -> None:
    logger.warning(
        "The kernels cannot be saved, so the next process will compile them again. "
        "Set NUMBA_CACHE_DIR to a folder that can be written."
    )
