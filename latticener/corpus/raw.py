"""Raw text: plain lines, a table's column, or the texts of JSON records or an annotated file."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from latticener.config.data import ReadOptions, option
from latticener.corpus import keys
from latticener.corpus.columns import read_columns
from latticener.corpus.json_values import json_records, looks_like_json
from latticener.corpus.reading import checked_text, log_flaws, read_json
from latticener.corpus.source import Source
from latticener.errors import InputError
from latticener.files import display_name, read_text

MAX_CHARACTERS = 10**8

_TABLES = ".csv", ".tsv"
_SUFFIXES = ".txt", ".json", ".jsonl", *_TABLES
_TITLE_ROWS = 20
_STRINGS = TypeAdapter(list[str])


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
        read = _cells if _suffix(path) in _TABLES else _texts
        own = read(checked_text(content, source), source)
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


def _cells(content: str, source: Source) -> list[str]:
    """The column that is headed as the text, or else the one that holds the most."""
    top = "".join(islice(io.StringIO(content), _TITLE_ROWS))
    reader = csv.reader(io.StringIO(content), delimiter=max(",\t;", key=top.count))
    try:
        rows = list(reader)
    except csv.Error as error:
        remedy = "Look for a quote that is not closed, or save the texts as JSON lines"
        raise source.error(reader.line_num, f"this is not CSV ({error})", remedy) from error
    for below, row in enumerate(rows[:_TITLE_ROWS], 1):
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


def _texts(content: str, source: Source) -> list[str]:
    if looks_like_json(content):
        return _json_texts(content, source)
    with suppress(ValidationError):
        return _STRINGS.validate_json(content)
    # Taken as a line, `杭 B-LOC` would be a sentence. Only real columns yield an entity.
    with suppress(InputError):
        read_columns(content, source)
        if any(document.entities for document in source.documents):
            return [document.text for document in source.documents]
    return content.split("\n")


def _json_texts(content: str, source: Source) -> list[str]:
    records = json_records(content, source)
    # Label Studio keeps a task's text under `data`, whether or not it is annotated yet.
    fields = [r["data"] if isinstance(r.get("data"), dict) else r for _, r in records]
    texts = [keys.find(own, "text", str, source) for own in fields]
    if any(texts):
        return list(filter(None, texts))  # A table's empty cell is exported as null.
    read_json(records, source)
    return [document.text for document in source.documents]
