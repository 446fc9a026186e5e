"""Word-list lines that are no table's rows, where a field may be the end of a name: `Model 3`."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from latticener.config.lexicon import Column
from latticener.files.tables import Row
from latticener.lexicon.fields import (
    PARTS_OF_SPEECH,
    Fields,
    KnownTags,
    column_headed,
    has_chinese,
    is_number,
)

_GAP = r"\s,;|:/，；："
_LAST_PIECE = re.compile(rf"(.*[^{_GAP}])([{_GAP}]++)([^{_GAP}]+)")
_LAST_THOUSANDS = re.compile(r"(.*\S)(\s++)(\d{1,3}(?:,\d{3})+)")
_TAG_SHAPE = re.compile(r"[^\W\d][^\s\d]*[^\s\d.]")


def line_reader(
    sample: Sequence[Row], columns: Sequence[Column] | None, header: list[str], known: KnownTags
) -> Callable[[str], Fields]:
    lines = [cells[0] for _, cells in sample if not cells[1:]]
    in_a_table = len(lines) < len(sample) / (1 if header else 2)
    pieces = [line.split() for line in lines]
    if not columns and len(lines) == len(sample):
        if "word" in (named := [column_headed(cell) or "skip" for cell in header]):
            columns = named
        elif all(row[1:] for row in pieces) and not all(is_number(row[-1]) for row in pieces):
            # `uniq -c` puts the count first, and some people the type.
            if all(is_number(row[0]) for row in pieces) and pieces[1:]:
                return lambda line: _as_told(("frequency", "word"), line)._replace(doubtful=True)
            if all(known.is_type(row[0]) for row in pieces) and pieces[1:]:
                columns = "tag", "word"
    return partial(_as_told, columns) if columns else _Peeler(lines, known, in_a_table)


def _as_told(columns: Sequence[Column], line: str) -> Fields:
    """Take the columns from both ends, so that the word may hold spaces."""
    pieces, at = line.split(), columns.index("word")
    ends = [(0, column) for column in columns[:at]] + [(-1, column) for column in columns[:at:-1]]
    found = {
        column: pieces.pop(end)
        for end, column in ends
        if pieces[1:] and (column == "skip" or is_number(pieces[end]) == (column == "frequency"))
    }
    word = " ".join(pieces) if found else line
    return Fields(word, found.get("frequency", ""), found.get("tag", ""))


class _Peeler:
    """Takes a tag and a count off the end of a line. What most lines end in is a column."""

    def __init__(self, sample: Sequence[str], known: KnownTags, in_a_table: bool) -> None:
        self._known, self._in_a_table = known, in_a_table
        endings = [self._peel(line, any_tag=True) for line in sample]
        uses = Counter(fields.tag for fields in endings)
        borne_out = [f for f in endings if known.is_tag(f.tag) or uses[f.tag] > 1 or f.frequency]
        self._suffixed = 2 * uses[""] < len(sample)
        self._tagged = 2 * sum(bool(fields.tag) for fields in borne_out) > len(sample)
        counted = [f for line in sample if (f := self._peel(line, self._tagged)).frequency]
        self._counted = len(counted) >= 0.95 * len(sample) and len(sample) > 1
        self._chinese_counted = any(has_chinese(fields.word[-1]) for fields in counted)
        # Only a count has a part of speech or another number beside it.
        self._proven = any(f.tag in PARTS_OF_SPEECH or _ends_in_number(f.word) for f in counted)

    def __call__(self, line: str) -> Fields:
        if line.isalnum() or len(line) > 1000 or not _LAST_PIECE.fullmatch(line):
            return Fields(line)
        word, count, tag, doubtful = self._peel(line, self._tagged)
        if not count:
            is_kept_whole = self._suffixed and not tag and self._peel(line, any_tag=True).tag
            is_lone_letter = len(tag) == 1 and not self._tagged  # As in 维生素 c
            return Fields(word, "", tag, doubtful or bool(is_kept_whole) or is_lone_letter)
        if tag in PARTS_OF_SPEECH or not line[len(word)].isspace():
            return Fields(word, count, tag, doubtful)
        is_likely = self._counted or has_chinese(word[-1]) or _ends_in_number(word)
        if self._in_a_table and not tag:
            return Fields(line, doubtful=is_likely)
        # Where only some lines have a count, a short number is more likely a model's.
        if is_likely or (self._chinese_counted and len(count) > 2):
            return Fields(word, count, tag, doubtful or not (is_likely and self._proven))
        name = line[: line.index(count, len(word)) + len(count)]
        return Fields(name, "", tag, doubtful or self._chinese_counted)

    def _peel(self, line: str, any_tag: bool) -> Fields:
        word, count, tag = line[:1000], "", ""
        while last := _LAST_THOUSANDS.fullmatch(word) or _LAST_PIECE.fullmatch(word):
            rest, gap, piece = last.groups()
            set_apart = has_chinese(rest[-1]) or _ends_in_number(rest)
            if is_number(piece) and (gap.isspace() or tag or (gap in ",;|，；" and set_apart)):
                # HanLP puts the tag first, and may go on with rarer ones: `word n 100 v 3`.
                if count and not (tag and rest.split()[-1] in PARTS_OF_SPEECH):
                    break
                word, count, tag = rest, piece, "" if count else tag
            elif not tag and self._is_tag(piece, set_apart or bool(count), any_tag and not count):
                word, tag = rest, piece
            else:
                break
        return Fields(word, count, tag, bool(tag) and not self._known.is_tag(tag))

    def _is_tag(self, piece: str, set_apart: bool, any_tag: bool) -> bool:
        """After a Latin word, `c` and `Oak` are more of the name."""
        stands_out = set_apart or (piece.isupper() and len(piece) > 1)
        if self._known.is_tag(piece):
            return stands_out or any_tag
        return any_tag and stands_out and bool(_TAG_SHAPE.fullmatch(piece))


def _ends_in_number(text: str) -> bool:
    return " " in text and is_number(text.split()[-1])
