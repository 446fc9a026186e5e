"""The one reader of raw text: lines, JSON, tables and documents, in files and folders."""

import io
import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any

from latticener.config.data import ReadOptions, option
from latticener.data import several_texts
from latticener.data.discovery import raw_files
from latticener.data.formats import keys
from latticener.data.formats.conll import looks_like_columns
from latticener.data.formats.json_values import (
    as_record,
    json_values,
    looks_like_json,
    whole_characters,
)
from latticener.data.formats.label_studio import task_data
from latticener.data.formats.peoples_daily import looks_like_word_tags
from latticener.data.formats.table import SAMPLE_ROWS, Table, as_table, delimited_rows
from latticener.data.reading import read_content
from latticener.data.source import Source, log_flaws, quoted
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import AnyPath, decoded, display_name, open_bytes, prose, tables, workbooks

_SUFFIXES = ".txt", ".json", ".jsonl", ".csv", ".tsv", *workbooks.SUFFIXES, *prose.KINDS
_NOTES = re.compile("read ?me|notes?|about|.*说明|备注", re.IGNORECASE)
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
    suffix, lines = prose.suffix_of(path), decoded(stream, path, source.options.encoding)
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
                text, pages = prose.prose_of(stream, kind, path, source.options.encoding)
                places = [(start, {"page": page}) for start, page in pages]
                yield Document(text, (), source.path, places=places)
            case "xlsx":
                source.format, sheets = kind, workbooks.read_sheets(stream, source.path)
                by_name = {name: as_table(rows, source) for name, rows in sheets}
                yield from _from_tables(by_name, source, loosely)
            case "json":
                yield from _from_json(lines, source, loosely)
            case "csv" | "tsv":
                rows = delimited_rows(lines, source, "," if kind == "csv" else "\t")
                yield from _from_tables({"": as_table(rows, source)}, source, loosely)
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


def _from_tables(sheets: dict[str, Table], source: Source, loosely: bool) -> Iterator[Document]:
    """Every sheet's column is settled before the first record, so that none is left out."""
    if several_texts.asks_for_several(source, [n for own in sheets.values() for n in own.header]):
        yield from several_texts.from_tables(sheets, source, loosely)
        return
    is_headed, columns = any(table.header for table in sheets.values()), {}
    for name, table in sheets.items():
        is_notes = _NOTES.fullmatch(name) or sum(len(row) for _, row in table.top) == 1
        if is_headed and not table.header and is_notes:
            source.warn(None, f"skipped the sheet {name!r}, which holds notes")
        elif table.header or table.top:
            sheet = name if len(sheets) > 1 else None
            columns[name] = _text_column(table, sheet, is_headed, source, loosely)
    for name, column in columns.items():
        for line, record in sheets[name].records:
            meta = {"sheet": name} | record if len(columns) > 1 else record
            yield Document(str(meta.pop(column, "")), (), source.path, line, meta)


def _text_column(
    table: Table, sheet: str | None, is_headed: bool, source: Source, loosely: bool
) -> str:
    """The column that is named or headed as the text, or else the only one that holds words."""
    rows = [record for _, record in table.top]
    names, named = table.names or ["1"], keys.text_keys(source)
    if chosen := several_texts.chosen_in(table, source):
        return next(iter(chosen.values()))
    if named and not (loosely or sheet):
        remedy = f"Give --keys text= one of {quoted(names, 200)}"
        raise source.error(None, f"there is no column {'|'.join(named)!r}", remedy)
    headed = [key for key, _ in keys.find_all(dict.fromkeys(names, ""), "text", str, source)]
    column = _text_among(headed or names, names, rows)
    if column is None or (is_headed and not table.header):
        headings = names if table.header else [f"{n} ({cell})" for n, cell in rows[0].items()]
        raise _which_is_the_text(headings, sheet, source)
    if not table.header and (names[1:] or not loosely):
        remedy = f"If that is a heading, give {option('keys', 'text=HEADING')}"
        source.warn(None, f"column {column} was read as the text, from its first row. {remedy}")
    return column


def _text_among(
    candidates: Sequence[str], names: Sequence[str], rows: Sequence[dict[str, Any]]
) -> str | None:
    """`text` says what it is. Any other name must be borne out: `评论` may head a count."""

    def holds_words(name: str) -> bool:
        cells = [str(row[name]).strip() for row in rows if row.get(name) not in (None, "")]
        return 2 * sum(map(tables.is_value, cells)) < len(cells)

    wordy = list(filter(holds_words, names))
    found = [name for name in candidates if name.lower() == "text"]
    found = found or [name for name in candidates if name in wordy or not wordy]
    return found[0] if len(found) == 1 else None


def _which_is_the_text(names: Sequence[str], sheet: str | None, source: Source) -> InputError:
    cause = f"nothing says which of {quoted(names, 200)} holds the text"
    remedy = f"Name it with {option('keys', 'text=NAME')}, or give a column's number"
    if sheet:
        cause = f"in the sheet {sheet!r}, {cause}"
        remedy += '. Name several as "text=留言|反馈", and hide any sheet that has no text'
    return source.error(None, cause, remedy)


def _from_json(lines: Iterator[str], source: Source, loosely: bool) -> Iterator[Document]:
    values = json_values(lines, source)
    records = ((line, *_texts_in(value, line, source, loosely)) for line, value in values)
    top = list(islice(records, SAMPLE_ROWS))
    candidates = list(dict.fromkeys(key for _, _, texts in top for key in texts))
    if top and several_texts.asks_for_several(source, candidates):
        if not loosely:
            several_texts.require_all(candidates, (k for _, own, _ in top for k in own), source)
        for line, record, texts in chain(top, records):
            yield several_texts.joined(texts, keys.meta_of(record), line, source)
        return
    if top and not candidates:
        line, record, _ = top[0]
        if not top[1:] and keys.find(record, "text", dict, source):
            cause = "this is a table by its columns, as pandas saves it by default"
            raise source.error(line, cause, 'Save it with orient="records"')
        raise keys.missing(record, "text", line, source)
    rows = [{k: v for k, v in own.items() if isinstance(v, str)} | texts for _, own, texts in top]
    chosen = _text_among(candidates, names := list(dict.fromkeys(chain(*rows))), rows)
    if top and chosen is None and not keys.text_keys(source):
        raise _which_is_the_text(names, None, source)
    for line, record, texts in chain(top, records):
        key = chosen if chosen in texts else next(iter(texts), "")
        if not key:
            source.warn(line, "a record has no text, and was read as empty")
        text = whole_characters(texts.get(key or "", ""), line, source)
        yield Document(text, (), source.path, line, keys.meta_of(record, key))


def _texts_in(
    value: Any, line: int, source: Source, loosely: bool
) -> tuple[dict[str, Any], dict[str, str]]:
    """A record's fields, and by their keys the texts that it could stand for."""
    if value is None or isinstance(value, str):
        return {}, {"text": value or ""}
    record, named = as_record(value, line, source), [key.lower() for key in keys.text_keys(source)]
    if isinstance(record.get("data"), dict) and keys.find(record, "text", str, source) is None:
        record = task_data(record)
    if named == ["*"]:
        return record, record
    found = keys.find_all(record, "text", str | int | float | None, source)
    texts = {key: "" if text is None else str(text) for key, text in found} or {
        key: "".join(map(str, tokens))
        for key, tokens in islice(keys.find_all(record, "tokens", list, source), 1)
    }
    own = {key: text for key, text in texts.items() if key.lower() in named}
    return record, own if own or (named and not loosely) else texts
