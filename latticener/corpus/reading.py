"""Reading annotated files of any format, which is told from their content."""

import logging
import re
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path

from latticener.config.data import ReadOptions, option
from latticener.corpus.brat import is_brat, read_brat
from latticener.corpus.columns import read_columns
from latticener.corpus.json_values import JsonRecord, json_records, looks_like_json
from latticener.corpus.label_studio import is_task, read_tasks
from latticener.corpus.labels import relabelled, renames
from latticener.corpus.peoples_daily import looks_like_peoples_daily, read_peoples_daily
from latticener.corpus.source import Source, place
from latticener.corpus.span_json import read_spans
from latticener.corpus.token_lists import is_token_list, read_token_lists
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import AnyPath, display_name, read_text

logger = logging.getLogger("latticener")

_NO_OPTIONS = ReadOptions()
_SAMPLE_RECORDS = 1000
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)


def read_documents(
    paths: AnyPath | Iterable[AnyPath], options: ReadOptions = _NO_OPTIONS
) -> list[Document]:
    """Read one or more files or brat folders, and log a warning for each kind of flaw in them."""
    documents = []
    for path in [paths] if isinstance(paths, str | PathLike) else paths:
        source = read_source(path, options)
        log_flaws(source)
        documents += source.documents
    return documents


def read_source(path: AnyPath, options: ReadOptions = _NO_OPTIONS) -> Source:
    """Read one file or brat folder, and keep what was learned about it."""
    source = Source(display_name(path), options)
    if options.format == "brat" or is_brat(Path(path)):
        source.format = "brat"
        read_brat(Path(path), source)
    else:
        _read_text(read_text(path, options.encoding), source)
    if not source.documents:
        raise source.error(None, "there is no annotated text in it", "Check that it is whole")
    source.documents = relabelled(source.documents, renames(source))
    return source


def log_flaws(source: Source) -> None:
    for message, (first, *others) in source.flaws.by_message().items():
        more = f" and {len(others)} more" if others else ""
        logger.warning("%s%s: %s.", place(first.path, first.line), more, message)


def checked_text(text: str, source: Source) -> str:
    """Refuse what is not text, and take off the code fence of a copy from a chat."""
    if 10 * text.count("\0", 0, 1000) > len(text[:1000]):
        cause = "the file has NUL bytes, so it is binary or UTF-16"
        raise source.error(None, cause, f"If it is text, give {option('encoding', 'utf-16-le')}")
    return _CODE_FENCE.sub("", text) if text.startswith("```") else text


def _read_text(text: str, source: Source) -> None:
    text = checked_text(text, source)
    source.format = source.options.format or _format_of(text)
    if source.format == "peoples-daily":
        read_peoples_daily(text, source)
    elif source.format != "conll":
        _read_json(json_records(text, source), source)
    else:
        try:
            read_columns(text, source)
        except InputError as error:
            # `{` and `[` are tokens too, so JSON with a fault at its very start comes this way.
            opening = text.lstrip()[:1]
            if opening in ("{", "[") and not source.options.format and error.line == 1:
                json_records(text, source)
            raise


def _format_of(text: str) -> str:
    if looks_like_json(text):
        return "jsonl"
    return "peoples-daily" if looks_like_peoples_daily(text) else "conll"


def _read_json(records: Sequence[JsonRecord], source: Source) -> None:
    if source.format == "jsonl":
        sample = [record for _, record in records[:_SAMPLE_RECORDS]]
        if any(map(is_task, sample)):
            source.format = "label-studio"
        elif any(is_token_list(record, source) for record in sample):
            source.format = "tokens"
    readers = {"label-studio": read_tasks, "tokens": read_token_lists}
    readers.get(source.format, read_spans)(records, source)
