"""The one reader of raw text: lines, JSON, tables and workbooks, in files and folders."""

import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

from latticener.config.data import ReadOptions, option
from latticener.data.discovery import files_in
from latticener.data.formats import keys
from latticener.data.formats.columns import looks_like_columns
from latticener.data.formats.json_values import (
    as_record,
    json_values,
    looks_like_json,
    whole_characters,
)
from latticener.data.formats.label_studio import task_data
from latticener.data.formats.table_rows import SAMPLE_ROWS, Table, as_table, delimited_rows
from latticener.data.formats.word_tags import looks_like_word_tags
from latticener.data.reading import read_content
from latticener.data.source import Source, log_flaws, quoted
from latticener.document import Document
from latticener.files import AnyPath, decoded, display_name, open_bytes, workbooks

_SUFFIXES = ".txt", ".json", ".jsonl", ".csv", ".tsv", *workbooks.SUFFIXES
_JSON_STRINGS = re.compile(r'(?:[\s,\[\]]++|null|"(?:[^"\\\n]|\\.)*+")++')


def read_raw(
    paths: Iterable[AnyPath],
    options: ReadOptions,
    format: str | None = None,
    *,
    loosely: bool = False,
) -> Iterator[Document]:
    """Stream one document for each record, with its other fields as `meta`.

    Args:
        format: text, json, jsonl, csv, tsv or xlsx, in place of what the name and content show.
        loosely: for text to learn from, where no output has to line up with the input. Annotated
            files then give their sentences, and a key in `options` need not be in every file.
    """
    for path in [file for given in paths for file in files_in(given, _SUFFIXES)]:
        source, is_empty = Source(display_name(path), options, format or ""), True
        with closing(_documents(path, source, loosely)) as documents:
            for document in documents:
                is_empty = is_empty and not document.text.strip()
                if len(source.flaws) > SAMPLE_ROWS:
                    source.flaws.condense()
                yield document
        if is_empty:
            source.warn(None, "there is no text in it")
        log_flaws(source.flaws)


def _documents(path: AnyPath, source: Source, loosely: bool) -> Generator[Document, None, None]:
    suffix = Path(str(path).lower().removesuffix(".gz")).suffix
    with open_bytes(path, progress=True) as stream:
        if source.format == "xlsx" or (not source.format and workbooks.is_workbook(stream, suffix)):
            sheets = workbooks.read_sheets(stream, source.path)
            tables = {name: as_table(rows, source) for name, rows in sheets}
            yield from _from_sheets(tables, source, loosely)
            return
        lines = decoded(stream, path, source.options.encoding)
        top = [] if source.format else list(islice(lines, SAMPLE_ROWS))
        lines = chain(top, lines)
        match source.format or _format_of(top, suffix, loosely):
            case "json" | "jsonl":
                yield from _from_json(lines, source, loosely)
            case "csv" | "tsv" as format:
                rows = delimited_rows(lines, source, "," if format == "csv" else "\t")
                yield from _from_table(as_table(rows, source), source, loosely)
            case "annotated":
                yield from read_content("".join(lines), source).documents
            case _:
                for number, line in enumerate(lines, 1):
                    yield Document(line.removesuffix("\n"), (), source.path, number)


def _format_of(top: list[str], suffix: str, loosely: bool) -> str:
    opening = "".join(top)
    if suffix in (".json", ".jsonl") or looks_like_json(opening):
        return "json"
    if loosely and (looks_like_columns(opening) or looks_like_word_tags(opening)):
        return "annotated"
    if suffix in (".csv", ".tsv", *workbooks.SUFFIXES):
        return "tsv" if suffix == ".tsv" else "csv"
    return "json" if loosely and opening.strip() and _JSON_STRINGS.fullmatch(opening) else "text"


def _from_sheets(sheets: dict[str, Table], source: Source, loosely: bool) -> Iterator[Document]:
    """Where some sheets have a column of text, the others are notes."""
    headed = [name for name, table in sheets.items() if _text_column(table, source, loosely)]
    for name, table in sheets.items():
        if headed and name not in headed:
            source.warn(None, f"skipped the sheet {name!r}, which has no such column of text")
            continue
        for document in _from_table(table, source, loosely):
            if len(headed or sheets) > 1:
                document.meta.setdefault("sheet", name)
            yield document


def _from_table(table: Table, source: Source, loosely: bool) -> Iterator[Document]:
    """The column that is named or headed as the text, or else the one that holds the most."""
    sizes = Counter(dict.fromkeys(table.header, 0))
    for _, record in table.top:
        sizes.update({name: len(str(cell)) for name, cell in record.items()})
    if not (column := _text_column(table, source, loosely)):
        if (named := source.options.keys.get("text")) and sizes and not loosely:
            remedy = f"Give --keys text= one of {quoted([*sizes], 200)}"
            raise source.error(None, f"there is no column {named!r}", remedy)
        column = max(sizes, key=sizes.__getitem__, default="1")
        if len(sizes) > 1 or (sizes and not table.header and not loosely):
            reading = (
                f"column {column} was read as the text{', with no header' * (not table.header)}"
            )
            source.warn(None, f"{reading}. For another, give {option('keys', 'text=HEADING')}")
    for line, record in table.records:
        yield Document(str(record.pop(column, "")), (), source.path, line, record)


def _text_column(table: Table, source: Source, loosely: bool) -> str | None:
    names = {name: name for name in chain(table.header, *(record for _, record in table.top))}
    column, named = keys.find(names, "text", str, source), source.options.keys.get("text")
    return column if loosely or not named or named.lower() == str(column).lower() else None


def _from_json(lines: Iterator[str], source: Source, loosely: bool) -> Iterator[Document]:
    values = json_values(lines, source)
    found = ((line, value, *_text_in(value, line, source, loosely)) for line, value in values)
    top = list(islice(found, SAMPLE_ROWS))
    if top and all(text is None for _, _, text, _ in top):
        line, value, _, _ = top[0]
        if not top[1:] and keys.find(value, "text", dict, source):
            cause = "this is a table by its columns, as pandas saves it by default"
            raise source.error(line, cause, 'Save it with orient="records"')
        raise keys.missing(value, "text", line, source)
    for line, _, text, meta in chain(top, found):
        if text is None:
            source.warn(line, "a record has no text, and was read as empty")
        yield Document(whole_characters(text or "", line, source), (), source.path, line, meta)


def _text_in(
    value: Any, line: int, source: Source, loosely: bool
) -> tuple[str | None, dict[str, Any]]:
    if value is None or isinstance(value, str):
        return value or "", {}
    record, named = as_record(value, line, source), source.options.keys.get("text", "")
    if isinstance(record.get("data"), dict) and keys.find(record, "text", str, source) is None:
        record = task_data(record)
    texts = keys.find_all(record, "text", str | int | float | None, source)
    for key, text in chain(texts, keys.find_all(record, "tokens", list, source)):
        if loosely or not named or key.lower() == named.lower():
            pieces = text if isinstance(text, list) else [] if text is None else [text]
            return "".join(map(str, pieces)), keys.meta_of(record, key)
    return None, keys.meta_of(record)
