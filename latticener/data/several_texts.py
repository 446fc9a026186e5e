"""Several texts in one record: `text=A,B` names their columns or keys, and `text=*` takes all."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import Any

from latticener.config.data import option
from latticener.data.formats import keys
from latticener.data.formats.json_values import whole_characters
from latticener.data.formats.table import Table
from latticener.data.source import Source, quoted
from latticener.document import Document
from latticener.files.paragraphs import PARAGRAPH


def asks_for_several(source: Source, names: Collection[str]) -> bool:
    """`names` are the file's own, of which one may have a comma in it."""
    asked = source.options.keys.get("text", "")
    return asked == "*" or (bool(re.search("[,，]", asked)) and asked not in names)


def chosen_in(table: Table, source: Source) -> dict[str, str]:
    """The columns that the user's names and numbers stand for in this table."""
    by_name = {str(number): name for number, name in enumerate(table.header, 1)}
    by_name |= {name.lower(): name for name in table.names}
    return {key: by_name[key.lower()] for key in keys.text_keys(source) if key.lower() in by_name}


def require_all(found: Collection[str], names: Iterable[str], source: Source) -> None:
    """A misspelt name would leave its column untagged."""
    known = {"*", *map(str.lower, found)}
    for asked in re.split("[,，]", source.options.keys["text"]):
        if asked.strip() and known.isdisjoint(map(str.strip, asked.lower().split("|"))):
            remedy = (
                f"Give {option('keys', 'text=A,B')} from {quoted([*dict.fromkeys(names)], 200)}"
            )
            raise source.error(None, f"there is no column {asked!r}", remedy)


def from_tables(sheets: Mapping[str, Table], source: Source, loosely: bool) -> Iterator[Document]:
    """A sheet gives those of the columns that it has."""
    chosen = {name: chosen_in(table, source) for name, table in sheets.items()}
    takes_all = keys.text_keys(source) == ["*"]
    if not loosely:
        found = [key for own in chosen.values() for key in own]
        require_all(found, (name for table in sheets.values() for name in table.names), source)
    for name, table in sheets.items():
        if not (chosen[name] or takes_all):
            source.warn(None, f"skipped {name or 'a table'!r}, which has none of the columns")
            continue
        for line, row in table.records:
            texts = row if takes_all else {own: row.get(own) for own in chosen[name].values()}
            yield joined(texts, {"sheet": name} | row if len(sheets) > 1 else row, line, source)


def joined(texts: Mapping[str, Any], fields: dict[str, Any], line: int, source: Source) -> Document:
    """A blank line parts the texts, as no entity runs over one."""
    cells = {
        name: whole_characters(str(text), line, source)
        for name, text in texts.items()
        if type(text) in (str, int, float) and text != ""
    }
    starts = accumulate((len(cell) + len(PARAGRAPH) for cell in cells.values()), initial=0)
    places = [(start, {"column": name}) for start, name in zip(starts, cells, strict=False)]
    return Document(PARAGRAPH.join(cells.values()), (), source.path, line, fields, places=places)
