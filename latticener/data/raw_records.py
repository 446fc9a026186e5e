"""Which column of a table, or which key of a JSON record, holds the raw text."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any

from latticener.config.data import option
from latticener.data import several_texts
from latticener.data.formats import keys
from latticener.data.formats.json_values import (
    as_record,
    json_values,
    whole_characters,
)
from latticener.data.formats.label_studio import task_data
from latticener.data.formats.table import SAMPLE_ROWS, Table
from latticener.data.source import Source, quoted
from latticener.document import Document
from latticener.errors import InputError
from latticener.files import tables

_NOTES = re.compile("read ?me|notes?|about|.*说明|备注", re.IGNORECASE)


def from_tables(sheets: dict[str, Table], source: Source, loosely: bool) -> Iterator[Document]:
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


def from_json(lines: Iterator[str], source: Source, loosely: bool) -> Iterator[Document]:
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
