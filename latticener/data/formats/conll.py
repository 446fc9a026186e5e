"""CoNLL-style columns: a token and its tag on each row, and a blank row between sentences."""

import io
import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from functools import lru_cache
from itertools import chain, islice, pairwise, takewhile
from typing import NamedTuple

from latticener.config.data import option
from latticener.data.formats.conll_layout import (
    TAG_HEADINGS,
    TOKEN_HEADINGS,
    ColumnRoles,
    find_roles,
)
from latticener.data.formats.tagged import (
    TaggedSentences,
    have_position_digits,
    is_tag_number,
    without_position,
)
from latticener.data.source import Source, UnlabelledError, quoted
from latticener.errors import InputError
from latticener.text.schemes import Tag

# Rows cannot hold an empty document or a line break, so these stand for them.
EMPTY_DOCUMENT = "# empty_document = true"
ESCAPES = {
    chr(code): f"<U+{code:04X}>"
    for code in [*range(0x20), *range(0x7F, 0xA0), 0x2028, 0x2029, 0xFEFF]
}
_UNESCAPES = {escape: char for char, escape in ESCAPES.items()}

_DOCUMENT_START = re.compile(r'[\ufeff"]*-DOCSTART-', re.IGNORECASE)
_METADATA = re.compile(r"\ufeff?# ?\w++(?: \w++)? ?= ")
_GLUED_ROW = re.compile(r".\W?(?:O|[BIMELSU][-_]\S+)")
# A row with a tag in it, or with one character and a tag's number.
_TAGGED_ROW = re.compile(r".*[\s,;](?:O|[BIMELSU][-_]\S+)(?:\s[!-~\s]*)?|\S\d*[\s,;]+\d+\s*")
_SAMPLE_LINES = 2000
_SAMPLE_WIDTH = 1000
_LONGEST_WORDS = 4  # The mean length of Chinese words is under 2.


class _Row(NamedTuple):
    token: str
    tag: Tag
    sentence_id: str
    counter: int | None
    has_spaced_type: bool


class _Line(Enum):
    """The lines that are not rows."""

    BREAK = auto()
    HEADER = auto()
    COMMENT = auto()
    LONE_HASH = auto()  # A comment between sentences, but inside one a token that lost its tag.
    EMPTY_DOCUMENT = auto()
    FAULTY = auto()


def looks_like_columns(text: str) -> bool:
    top = [line[:200].rstrip() for line in text[:10_000].split("\n") if line.strip()]
    return 2 * sum(bool(_TAGGED_ROW.fullmatch(line)) for line in top) > len(top)


def read_columns(text: str, source: Source, choice: int | None = None) -> None:
    """`choice` picks among several columns of tags, as an index."""
    candidates = (
        line.rstrip("\n")[:_SAMPLE_WIDTH]
        for line in io.StringIO(text)
        if line.strip() and not _DOCUMENT_START.match(line) and not _METADATA.match(line)
    )
    sample = list(islice(candidates, _SAMPLE_LINES))
    roles = find_roles(sample, source, choice) if sample else ColumnRoles()
    if roles is None:
        raise UnlabelledError(
            f"{quoted(sample[0])} is not a token and its tag, or any other annotated format",
            "Write rows such as '杭 B-LOC', or JSON with a text and its entities; for brat, name "
            f"the folder. If the format is in doubt, give {option('format')}",
            path=source.path,
            line=text.count("\n", 0, text.find(sample[0])) + 1,
        )
    chinese = [line.split()[0] for line in sample if " -X- _ " in line and not line.isascii()]
    if sum(map(len, chinese)) > _LONGEST_WORDS * len(chinese):
        cause = "Label Studio's CoNLL export cuts only at spaces, so each token is a whole sentence"
        raise source.error(None, cause, "Export the project as JSON")
    _Reader(roles, sample, source).read(text)


class _Reader:
    def __init__(self, roles: ColumnRoles, sample: Sequence[str], source: Source) -> None:
        self._roles, self._source = roles, source
        rows = [cells for cells in map(roles.cells, sample) if len(cells) == roles.width]
        self._sentences = TaggedSentences(source, (cells[roles.tag] for cells in rows))
        tokens = [cells[roles.token] for cells in rows if self._sentences.parse(cells[roles.tag])]
        self._positioned = have_position_digits(tokens)
        self._by_character = self._positioned or all(len(token) <= 1 for token in tokens)
        tags = filter(None, (self._sentences.parse(cells[roles.tag]) for cells in rows))
        positions = {tag.position for tag in tags}
        self._has_long_entities = "B" in positions and not positions.isdisjoint("IMEL")
        columns = option("columns", f"{roles.token + 1},{roles.tag + 1}")
        self._spaced_types = f"a type was read with a space in it. For a column, give {columns}"

    def read(self, text: str) -> None:
        rows: list[_Row] = []
        numbers: list[int] = []
        faults: list[InputError] = []
        parse = lru_cache(2**16)(self._parse)  # A corpus has the same few rows over and over.
        lines = chain(self._numbered_lines(text), [(0, ""), (0, "")])
        for (number, line), (_, following) in pairwise(lines):
            row = parse(line)
            if isinstance(row, _Row):
                rows.append(row)
                numbers.append(number)
                if row.has_spaced_type:
                    self._source.warn(number, self._spaced_types)
            elif row is _Line.FAULTY and not rows and self._stands_apart(line, parse(following)):
                self._source.warn(number, "skipped a title or an id between sentences")
            elif row is _Line.FAULTY or (row is _Line.LONE_HASH and rows):
                faults = faults or [self._fault(line, number)]
            elif row not in (_Line.COMMENT, _Line.LONE_HASH):
                self._source.faults += faults
                self._add([] if faults else rows, numbers)
                rows, numbers, faults = [], [], []
                if row is _Line.EMPTY_DOCUMENT:
                    self._sentences.add([], [], [number])
        self._sentences.finish()

    def _numbered_lines(self, text: str) -> Iterator[tuple[int, str]]:
        lines = enumerate(io.StringIO(text), 1)
        # Python's csv module on Windows leaves a blank line after every row.
        if self._has_long_entities and _is_double_spaced(text):
            return ((number, line) for number, line in lines if number % 2)
        return lines

    def _parse(self, line: str) -> _Row | _Line:
        roles, cells = self._roles, self._cells(line)
        token, tag_text = _cell(cells, roles.token), _cell(cells, roles.tag).strip()
        tag = self._sentences.parse(tag_text)
        if line.strip() == EMPTY_DOCUMENT:
            return _Line.EMPTY_DOCUMENT
        if not line.strip() or _DOCUMENT_START.match(line) or _DOCUMENT_START.match(token):
            return _Line.BREAK
        is_whole_row = tag and roles.token == 0 and len(cells) == roles.width
        if _cell(cells, 0).startswith("#") and not is_whole_row:
            return _Line.LONE_HASH if cells == ["#"] or line[1:2] == "\t" else _Line.COMMENT
        if tag is None:
            if len(cells) <= roles.token and all(cell.isascii() for cell in cells):
                return _Line.BREAK
            is_heading = len(token) > 1 or token in TOKEN_HEADINGS
            return _Line.HEADER if is_heading and tag_text.lower() in TAG_HEADINGS else _Line.FAULTY
        if any(map(self._sentences.parse, cells[roles.width :])):
            return _Line.FAULTY
        is_last = roles.tag == roles.width - 1 and not self._source.options.columns
        is_spaced = roles.separator in " \t" and "\t" not in line
        words = takewhile(lambda cell: cell[:1].isalpha(), cells[roles.width :])
        if rest := list(words) if is_last and is_spaced and tag.label else []:
            tag = tag._replace(label=" ".join([tag.label, *rest]))
        token = without_position(token) if self._positioned else token
        counter = "" if roles.counter is None else _cell(cells, roles.counter)
        return _Row(
            _UNESCAPES.get(token, token),
            tag,
            "\t".join(filter(None, (_cell(cells, index) for index in roles.sentence_ids))),
            int(counter) if is_tag_number(counter) else None,
            bool(rest),
        )

    def _cells(self, line: str) -> list[str]:
        # Files joined end to end keep their BOMs, and `copy` on Windows adds a Ctrl-Z.
        return self._roles.cells(line.rstrip("\n\x1a").removeprefix("\ufeff"))

    def _add(self, rows: Sequence[_Row], numbers: Sequence[int]) -> None:
        if rows:
            tokens, tags, *_ = zip(*rows, strict=True)
            for start, stop in pairwise([0, *self._unmarked_breaks(rows), len(rows)]):
                self._sentences.add(tokens[start:stop], tags[start:stop], numbers[start:stop])

    def _unmarked_breaks(self, rows: Sequence[_Row]) -> Iterator[int]:
        if not self._roles.sentence_ids and self._roles.counter is None:
            return
        sentence_id = rows[0].sentence_id
        for index, (above, row) in enumerate(pairwise(rows), 1):
            restarts = row.counter in (0, 1) and (above.counter or 0) >= (row.counter or 0)
            if restarts or row.sentence_id not in ("", sentence_id):
                yield index
            sentence_id = row.sentence_id or sentence_id

    def _stands_apart(self, line: str, following: _Row | _Line) -> bool:
        """Whether a line before a sentence is a title or an id, and not a row with a fault."""
        cells = self._cells(line)
        token = _cell(cells, self._roles.token) or _cell(cells, 0)
        if following is _Line.HEADER:
            return True
        if any(map(self._sentences.parse, cells)) or _GLUED_ROW.fullmatch(token):
            return False
        token = without_position(token) if self._positioned else token
        if len(token) == 1 and len(cells) <= self._roles.width:
            return False
        return self._by_character or following is _Line.BREAK or any(map(str.isdigit, line))

    def _fault(self, line: str, number: int) -> InputError:
        cells, width, shown = self._cells(line), self._roles.width, quoted(line.strip("\n"))
        if len(cells) <= self._roles.tag:
            remedy = "Give every token a tag, which is O outside entities"
            return self._source.error(number, f"{shown} has no tag", remedy)
        if len(cells) > width:
            cause = f"{shown} has {len(cells)} columns, and the other rows have {width}"
            remedy = "Put one token on each row; if tokens hold spaces, separate columns with tabs"
            return self._source.error(number, cause, remedy)
        return self._sentences.bad_tag(cells[self._roles.tag], number)


def _is_double_spaced(text: str) -> bool:
    return not any(line.strip() for line in islice(io.StringIO(text), 1, None, 2))


def _cell(cells: Sequence[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""
