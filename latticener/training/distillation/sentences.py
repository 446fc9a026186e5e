"""From files of raw text to the sentences that a teacher reads."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from latticener.config.data import ReadOptions
from latticener.data.raw import read_raw
from latticener.document import Document
from latticener.errors import InputError, encoding_set_by
from latticener.text.split import split_document

MAX_CHARACTERS = 10**8


def read_texts(paths: Iterable[Path], options: ReadOptions, block: str) -> Iterator[str]:
    """`block` is the part of the config that names the files. Training holds what it reads."""
    room = MAX_CHARACTERS
    with encoding_set_by(f"{block}.encoding="):
        for document in read_raw(paths, options, loosely=True):
            if (room := room - len(document.text) - 1) < 0:
                cause = f"the raw text is over the limit of {MAX_CHARACTERS:,} characters"
                raise InputError(cause, "Use a sample of it", path=document.path)
            yield document.text


def distinct_sentences(texts: Iterable[str], max_length: int) -> list[str]:
    lines = (Document(line) for text in texts for line in text.splitlines())
    pieces = (piece.text.strip() for line in lines for piece in split_document(line, max_length))
    return list(filter(None, dict.fromkeys(pieces)))
