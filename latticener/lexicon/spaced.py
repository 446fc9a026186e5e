"""Word-list lines with no delimiter but spaces, which entries such as `Model 3` hold too."""

from collections import Counter
from collections.abc import Sequence

from latticener.config.lexicon import Column
from latticener.lexicon.fields import (
    PARTS_OF_SPEECH,
    KnownTags,
    frequency_of,
    has_chinese,
    is_number,
)

Fields = tuple[str, int, str | None]


class SpacedLayout:
    """Peels a tag and a frequency off the end of a line, as far as the other lines bear them out.

    Chinese words hold no spaces, so what follows one is good evidence of a column. What follows a
    Latin word may be more of the name. `doubts` gathers the lines that could be read either way.
    """

    def __init__(
        self,
        sample: Sequence[str],
        known: KnownTags,
        columns: Sequence[Column] | None,
        in_a_table: bool,
    ) -> None:
        """`in_a_table` says that the file as a whole has a delimiter, though these lines do not."""
        rows = [line.split() for line in sample]
        self.doubts: list[str] = []
        self._known, self._in_a_table = known, in_a_table
        self._columns = columns if columns or in_a_table else _leading_column(rows, known)
        candidates = [row for row in rows if row[1:] and self._could_be_tag(*row[-2:])]
        self._tagged = 2 * len(candidates) >= len(rows) and self._bear_out_tags(candidates)
        self._maybe_tagged = 2 * sum(map(_has_suffix, rows)) > len(rows) and not in_a_table
        untagged = [row[:-1] if self._ends_in_tag(row) else row for row in rows]
        counted = [row for row in untagged if row[1:] and is_number(row[-1])]
        self._chinese_counted = sum(has_chinese(row[-2]) or is_number(row[-2]) for row in counted)
        self._always_counted = len(counted) >= 0.95 * len(rows) and (
            self._chinese_counted > 0 or len(counted) >= 10
        )
        self._seldom_counted = 2 * len(counted) < len(rows)
        self._all_latin = not any(map(has_chinese, sample))

    def parse(self, line: str) -> Fields:
        tokens = line.split()
        if len(tokens) == 1:
            return line, 0, None
        if self._columns:
            return self._parse_as_told(line, tokens, self._columns)

        frequency, tag = 0, None
        # HanLP puts the tag first, and may go on with rarer ones: `word n 100 v 3`.
        while len(tokens) > 2 and tokens[-2] in self._known and is_number(tokens[-1]):
            frequency, tag = frequency_of(tokens.pop()) or 0, tokens.pop()
        if tag:
            return " ".join(tokens), frequency, tag

        if self._ends_in_tag(tokens):
            tag = tokens.pop()
        elif self._maybe_tagged and _has_suffix(tokens):
            self.doubts.append(line)
        count = frequency_of(tokens[-1]) if tokens[1:] else None
        if count is not None and self._is_frequency(line, tokens, tag):
            frequency = count
            tokens.pop()
        return " ".join(tokens), frequency, tag

    def _bear_out_tags(self, rows: list[list[str]]) -> bool:
        """Whether most of these rows end in what is known, or repeats, or follows a count."""
        endings = Counter(row[-1] for row in rows)
        borne_out = sum(
            row[-1] in self._known or endings[row[-1]] > 1 or (len(row) > 2 and is_number(row[-2]))
            for row in rows
        )
        return 2 * borne_out >= len(rows)

    def _could_be_tag(self, before: str, token: str) -> bool:
        if token in self._known or (token.isupper() and _looks_like_tag(token)):
            return True
        if is_number(token) or (token.isascii() and not _looks_like_tag(token)):
            return False  # Pro, Inc. and Oak are parts of names.
        return is_number(before) or has_chinese(before)

    def _ends_in_tag(self, tokens: list[str]) -> bool:
        if len(tokens) < 2:
            return False
        before, token = tokens[-2:]
        if self._tagged:
            return self._could_be_tag(before, token)
        after_column = has_chinese(before) or (len(tokens) > 2 and is_number(before))
        return token in self._known and (after_column or (token.isupper() and len(token) > 1))

    def _is_frequency(self, line: str, tokens: list[str], tag: str | None) -> bool:
        before, number = tokens[-2:]
        if self._in_a_table and tag is None:
            if has_chinese(before):
                self.doubts.append(line)
            return False
        if self._always_counted or tag in PARTS_OF_SPEECH:
            return True
        if has_chinese(before) or (len(tokens) > 2 and is_number(before)):
            if self._seldom_counted and tag is None:
                self.doubts.append(line)
            return True
        if self._chinese_counted or (self._all_latin and not self._seldom_counted):
            self.doubts.append(line)
        # Where only some lines have a count, a short number is more likely a model's: `Model 3`.
        return self._chinese_counted > 0 and len(number) > 2

    def _parse_as_told(self, line: str, tokens: list[str], columns: Sequence[Column]) -> Fields:
        fields: dict[Column, str] = {}
        at = columns.index("word")
        ends = [(0, column) for column in columns[:at]] + [(-1, c) for c in columns[:at:-1]]
        for end, column in ends:
            fits = column == "skip" or is_number(tokens[end]) == (column == "frequency")
            if fits and tokens[1:]:
                fields[column] = tokens.pop(end)
        word = " ".join(tokens) if fields else line
        return word, frequency_of(fields.get("frequency", "")) or 0, fields.get("tag")


def _leading_column(rows: list[list[str]], known: KnownTags) -> list[Column] | None:
    """Recognise lists that put the count first, as `uniq -c` does, or the entity type."""
    firsts = [row[0] for row in rows if row[1:]]
    if len(firsts) == len(rows) > 1 and not all(is_number(row[-1]) for row in rows):
        if all(map(is_number, firsts)):
            return ["frequency", "word"]
        if all(map(known.is_type, firsts)):
            return ["tag", "word"]
    return None


def _has_suffix(tokens: list[str]) -> bool:
    """Whether a Chinese word, and perhaps a number, are followed by one more word."""
    rest = tokens[:-2] if len(tokens) > 2 and is_number(tokens[-2]) else tokens[:-1]
    return bool(rest) and has_chinese(rest[-1]) and tokens[-1][0].isalpha()


def _looks_like_tag(token: str) -> bool:
    """Whether an ASCII token is all in one case, as `ORG`, `nz` and `PER.NAM` are."""
    return len(token) > 1 and token[0].isalpha() and (token.isupper() or token.islower())
