"""Streams vector files: word2vec text or binary, GloVe and fastText."""

import io
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from latticener.errors import EncodingError, InputError
from latticener.files import AnyPath, display_name, open_bytes
from latticener.files.binary import refuse_binary
from latticener.files.flaws import Flaws

logger = logging.getLogger("latticener")

BLOCK_ROWS = 2048
MAX_DIMENSIONS = 2**14
MAX_ROW_LENGTH = 2**20

_HEADER = re.compile(r"\s*([0-9]{1,12})\s+([0-9]{1,12})\s*")
_NUMBER = re.compile(r"[-+]?(?:(?:[0-9]++\.?[0-9]*+|\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf)", re.I)
_NOT_TEXT = re.compile("[\x00-\x08\x0e-\x1f\ufffd]")
_UNDECODED = re.compile("[\udc80-\udcff]")
_UNDECODABLE, _SHORT_WORD = "its words do not decode", 10


class Block(NamedTuple):
    """Some rows of a table. `vectors(rows)` is `[rows, dimensions]`, parsed only when asked for."""

    words: list[str]
    vectors: Callable[[Sequence[int]], np.ndarray]


class _Row(NamedTuple):
    line: int | None
    word: str  # Bytes that do not decode stand as lone surrogates.
    values: str | bytes


def is_vector_file(path: AnyPath, encoding: str | None) -> bool:
    """Whether a file holds vectors rather than a word list."""
    if not os.path.isfile(path):  # noqa: PTH113 (looking into a pipe would use it up)
        return False
    with open_bytes(path) as stream:
        head = stream.peek()[:MAX_ROW_LENGTH]
    if _is_binary(head):
        return True
    text = head.decode(encoding or "utf-8", "replace").removeprefix("\ufeff")
    lines = list(islice(filter(str.strip, re.split("[\r\n]", text, maxsplit=20)), 3))
    if lines[1:] and (header := _HEADER.fullmatch(lines[0])):
        return len(_trailing_numbers(lines[1])) >= int(header[2]) > 1
    # A word in a list may have a few numbers too, but one of them is then a count.
    rows = [_trailing_numbers(line) for line in lines[:2]]
    return bool(rows) and all(
        len(row) > 4 or (len(row) > 1 and not any(map(str.isdigit, row))) for row in rows
    )


def read_vector_file(
    path: AnyPath, encoding: str | None, limit: int | None, flaws: Flaws
) -> Iterator[Block]:
    """Stream the first `limit` rows of a file."""
    with open_bytes(path, progress=True) as stream:
        head = stream.peek()[:MAX_ROW_LENGTH]
        refuse_binary(head, display_name(path))
        read_rows = _binary_rows if _is_binary(head) else _text_rows
        rows = _with_sound_words(islice(read_rows(stream, path, encoding), limit), path, flaws)
        try:
            while block := list(islice(rows, BLOCK_ROWS)):
                yield Block([row.word for row in block], partial(_parse, block, path))
        except UnicodeError as error:
            raise EncodingError(_UNDECODABLE, path=path) from error


def _is_binary(head: bytes) -> bool:
    header, _, rest = head.partition(b"\n")
    if not _HEADER.fullmatch(header.decode("latin-1")):
        return False
    first_row = rest.lstrip(b"\r\n").partition(b"\n")[0].rstrip(b"\r")
    if len(_trailing_numbers(first_row.decode("latin-1"))) > 1:
        return False
    # The last character is left out, since it may be cut.
    return bool(_NOT_TEXT.search(rest.decode("utf-8", "replace")[:-1]))


def _binary_rows(stream: io.BufferedReader, path: AnyPath, encoding: str | None) -> Iterator[_Row]:
    count, dimensions = map(int, stream.readline().decode("latin-1").split())
    _check_dimensions(dimensions, path, line=1)
    buffer, start = b"", 0
    for row in range(count):
        if len(buffer) - start < MAX_ROW_LENGTH:
            buffer, start = buffer[start:] + stream.read(4 * MAX_ROW_LENGTH), 0
        space = buffer.find(b" ", start)
        end = space + 1 + 4 * dimensions
        if space < 0 or end > len(buffer):
            raise InputError(
                f"the header promises {count:,} vectors, but the file breaks off after {row:,}",
                "Copy or download it again",
                path=path,
            )
        word = buffer[start:space].lstrip(b"\n").decode(encoding or "utf-8", "surrogateescape")
        yield _Row(None, word, buffer[space + 1 : end])
        start = end
    if buffer[start:].strip():
        raise InputError(
            f"the file goes on past the {count:,} vectors of {dimensions} that its header promises",
            "Export it again, as gensim's save_word2vec_format does",
            path=path,
        )


def _text_rows(stream: io.BufferedReader, path: AnyPath, encoding: str | None) -> Iterator[_Row]:
    lines = _numbered_lines(stream, path, encoding)
    first = next(lines, None)
    if first is None:
        return
    header = _HEADER.fullmatch(first[1])
    ahead = [*([] if header else [first]), *islice(lines, 20)]
    width = _usual_width(ahead)
    promised, dimensions = map(int, header.groups()) if header else (0, width)
    _check_dimensions(dimensions, path, first[0])
    if ahead and width != dimensions:
        cause = f"the header promises {dimensions} dimensions, but the rows have {width}"
        raise InputError(cause, "Mend the header, or delete it", path=path, line=first[0])

    count = 0
    for number, line in chain(ahead, lines):
        word, _, values = line.partition(" ")
        if line.count(" ") != dimensions or "  " in line:
            word, values = _split_irregular(line, dimensions, path, number)
        count += 1
        yield _Row(number, word, values)
    if count < promised:
        logger.warning(
            f"{path}: the header promises {promised:,} vectors, but the file holds {count:,}. "
            "Unless you cut it short yourself, download it again."
        )


def _numbered_lines(
    stream: io.BufferedReader, path: AnyPath, encoding: str | None
) -> Iterator[tuple[int, str]]:
    # word2vec cuts long words in the middle of a character, so a sound file may not all decode.
    text = io.TextIOWrapper(stream, encoding or "utf-8", errors="surrogateescape")
    for number, line in enumerate(iter(partial(text.readline, MAX_ROW_LENGTH), ""), start=1):
        if number == 1:
            line = line.removeprefix("\ufeff")
            if "\0" in line:
                raise EncodingError(_UNDECODABLE, path=path)
        if len(line) == MAX_ROW_LENGTH:
            raise InputError(
                f"the line reaches the limit of {MAX_ROW_LENGTH:,} characters",
                "Give one word and its vector on each line",
                path=path,
                line=number,
            )
        # Only ASCII spaces and tabs separate: U+3000 is a word in many Chinese tables.
        if line := line.replace("\t", " ").rstrip(" \n"):
            yield number, line


def _trailing_numbers(line: str) -> list[str]:
    """The numbers that end a line, apart from its first field, which is a word whatever it is."""
    fields = re.split("[ \t]+", line.rstrip(" \t"))[1:]
    words = [index for index, field in enumerate(fields) if not _NUMBER.fullmatch(field)]
    return fields[words[-1] + 1 :] if words else fields


def _usual_width(lines: Iterable[tuple[int, str]]) -> int:
    widths = [len(_trailing_numbers(line)) for _, line in lines]
    return max(widths, key=widths.count, default=0)


def _split_irregular(line: str, dimensions: int, path: AnyPath, number: int) -> tuple[str, str]:
    """Split a row whose word holds spaces, as in `Model 3`, or whose numbers are padded."""
    fields = re.split(" +", line)
    word, values = fields[:-dimensions], fields[-dimensions:]
    if not word or (word[1:] and _NUMBER.fullmatch(word[-1]) and not word[-1].isdigit()):
        raise InputError(
            f"the row has {len(_trailing_numbers(line))} numbers, where {dimensions} are expected",
            "Mend or delete the row. If it is the last, the download may have been cut short",
            path=path,
            line=number,
        )
    return " ".join(word), " ".join(values)


def _check_dimensions(dimensions: int, path: AnyPath, line: int) -> None:
    if not 2 <= dimensions <= MAX_DIMENSIONS:
        raise InputError(
            f"this is not a vector file, whose rows are a word and 2 to {MAX_DIMENSIONS:,} "
            "numbers, split by spaces",
            "Name a word2vec, GloVe or fastText .vec file. A word list goes in lexicon.sources",
            path=path,
            line=line,
        )


def _with_sound_words(rows: Iterable[_Row], path: AnyPath, flaws: Flaws) -> Iterator[_Row]:
    """word2vec cuts long words in mid-character. A short one shows the encoding to be wrong."""
    proven = False
    for row in rows:
        if not row.word:
            flaws.add("skipped for having no word", row.line)
        elif not _UNDECODED.search(row.word):
            proven = proven or not row.word.isascii()
            yield row
        elif proven or len(row.word) > _SHORT_WORD:
            flaws.add("skipped for a word that does not decode", row.line)
        else:
            raise EncodingError(_UNDECODABLE, path=path, line=row.line)


def _parse(block: list[_Row], path: AnyPath, wanted: Sequence[int]) -> np.ndarray:
    rows = [block[index] for index in wanted]
    if (table := _finite_table(rows)) is not None:
        return table
    row = next(row for row in rows if _finite_table([row]) is None)
    raise InputError(
        f"the vector of {row.word[:20]!r} holds something that is not a finite number",
        "Mend or delete the row",
        path=path,
        line=row.line,
    )


def _finite_table(rows: list[_Row]) -> np.ndarray | None:
    with suppress(ValueError):
        if packed := [row.values for row in rows if isinstance(row.values, bytes)]:
            table = np.frombuffer(b"".join(packed), dtype="<f4").reshape(len(rows), -1)
        else:
            lines = [str(row.values) for row in rows]
            table = np.loadtxt(lines, np.float32, comments=None, delimiter=" ", ndmin=2)
        if np.isfinite(table).all():
            return table
    return None
