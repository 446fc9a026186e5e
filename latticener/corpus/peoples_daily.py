"""The People's Daily format: a paragraph on each line, as `word/pos` with `[a/n b/n]nt` groups."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from latticener.corpus.source import Source, quoted
from latticener.document import Document, Entity
from latticener.text.schemes import Span

_TYPES = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
_PARAGRAPH_ID = re.compile(r"\s*[0-9]{8}-[0-9]+-[0-9]+-[0-9]+(?:/m)?(?!\S)")
_TOKEN = re.compile(
    r"(?P<opens>\[(?!/[A-Za-z]))?(?P<word>.+?)(?:\{[a-z0-9]+\})?/(?P<pos>[A-Za-z][A-Za-z0-9]*+)"
    r"(?:\]/?(?P<group_pos>[A-Za-z]++))?"
)
_MAX_TOKEN_LENGTH = 500
_DOUBLE_SURNAMES = re.compile(
    "欧阳|司马|司徒|司空|上官|诸葛|令狐|南宫|东方|皇甫|尉迟|公孙|慕容|长孙|宇文|夏侯|端木|西门|"
    "轩辕|独孤|闻人|澹台|申屠|呼延|钟离|赫连|淳于|鲜于|万俟|太史|濮阳|拓跋"
)
_COMMON_SURNAMES = frozenset(
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾萧田董袁潘蒋蔡余杜叶程苏魏"
    "吕丁任沈姚卢姜崔钟谭陆汪范金廖贾夏韦方白邹孟熊秦邱江尹薛段雷侯史陶黎贺顾毛郝龚邵钱严戴莫孔"
)


class _Token(NamedTuple):
    word: str
    label: str | None
    opens_group: bool
    group_pos: str | None


def looks_like_peoples_daily(text: str) -> bool:
    lines = islice(filter(str.strip, io.StringIO(text[:100_000])), 50)
    pieces = [piece for line in lines for piece in _pieces(line)]
    return 3 * sum(_token(piece) is not None for piece in pieces) > 2 * len(pieces)


def read_peoples_daily(text: str, source: Source) -> None:
    for number, line in enumerate(io.StringIO(text), 1):
        pieces = _pieces(line)
        tokens = [token for token in map(_token, pieces) if token]
        if not tokens and pieces and not source.documents:
            source.warn(number, "skipped as a title or a header")
        elif len(tokens) < len(pieces):
            piece = next(piece for piece in pieces if not _token(piece))
            cause = f"{quoted(piece)} is not a word and its part of speech"
            raise source.error(number, cause, "Write it as in 杭州/ns")
        elif tokens:
            source.documents.append(_paragraph(tokens, number, source))


def _pieces(line: str) -> list[str]:
    paragraph_id = _PARAGRAPH_ID.match(line)
    return line[paragraph_id.end() if paragraph_id else 0 :].split()


@lru_cache(2**16)
def _token(piece: str) -> _Token | None:
    match = _TOKEN.fullmatch(piece) if len(piece) < _MAX_TOKEN_LENGTH else None
    if not match:
        return None
    return _Token(match["word"], _label(match["pos"]), bool(match["opens"]), match["group_pos"])


def _label(pos: str) -> str | None:
    """Later editions refine the tags, as in `nrf` and `nto`."""
    return _TYPES.get(pos[:2].lower())


def _paragraph(tokens: Sequence[_Token], line: int, source: Source) -> Document:
    words = [token.word for token in tokens]
    labels = [token.label for token in tokens]
    spans = list(_groups(tokens, line, source))
    for first, stop, _ in spans:
        labels[first:stop] = [None] * (stop - first)
    spans += _names(words, labels)
    text, offsets = "".join(words), [0, *accumulate(map(len, words))]
    entities = tuple(
        Entity(offsets[first], offsets[stop], label, text[offsets[first] : offsets[stop]])
        for first, stop, label in sorted(spans)
    )
    return Document(text, entities, source.path, line)


def _groups(tokens: Sequence[_Token], line: int, source: Source) -> Iterator[Span]:
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.opens_group:
            opened.append(index)
        if token.group_pos and not opened:
            source.warn(line, "a ] with no [ before it was ignored")
        elif token.group_pos:
            first = opened.pop()
            if label := _label(token.group_pos):
                yield first, index + 1, label
    if opened:
        source.warn(line, "a [ with no ] after it was ignored")


def _names(words: Sequence[str], labels: Sequence[str | None]) -> Iterator[Span]:
    """One-word entities, and the people in each run of surnames and given names."""
    labelled = [(index, label) for index, label in enumerate(labels) if label]
    yield from ((index, index + 1, label) for index, label in labelled if label != "PER")
    people = [index for index, label in labelled if label == "PER"]
    for _, run in groupby(enumerate(people), lambda item: item[1] - item[0]):
        indexes = [index for _, index in run]
        first, stop = indexes[0], indexes[-1] + 1
        if _is_married_name(words[first:stop]):
            yield first, stop, "PER"
            continue
        while first < stop:
            is_surname = len(words[first]) == 1 or _DOUBLE_SURNAMES.fullmatch(words[first])
            length = 2 if is_surname and first + 1 < stop else 1
            yield first, first + length, "PER"
            first += length


def _is_married_name(run: Sequence[str]) -> bool:
    """Two surnames and a given name, as in 陈 方 安生."""
    return [len(word) for word in run] == [1, 1, 2] and run[1] in _COMMON_SURNAMES
