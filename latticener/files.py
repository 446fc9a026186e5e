"""Opening the files that users bring: plain or gzipped, on disk or on standard input (`-`)."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from latticener.errors import InputError

AnyPath = str | PathLike[str]

MAX_LINE_LENGTH = 2**28
# Text and vectors shrink by 3 to 30 times, so a limit on the ratio lets any real size through.
MAX_EXPANSION = 100
FREE_EXPANSION_BYTES = 2**28

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_BLOCK = 2**20


def display_name(path: AnyPath) -> str:
    """What messages call the file."""
    return "standard input" if str(path) == "-" else str(path)


@contextmanager
def open_bytes(path: AnyPath, *, progress: bool = False) -> Iterator[io.BufferedReader]:
    """Open a file for one pass, gunzipped if need be. `progress` shows a bar on a terminal."""
    name = display_name(path)
    with _open_source(path) as source, _progress_bar(path, progress) as bar:
        if source.seekable():
            _look_ahead(source, name)
        with _decompressed(_Metered(source, bar), name) as stream:
            yield stream


@contextmanager
def open_text(
    path: AnyPath,
    encoding: str | None = None,
    newline: str | None = None,
    *,
    progress: bool = False,
) -> Iterator[TextIO]:
    """Open a file as UTF-8, with or without a BOM, unless `encoding` names another."""
    codec = _codec(encoding)
    with open_bytes(path, progress=progress) as stream:
        try:
            yield io.TextIOWrapper(stream, encoding=codec, newline=newline)
        except UnicodeError as error:
            raise _undecodable(error, path, encoding) from error


def read_text(
    path: AnyPath, encoding: str | None = None, newline: str | None = None, *, limit: int = -1
) -> str:
    """Return a whole file, or its first `limit` characters."""
    with open_text(path, encoding, newline) as file:
        try:
            text = file.read(limit)
        except UnicodeError as error:
            # A limited read decodes a block at a time, so the error does not tell the line.
            raise _undecodable(error, path, encoding, 0 if limit < 0 else None) from error
    if len(text) > MAX_LINE_LENGTH:
        for number, line in enumerate(text.split("\n"), 1):
            if len(line) > MAX_LINE_LENGTH:
                raise _too_long(path, number)
    return _without_bom(text, encoding)


def read_lines(
    path: AnyPath, encoding: str | None = None, *, progress: bool = False
) -> Iterator[str]:
    """Stream a file's lines without their ends. Only LF, CRLF and CR end a line."""
    with open_text(path, encoding, progress=progress) as file:
        number = 0
        try:
            while line := file.readline(MAX_LINE_LENGTH + 1):
                number += 1
                line = line.removesuffix("\n")
                if len(line) > MAX_LINE_LENGTH:
                    raise _too_long(path, number)
                yield line if number > 1 else _without_bom(line, encoding)
        except UnicodeError as error:
            raise _undecodable(error, path, encoding, lines_read=number) from error


def _open_source(path: AnyPath) -> AbstractContextManager[BinaryIO]:
    if str(path) == "-":
        return nullcontext(sys.stdin.buffer)
    try:
        return Path(path).open("rb")
    except FileNotFoundError as error:
        remedy = "Check the path; a relative one starts from the working directory"
        raise InputError("there is no such file", remedy, path=path) from error
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and os.path.isdir(path):  # noqa: PTH112 (never raises)
            raise InputError("this is a folder", "Name a file in it", path=path) from error
        reason = getattr(error, "strerror", error)
        raise InputError(f"the file cannot be opened ({reason})", path=path) from error


def _progress_bar(path: AnyPath, wanted: bool) -> AbstractContextManager[Any]:
    typed_by_hand = str(path) == "-" and sys.stdin.isatty()
    if not wanted or typed_by_hand:
        return nullcontext()
    from tqdm import tqdm

    size = Path(path).stat().st_size if Path(path).is_file() else None
    return tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=None)


def _look_ahead(source: BinaryIO, name: str) -> None:
    """Refuse a gzip bomb now, not after a parser has worked through millions of its lines."""
    start = source.tell()
    metered = _Metered(source)
    with _decompressed(metered, name) as stream:
        if isinstance(stream.raw, _Gunzipped):
            while metered.count < FREE_EXPANSION_BYTES // MAX_EXPANSION and stream.read(_BLOCK):
                pass
    source.seek(start)


def _decompressed(source: "_Metered", name: str) -> io.BufferedReader:
    stream: io.BufferedReader = io.BufferedReader(source, _BLOCK)
    if stream.peek(len(_GZIP_MAGIC)).startswith(_GZIP_MAGIC):
        return io.BufferedReader(_Gunzipped(stream, source, name), _BLOCK)
    return stream


class _Metered(io.RawIOBase):
    """Counts the bytes read from a source, and leaves the source open."""

    def __init__(self, source: Any, bar: Any = None) -> None:
        self._source, self._bar = source, bar
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._source.readinto1(buffer)  # Takes what a pipe has, without waiting.
        self.count += size
        if self._bar is not None:
            self._bar.update(size)
        return size


class _Gunzipped(io.RawIOBase):
    """Gunzips a stream, within the limit on expansion."""

    def __init__(self, stream: io.BufferedReader, source: _Metered, name: str) -> None:
        self._file, self._source, self._name = gzip.GzipFile(fileobj=stream), source, name

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._file.readinto(buffer)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            cause = f"the gzip file is cut short or damaged ({error})"
            raise InputError(cause, "Copy or download it again", path=self._name) from error
        if self._file.tell() > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * self._source.count):
            cause = f"the file expands to over {MAX_EXPANSION} times its size, which is the limit"
            raise InputError(cause, "If you trust it, gunzip it first", path=self._name)
        return size


def _codec(encoding: str | None) -> str:
    try:
        name = codecs.lookup(encoding or "utf-8").name
        "".encode(name)  # Fails for codecs that are not text encodings, such as hex.
    except (LookupError, ValueError) as error:
        raise InputError(
            f"there is no encoding called {encoding!r}",
            "Give --encoding (`encoding` in a config) a name such as utf-8, gb18030 or utf-16",
        ) from error
    return "utf-8-sig" if name == "utf-8" else name


def _without_bom(text: str, encoding: str | None) -> str:
    """Codecs such as gb18030 and utf-16-le pass the byte-order mark on as a character."""
    return text.removeprefix("\ufeff") if encoding else text


def _too_long(path: AnyPath, line: int) -> InputError:
    cause = f"the line is longer than the limit of {MAX_LINE_LENGTH:,} characters"
    return InputError(cause, "Split it into several", path=display_name(path), line=line)


def _undecodable(
    error: UnicodeError, path: AnyPath, encoding: str | None, lines_read: int | None = None
) -> InputError:
    name, line = display_name(path), None
    if isinstance(error, UnicodeDecodeError):
        if error.object.startswith(_ZIP_MAGIC):
            remedy = "Unpack it, or save the sheet as CSV UTF-8"
            return InputError("this is a zip archive or a workbook, not text", remedy, path=name)
        if lines_read is not None:
            line = lines_read + error.object.count(b"\n", 0, error.start) + 1
    return InputError(
        f"the file is not {encoding or 'UTF-8'} text",
        "Name its encoding: --encoding gb18030 for GBK, as Chinese Windows saves it, or "
        "--encoding utf-16 for Excel's Unicode text (in a config, the key is `encoding`)",
        path=name,
        line=line,
    )
