"""Raw text: plain lines, a table's column, or the texts of JSON records or an annotated file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from latticener.config.data import ReadOptions, option
from latticener.corpus import keys
from latticener.corpus.columns import read_columns
from latticener.corpus.json_values import json_values, looks_like_json, whole_characters
from latticener.corpus.peoples_daily import looks_like_peoples_daily, read_peoples_daily
from latticener.corpus.reading import checked_text, log_flaws
from latticener.corpus.source import Source
from latticener.errors import InputError
from latticener.files import display_name, read_text

MAX_CHARACTERS = 10**8

_TABLES = ".csv", ".tsv"
_SUFFIXES = ".txt", ".json", ".jsonl", *_TABLES
_TOP_LINES, _JSON_DEPTH = 100, 6
# A row with a tag in it, or with one character and a tag's number.
_TAGGED_ROW = re.compile(r".*[\s,;](?:O|[BIMELSU][-_]\S+)(?:\s[!-~\s]*)?|\S\d*[\s,;]+\d+\s*")


def read_raw(paths: Iterable[Path], options: ReadOptions) -> list[str]:
    """Every text in these files and folders, in order. Any labels are left behind."""
    texts, room = [], MAX_CHARACTERS
    for path in _files(paths):
        source = Source(display_name(path), options)
        content = read_text(path, options.encoding, limit=room + 1)
        room -= len(content)
        if room < 0:
            cause = f"the raw text is over the limit of {MAX_CHARACTERS:,} characters"
            raise source.error(None, cause, "Use a sample of it")
        own = _texts(checked_text(content, source), _suffix(path), source)
        if not any(text.strip() for text in own):
            source.warn(None, "there is no text in it")
        log_flaws(source)
        texts += own
    return texts


def _files(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
        elif inside := sorted(filter(_holds_text, path.rglob("*"))):
            yield from inside
        else:
            cause = f"the folder has no {', '.join(_SUFFIXES)} files"
            raise InputError(cause, "Name the files themselves", path=path)


def _holds_text(path: Path) -> bool:
    """Not what macOS, Word and Jupyter leave beside a file."""
    if path.name.startswith((".", "~$")) or path.parent.name == ".ipynb_checkpoints":
        return False
    return _suffix(path) in _SUFFIXES and path.is_file()


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _texts(content: str, suffix: str, source: Source) -> list[str]:
    if looks_like_json(content) or suffix in (".json", ".jsonl"):
        return _from_json(content, source)
    top = list(islice(filter(str.strip, io.StringIO(content)), _TOP_LINES))
    if 2 * sum(bool(_TAGGED_ROW.fullmatch(line[:200].rstrip())) for line in top) > len(top):
        read_columns(content, source)
    elif looks_like_peoples_daily(content):
        read_peoples_daily(content, source)
    elif suffix in _TABLES:
        return _from_table(content, max(",\t;", key="".join(top).count), source)
    else:
        if content.lstrip().startswith(('"', "[")):  # JSON strings, or prose that opens so.
            with suppress(InputError):
                return _from_json(content, source)
        return content.split("\n")
    return [document.text for document in source.documents]


def _from_table(content: str, delimiter: str, source: Source) -> list[str]:
    """The column that is headed as the text, or else the one that holds the most."""
    reader = csv.reader(io.StringIO(content), delimiter=delimiter, strict=True)
    try:
        rows = list(reader)
    except csv.Error as error:
        remedy = "Look for a stray quote, or save the texts as a .txt file with one on each line"
        raise source.error(reader.line_num, f"this is not CSV ({error})", remedy) from error
    for below, row in enumerate(rows[:_TOP_LINES], 1):
        column = keys.find({cell: at for at, cell in enumerate(row)}, "text", int, source)
        if column is not None:
            return [row[column] for row in rows[below:] if len(row) > column]
    sizes = Counter[int]()
    for row in rows:
        sizes.update(dict(enumerate(map(len, row))))
    column = max(sizes, key=sizes.__getitem__, default=0)
    if len(sizes) > 1:
        remedy = f"For another, give {option('keys', 'text=HEADING')}"
        source.warn(None, f"column {column + 1} was read as the text. {remedy}")
    return [row[column] for row in rows if len(row) > column]


def _from_json(content: str, source: Source) -> list[str]:
    texts, without_text = [], []
    for line, value in json_values(content, source):
        own = [whole_characters(text, line, source) for text in _texts_in(value, source)]
        texts += own
        without_text += [] if own else [(line, value)]
    if without_text and not texts:
        line, value = without_text[0]
        raise keys.missing(value, "text", line, source)
    for line, _ in without_text:
        source.warn(line, "skipped a record with no text")
    return texts


def _texts_in(value: Any, source: Source, depth: int = _JSON_DEPTH) -> Iterator[str]:
    inner: Any = ()
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        inner = value
    elif isinstance(value, dict):
        text, tokens = (
            keys.find(value, "text", str, source),
            keys.find(value, "tokens", list, source),
        )
        if text is not None or tokens:
            yield "".join(map(str, tokens)) if text is None else text
        else:  # A Label Studio task, or an envelope around the records.
            inner = [value[key] for key in ("data", "texts", "sentences") if key in value]
    for item in inner if depth else ():
        yield from _texts_in(item, source, depth - 1)
