"""Plain text, CSV and JSON, as streams. All that is not hidden is copied as it was written."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, tee

from latticener.errors import InputError
from latticener.files.rewriting.edits import Hide, cover, edited, hidden_value, may_be_name
from latticener.files.rewriting.headings import Headings
from latticener.files.tables import DELIMITERS, TOP_ROWS, read_rows

_BLOCK = 20_000  # characters
# Up to the end of a paragraph or a sentence if there is one, as a line's may be inside a name.
_PASSAGE = re.compile(
    "|".join(
        f".{{1,{_BLOCK}}}(?:{end})"
        for end in (r"\Z", r"[。！？]\r?\n|\n\r?\n", "。", r"\n", r"\s", "")
    ),
    re.DOTALL,
)
_LINE_END = re.compile(r"\r\n?|\n")
_CELL_END = re.compile(r"[\t|]")

_ESCAPE = r'\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]'
_CHARACTER = rf'(?:{_ESCAPE}|[^"\\\n])'
_TOKEN = re.compile(
    rf'(?P<characters>\[(?:\s*"{_CHARACTER}"\s*,)++\s*"{_CHARACTER}"\s*\])'
    rf'|(?P<string>"{_CHARACTER}*+")(?P<colon>\s*:)?'
    r"|(?P<number>-?\d[-+.\deE]*)|true|false|null|NaN|-?Infinity|(?P<stray>[^\s\[\]{},:])"
)


def rewrite_text(lines: Iterable[str], hide: Hide) -> Iterator[str]:
    last, headings = "", Headings()
    for block in _blocks(lines):
        for line in block.splitlines():  # A table may be typed with tabs, or in Markdown.
            if len(cells := _CELL_END.split(line)) > 1:
                headings.reveal(cells, hide)
            else:
                headings = Headings()
        *passages, last = _PASSAGE.findall(last + block) or [""]
        yield from (edited(passage, hide(passage)) for passage in passages)
    yield edited(last, hide(last))


def rewrite_table(lines: Iterator[str], hide: Hide, usual: str) -> Iterator[str]:
    """`usual` is the delimiter that the file's name promises."""
    top = list(islice(lines, 10 * TOP_ROWS))
    delimiter = max(usual + DELIMITERS, key=lambda own: _evenness(top, own))
    parsed, written = tee(chain(top, lines))
    headings = Headings()
    for _, cells in read_rows(parsed, delimiter):
        line_count = 1 + len(_LINE_END.findall(delimiter.join(cells)))
        record, at, parts = "".join(islice(written, line_count)), 0, []
        for cell, heading in zip(cells, headings.of(dict(enumerate(cells))).values(), strict=True):
            new = hidden_value(cell, heading, hide)
            if record.startswith(_quoted(cell), at):
                cell, new = _quoted(cell), _quoted(new)
            parts.append(new)
            at += len(cell) + 1
        yield delimiter.join(parts) + record[len(record.rstrip("\r\n")) :]


def _evenness(lines: list[str], delimiter: str) -> float:
    """The share of rows that it cuts into the commonest number of cells, but for one."""
    widths = Counter(len(row.cells) for row in read_rows(lines, delimiter))
    return max((n / widths.total() for width, n in widths.items() if width > 1), default=0)


def rewrite_json(lines: Iterable[str], hide: Hide, name: str) -> Iterator[str]:
    key, line = "", 1

    def hidden(token: re.Match[str]) -> str:
        nonlocal key
        if token["stray"]:
            at = line + token.string.count("\n", 0, token.start())
            raise InputError("this is not JSON", "Give --format text", path=name, line=at)
        if token["number"]:
            new = hidden_value(token[0], key, hide)
            return new if new == token[0] else f'"{new}"'
        if token["characters"]:  # A text as a list of tokens
            text = "".join(json.loads(token[0], strict=False))
            edits = hide(text, guess=may_be_name(text))
            strings = re.split(f'"({_CHARACTER})"', token[0])
            strings[1::2] = (f'"{char}"' for char in cover(strings[1::2], edits))
            return "".join(strings)
        if not token["string"]:
            return token[0]
        text, form = json.loads(token["string"], strict=False), None
        if token["colon"]:  # Masks would make two keys the same.
            form, edits = "[{}]", hide(text, guess=may_be_name(text))
            key = key if text.isdecimal() else text  # pandas numbers the cells of a column.
        else:
            edits = hide(text, key)
        if not edits:
            return token[0]
        chars = cover(re.findall(_CHARACTER, token["string"][1:-1]), edits, form)
        return f'"{"".join(chars)}"{token["colon"] or ""}'

    for block in _blocks(lines):
        yield _TOKEN.sub(hidden, block)
        line += block.count("\n")


def _blocks(lines: Iterable[str]) -> Iterator[str]:
    block, size = [], 0
    for line in lines:
        block.append(line)
        if (size := size + len(line)) >= _BLOCK:
            yield "".join(block)
            block, size = [], 0
    if block:
        yield "".join(block)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'
