"""The one reader of raw text: lines, JSON, tables and documents, in files and folders."""

import io
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice

from latticener.config.data import ReadOptions
from latticener.data.discovery import raw_files
from latticener.data.formats import keys
from latticener.data.formats.conll import looks_like_columns
from latticener.data.formats.json_values import (
    looks_like_json,
)
from latticener.data.formats.peoples_daily import looks_like_word_tags
from latticener.data.formats.table import SAMPLE_ROWS, as_table, delimited_rows
from latticener.data.raw_records import from_json, from_tables
from latticener.data.reading import read_content
from latticener.data.source import Source, log_flaws
from latticener.document import Document
from latticener.files import (
    AnyPath,
    decoded,
    display_name,
    open_bytes,
    prose,
    suffix_of,
    tables,
    workbooks,
)

_SUFFIXES = ".txt", ".json", ".jsonl", ".csv", ".tsv", *workbooks.SUFFIXES, *prose.KINDS
_JSON_STRINGS = re.compile(r'(?:[\s,\[\]]++|null|"(?:[^"\\\n]|\\.)*+")++')


def read_raw(
    paths: Iterable[AnyPath],
    options: ReadOptions,
    format: str | None = None,
    *,
    loosely: bool = False,
    whole: bool = False,
) -> Iterator[Document]:
    """Stream one document for each record, with its other fields as `meta`.

    Args:
        format: as for `--format`, in place of what the name and the content show.
        loosely: for text to learn from, where no output has to line up with the input. Annotated
            files then give their sentences, and a key in `options` need not be in every file.
        whole: a text file is one record, in place of each of its lines.
    """
    for path in [file for given in paths for file in raw_paths(given)]:
        source, is_empty = Source(display_name(path), options, format or ""), True
        with closing(_documents(path, source, loosely, whole)) as documents:
            for document in documents:
                is_empty = is_empty and not document.text.strip()
                if len(source.flaws) > SAMPLE_ROWS:
                    source.flaws.condense()
                yield document
        if is_empty:
            source.warn(None, "there is no text in it")
        log_flaws(source.flaws)


def raw_paths(path: AnyPath) -> Sequence[AnyPath]:
    """A file itself, or the files of a folder that hold text."""
    return raw_files(path, _SUFFIXES)


def raw_kind(path: AnyPath, options: ReadOptions, format: str | None = None) -> str:
    """What a file would be read as: text, json, csv, tsv, xlsx, docx, pdf, html or md."""
    with open_bytes(path) as stream:
        return _kind(stream, path, Source(display_name(path), options, format or ""), False)[0]


def _kind(
    stream: io.BufferedReader, path: AnyPath, source: Source, loosely: bool
) -> tuple[str, Iterator[str]]:
    """The lines come with it, since some may have been read to tell it."""
    suffix, lines = suffix_of(path), decoded(stream, path, source.options.encoding)
    if kind := source.format or prose.prose_kind(stream, suffix):
        return kind.replace("jsonl", "json"), lines
    if workbooks.is_workbook(stream, suffix):
        return "xlsx", lines
    top = list(islice(lines, SAMPLE_ROWS))
    return _format_of(top, suffix, keys.text_keys(source), loosely), chain(top, lines)


def _documents(
    path: AnyPath, source: Source, loosely: bool, whole: bool
) -> Generator[Document, None, None]:
    with open_bytes(path, progress=True) as stream:
        kind, lines = _kind(stream, path, source, loosely)
        match kind:
            case "docx" | "pdf" | "html" | "md":
                text, pages, unread = prose.prose_of(stream, kind, path, source.options.encoding)
                places = [(start, {"page": page}) for start, page in pages]
                meta = {"unread_pages": unread} if unread else {}
                yield Document(text, (), source.path, None, meta, places=places)
            case "xlsx":
                source.format, sheets = kind, workbooks.read_sheets(stream, source.path)
                by_name = {name: as_table(rows, source) for name, rows in sheets}
                yield from from_tables(by_name, source, loosely)
            case "json":
                yield from from_json(lines, source, loosely)
            case "csv" | "tsv":
                rows = delimited_rows(lines, source, "," if kind == "csv" else "\t")
                yield from from_tables({"": as_table(rows, source)}, source, loosely)
            case "annotated":
                yield from read_content("".join(lines), source).documents
            case _ if whole:
                yield Document("".join(lines), (), source.path)
            case _:
                for number, line in enumerate(lines, 1):
                    yield Document(line.removesuffix("\n"), (), source.path, number)


def _format_of(top: list[str], suffix: str, named: list[str], loosely: bool) -> str:
    opening = "".join(top)
    if suffix in (".json", ".jsonl") or looks_like_json(opening):
        return "json"
    if loosely and (looks_like_columns(opening) or looks_like_word_tags(opening)):
        return "annotated"
    if suffix in (".csv", ".tsv", *workbooks.SUFFIXES):
        return "tsv" if suffix == ".tsv" else "csv"
    first_cells = re.split(r'[\t,;|"\n]', "".join(top[: tables.MOST_TITLES + 1]))
    is_asked_for = any(name in first_cells or name.isdecimal() for name in named)
    if is_asked_for or (named and "\t" in opening and not loosely):
        return "tsv"
    return "json" if loosely and opening.strip() and _JSON_STRINGS.fullmatch(opening) else "text"
