"""A paragraph on each line as `word/tag`: People's Daily with its `[a/n b/n]nt`, LAC and LTP."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, islice
from typing import NamedTuple

from latticener.config.data import option
from latticener.data.formats.tagged import TaggedSentences
from latticener.data.source import Source, quoted
from latticener.document import Document, Entity
from latticener.text.schemes import OUTSIDE, Span, parse_tag

_PEKING = {"nr": "PER", "ns": "LOC", "nt": "ORG"}
_LTP = {"nh": "PER", "np": "PER", "ns": "LOC", "ni": "ORG"}  # And THULAC. Here nt is a time.
_TYPE = re.compile(r"[A-Z]{3,}\S*|per|loc|org|gpe|\w+_\w+|[^\0-\x7f]+")
_TREEBANKS = {"NN", "VV", "PU", "NOUN", "VERB", "PUNCT", "PROPN"}
_COMMON_PARTS = {"n", "v", "w", "p", "r", "u", "a", "d", "m"}
_PARAGRAPH_ID = re.compile(r"\s*[0-9]{8}-[0-9]+-[0-9]+-[0-9]+(?:/m)?(?!\S)")
_TOKEN = re.compile(
    r"(?P<opens>\[(?!/\w))?(?P<word>.+?)(?:\{[a-z0-9]+\})?/(?P<pos>[^\W\d_][\w.-]*+)"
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
    pos: str
    opens_group: bool
    group_pos: str | None


def looks_like_word_tags(text: str) -> bool:
    lines = islice(filter(str.strip, io.StringIO(text[:100_000])), 50)
    pieces = [piece for line in lines for piece in _pieces(line)]
    return 3 * sum(_token(piece) is not None for piece in pieces) > 2 * len(pieces)


def read_word_tags(text: str, source: Source) -> None:
    paragraphs: dict[int, list[_Token]] = {}
    for number, line in enumerate(io.StringIO(text), 1):
        pieces = _pieces(line)
        tokens = [token for token in map(_token, pieces) if token]
        if not tokens and pieces and not paragraphs:
            source.warn(number, "skipped as a title or a header")
        elif len(tokens) < len(pieces):
            piece = next(piece for piece in pieces if not _token(piece))
            cause = f"{quoted(piece)} is not a word and its part of speech"
            source.faults.append(source.error(number, cause, "Write it as in 杭州/ns"))
        elif tokens:
            paragraphs[number] = tokens
    used = {tag for own in paragraphs.values() for t in own for tag in (t.pos, t.group_pos) if tag}
    if all(map(parse_tag, used)):  # As in 杭/B-LOC
        sentences = TaggedSentences(source, used)
        for number, own in paragraphs.items():
            tags = [sentences.parse(token.pos) or OUTSIDE for token in own]
            sentences.add([token.word for token in own], tags, [number] * len(own))
        sentences.finish()
    else:
        types = _entity_types(used, source)
        source.documents = [
            _paragraph(own, types, line, source) for line, own in paragraphs.items()
        ]


def _entity_types(tags: set[str], source: Source) -> dict[str, str]:
    """The type that each tag stands for. One that the user renames is a type too."""
    named = {tag: tag for tag in tags if tag in source.options.labels}
    if tags & _TREEBANKS:
        if not named:
            cause = "these are a Treebank's tags, where NR or PROPN is any kind of name"
            raise source.error(None, cause, f"Say what to keep, with {option('labels', 'NR=NAME')}")
        return named
    is_ltp = not tags.isdisjoint(("nh", "np", "ni", "wp")) and "nr" not in tags
    usual = _LTP if is_ltp else _PEKING
    # Later editions refine the tags, as in `nrf` and `nto`.
    refined = {tag: usual.get(tag[:2].lower(), "") for tag in tags}
    has_parts = not tags.isdisjoint(_COMMON_PARTS)  # Then a long tag is one too, such as `vshi`.
    own = [tag for tag in tags if _TYPE.fullmatch(tag) or (len(tag) > 3 and not has_parts)]
    return refined | named | {tag: tag for tag in own if tag != "nrfg"}


def _pieces(line: str) -> list[str]:
    paragraph_id = _PARAGRAPH_ID.match(line)
    return line[paragraph_id.end() if paragraph_id else 0 :].split()


@lru_cache(2**16)
def _token(piece: str) -> _Token | None:
    match = _TOKEN.fullmatch(piece) if len(piece) < _MAX_TOKEN_LENGTH else None
    if not match:
        return None
    return _Token(match["word"], match["pos"], bool(match["opens"]), match["group_pos"])


def _paragraph(
    tokens: Sequence[_Token], types: Mapping[str, str], line: int, source: Source
) -> Document:
    words = [token.word for token in tokens]
    labels = [types.get(token.pos) for token in tokens]
    spans = [(a, b, types[pos]) for a, b, pos in _groups(tokens, line, source) if types.get(pos)]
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
            yield opened.pop(), index + 1, token.group_pos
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
