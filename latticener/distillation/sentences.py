"""From files of raw text to the sentences that a teacher reads."""

from collections.abc import Iterable
from pathlib import Path

from latticener.config.data import ReadOptions
from latticener.corpus.raw import read_raw
from latticener.document import Document
from latticener.errors import InputError
from latticener.text.split import split_document


def read_texts(paths: Iterable[Path], options: ReadOptions, block: str) -> list[str]:
    """`block` is the part of the config that names the files."""
    try:
        return read_raw(paths, options)
    except InputError as error:
        if "--encoding" not in error.remedy:
            raise
        # The flag is for the gold files.
        remedy = f"Name its encoding, as in {block}.encoding=gb18030 for GBK, or utf-16"
        raise InputError(error.cause, remedy, path=error.path, line=error.line) from error


def distinct_sentences(texts: Iterable[str], max_length: int) -> list[str]:
    lines = (Document(line) for text in texts for line in text.splitlines())
    pieces = (piece.text.strip() for line in lines for piece in split_document(line, max_length))
    return list(filter(None, dict.fromkeys(pieces)))
