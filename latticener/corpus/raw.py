"""Raw text: plain lines, or the texts of JSON records or of an annotated file."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from latticener.config.data import ReadOptions
from latticener.corpus import keys
from latticener.corpus.columns import read_columns
from latticener.corpus.json_values import json_records, looks_like_json
from latticener.corpus.reading import check_is_text, read_json
from latticener.corpus.source import Source
from latticener.errors import InputError
from latticener.files import display_name, read_text

MAX_CHARACTERS = 10**8

_SUFFIXES = (".txt", ".json", ".jsonl")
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
        check_is_text(content, source)
        texts += _texts(content, source)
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
    return path.name.lower().removesuffix(".gz").endswith(_SUFFIXES) and path.is_file()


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
