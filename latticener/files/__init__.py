"""Opening the files that users bring: plain or gzipped, on disk or on standard input (`-`)."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from latticener.errors import EncodingError, InputError
from latticener.files.binary import refuse_binary

AnyPath = str | PathLike[str]

MAX_LINE_LENGTH = 2**28
# Text and vectors shrink by 3 to 30 times, so a limit on the ratio lets any real size through.
MAX_EXPANSION, FREE_EXPANSION_BYTES = 100, 2**28

_BLOCK = 2**20


def display_name(path: AnyPath) -> str:
    """What messages call the file."""
    return "standard input" if str(path) == "-" else str(path)


def suffix_of(path: AnyPath) -> str:
    """`.csv` for `Names.CSV.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


@contextmanager
def open_bytes(path: AnyPath, *, progress: bool = False) -> Iterator[io.BufferedReader]:
    """Open a file for one pass, gunzipped if need be. `progress` shows a bar on a terminal."""
    from tqdm import tqdm

    size = Path(path).stat().st_size if os.path.isfile(path) else None  # noqa: PTH113 (never raises)
    hidden = None if progress and size else True
    bar = tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=hidden)
    with bar, _open_source(path) as source:
        # `readinto1` takes what a pipe has, without waiting for more.
        stream: io.BufferedReader = io.BufferedReader(
            _Watched(source.readinto1, bar.update), _BLOCK
        )
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = _gunzipped(stream, size, path)
        try:
            yield stream
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            cause = f"the gzip file is cut short or damaged ({error})"
            raise InputError(cause, "Copy or download it again", path=display_name(path)) from error


def read_text(path: AnyPath, encoding: str | None = None, newline: str | None = None) -> str:
    """A whole file, as UTF-8 with or without a BOM, unless `encoding` names another."""
    with open_bytes(path) as stream:  # A gzip bomb is so refused before any line is looked at.
        content: io.BufferedReader = io.BufferedReader(io.BytesIO(stream.read()), _BLOCK)
    return "".join(decoded(content, path, encoding, newline))


def read_lines(path: AnyPath, encoding: str | None = None) -> Iterator[str]:
    """Stream a file's lines without their ends. Only LF, CRLF and CR end a line."""
    with open_bytes(path) as stream:
        yield from (line.removesuffix("\n") for line in decoded(stream, path, encoding))


def decoded(
    stream: io.BufferedReader, path: AnyPath, encoding: str | None, newline: str | None = None
) -> Iterator[str]:
    """The lines of an open file, with their ends."""
    name, number = display_name(path), 0
    refuse_binary(stream.peek(), name)
    file = io.TextIOWrapper(stream, _codec(encoding), newline=newline)
    try:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH + 1), ""), 1):
            if len(line) > MAX_LINE_LENGTH and line[-1] != "\n":
                cause = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
                raise InputError(cause, "Split it into several", path=name, line=number)
            # Codecs such as gb18030 and utf-16-le pass the byte-order mark on as a character.
            yield line.removeprefix("\ufeff") if number == 1 and encoding else line
    except UnicodeError as error:
        # Bytes are decoded a block ahead of the lines that were read.
        ahead = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
        at = number + ahead.count(b"\n") + 1
        raise EncodingError(f"it is not {encoding or 'UTF-8'} text", path=name, line=at) from error


class _Watched(io.RawIOBase):
    """Reports the size of each read from a source, and leaves the source open."""

    def __init__(self, read_into: Callable[[Any], int], report: Callable[[int], object]) -> None:
        self._read_into, self._report = read_into, report

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._read_into(buffer)
        self._report(size)
        return size


def _gunzipped(stream: io.BufferedReader, size: int | None, path: AnyPath) -> io.BufferedReader:
    """A pipe has no `size`, and no limit, since it may bring any amount unpacked too."""
    file = gzip.open(stream)  # noqa: SIM115 (it holds nothing but `stream`)

    def check(_: int) -> None:
        if size and file.tell() > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * size):
            cause = f"the file expands to over {MAX_EXPANSION} times its size, which is the limit"
            raise InputError(cause, "If you trust it, gunzip it first", path=path)

    return io.BufferedReader(_Watched(file.readinto, check), _BLOCK)


def _open_source(path: AnyPath) -> AbstractContextManager[Any]:
    if str(path) == "-":
        return nullcontext(sys.stdin.buffer)
    try:
        return Path(path).open("rb")
    except FileNotFoundError as error:
        remedy = "Check the path; a relative one starts from the working directory"
        raise InputError("there is no such file", remedy, path=path) from error
    except (OSError, ValueError) as error:
        if os.path.isdir(path):  # noqa: PTH112 (never raises)
            raise InputError("this is a folder", "Name a file in it", path=path) from error
        reason = getattr(error, "strerror", error)
        raise InputError(f"the file cannot be opened ({reason})", path=path) from error


def _codec(encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or "utf-8").name
        "".encode(name)  # Fails for codecs that are not text encodings, such as hex.
    except (LookupError, ValueError) as error:
        raise EncodingError(f"there is no encoding called {encoding!r}") from error
    return "utf-8-sig" if name == "utf-8" else name
