"""Spans to tags and back, in BIO, IOB1, BIOES, BMES and BILOU."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from latticener.document import Span

# The letters for an entity's first, inner and last token, and for an entity of one token.
_LETTERS = {
    "bio": ("B", "I", "I", "B"),
    "iob1": ("I", "I", "I", "I"),
    "bioes": ("B", "I", "E", "S"),
    "bmes": ("B", "M", "E", "S"),
    "bilou": ("B", "I", "L", "U"),
}
SCHEMES = tuple(_LETTERS)
OPENING = frozenset("BSU")
CLOSING = frozenset("ELSU")

_POSITION, _LABEL = r"(?P<position>[BIMELSUbimelsu])", r"(?P<label>\S(?:.*\S)?)"
_PREFIXED = re.compile(f"{_POSITION}[-_]{_LABEL}")
_SUFFIXED = re.compile(f"{_LABEL}[-_]{_POSITION}")
_SECOND_TAG = re.compile(r"[\s\x02](?:O(?!\w)|[BIMELSU][-_])")
_MAX_TAG_LENGTH = 500


class Tag(NamedTuple):
    """A token's place in an entity, as an upper-case letter, and the entity's type."""

    position: str
    label: str


OUTSIDE = Tag("O", "")


def parse_tag(text: str, *, suffixed: bool = False) -> Tag | None:
    """Read `B-PER`, `b_PER`, `PER-B` or `O`. `suffixed` settles a doubt such as `e-mail-B`."""
    if text in ("O", "o"):
        return OUTSIDE
    if len(text) > _MAX_TAG_LENGTH or _SECOND_TAG.search(text):
        return None
    likely, other = (_SUFFIXED, _PREFIXED) if suffixed else (_PREFIXED, _SUFFIXED)
    match = likely.fullmatch(text) or other.fullmatch(text)
    return Tag(match["position"].upper(), " ".join(match["label"].split())) if match else None


def are_suffixed(tags: Iterable[str]) -> bool:
    """Whether a file's tags put the position last, as in `PER-B`."""
    lead = sum(bool(_SUFFIXED.fullmatch(tag)) - bool(_PREFIXED.fullmatch(tag)) for tag in set(tags))
    return lead > 0


def to_tags(spans: Iterable[Span], length: int, scheme: str = "bioes") -> list[str]:
    """Tag `length` tokens. The spans are in order and do not overlap."""
    first, inner, last, single = _LETTERS[scheme]
    tags = ["O"] * length
    previous_end, previous_label = -1, ""
    for start, end, label in spans:
        positions = single if end - start == 1 else first + inner * (end - start - 2) + last
        if scheme == "iob1" and start == previous_end and same_type(label, previous_label):
            positions = "B" + positions[1:]
        tags[start:end] = [f"{position}-{label}" for position in positions]
        previous_end, previous_label = end, label
    return tags


def to_spans(tags: Sequence[Tag]) -> Iterator[Span]:
    """Find the entities in tags of any scheme. A stray inner tag opens one, as in conlleval."""
    start, end, open_label = 0, 0, ""
    for index, (position, label) in [item for item in enumerate(tags) if item[1].label]:
        if open_label and (index > end or position in OPENING or not same_type(label, open_label)):
            yield start, end, open_label
            open_label = ""
        if not open_label:
            start, open_label = index, label
        end = index + 1
        if position in CLOSING:
            yield start, end, open_label
            open_label = ""
    if open_label:
        yield start, end, open_label


def fold_label(label: str) -> str:
    """The form in which `ORG`, `org` and `ＯＲＧ` are one."""
    return unicodedata.normalize("NFKC", label).casefold()


def same_type(one: str, other: str) -> bool:
    return one == other or one.casefold() == other.casefold()
