"""Writing documents one at a time, in forms that read back as they were."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TextIO

from latticener.data.formats.conll import EMPTY_DOCUMENT, ESCAPES
from latticener.document import ENTITY_FIELDS, Document
from latticener.files.sheets import write_delimited, write_workbook
from latticener.text.schemes import to_tags
from latticener.text.split import without_overlaps

# JSON allows these raw, but many programs would end the line at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}
_LEADING = "text", "label"
_FIELDS = *_LEADING, *(name for name in ENTITY_FIELDS if name not in _LEADING)
_COLUMNS = "record", "entity", *_FIELDS[1:], "context", "path", "line"
_CONTEXT, _SAMPLE = 100, 1000


def json_line(record: object) -> str:
    return json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS) + "\n"


def write_jsonl(document: Document, file: TextIO, **more_keys: object) -> None:
    file.write(json_line(document.to_json() | more_keys))


def write_conll(document: Document, file: TextIO, scheme: str = "bio") -> None:
    """Write a row for each character. Of entities that overlap, columns hold only the longest."""
    spans = (entity.span for entity in without_overlaps(document.entities))
    tags = to_tags(spans, len(document.text), scheme)
    rows = [
        f"{ESCAPES.get(char, char)}\t{tag}" for char, tag in zip(document.text, tags, strict=True)
    ]
    file.write("\n".join(rows or [EMPTY_DOCUMENT]) + "\n\n")


def write_records(
    records: Iterable[dict[str, Any]], columns: Sequence[str], file: TextIO, form: str
) -> None:
    """As jsonl or json, or their `columns` as csv, tsv or xlsx."""
    rows = ([record.get(name) for name in columns] for record in records)
    if form == "jsonl":
        file.writelines(map(json_line, records))
    elif form == "json":
        file.write("[\n")
        file.writelines("," * bool(n) + json_line(record) for n, record in enumerate(records))
        file.write("]\n")
    elif form == "xlsx":
        write_workbook(columns, rows, file.buffer)
    else:
        write_delimited(columns, rows, file, "\t" if form == "tsv" else ",")


def write_entities(documents: Iterable[Document], file: TextIO, form: str = "csv") -> None:
    """A row for each entity. The first records' fields get columns, and others share `meta`."""
    documents = iter(documents)
    top = list(islice(documents, _SAMPLE))
    used = dict.fromkeys(key for document in top for key in document.meta)
    places = list(dict.fromkeys(key for own in top for _, place in own.places for key in place))
    fields = [key for key in used if key not in (*_COLUMNS, *places, "meta")]
    columns = [*_COLUMNS, *places, *fields, "meta"]

    def records() -> Iterator[dict[str, Any]]:
        for number, document in enumerate(chain(top, documents), 1):
            for entity in document.entities:
                context = document.text[max(0, entity.start - _CONTEXT) : entity.end + _CONTEXT]
                own = number, *(getattr(entity, name) for name in _FIELDS), context
                place, others = dict(document.place_of(entity)), dict(document.meta)
                cells = [*own, document.path, document.line]
                cells += [place.pop(key, None) for key in places]
                cells += [others.pop(key, None) for key in fields]
                yield dict(zip(columns, [*cells, others | place or None], strict=True))

    write_records(records(), columns, file, form)
