"""From tokens and their tags to documents. Columns and token lists share this."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from latticener.config.data import option
from latticener.data.source import Source, quoted
from latticener.document import Document, Entity
from latticener.errors import InputError
from latticener.text.schemes import CLOSING, OPENING, Tag, are_suffixed, parse_tag, to_spans

STRAY_TAG = "broken tags: an inner tag has no B- before it, so it opens an entity"
UNCLOSED_TAG = "broken tags: an entity has no closing tag, so it ends with its last inner one"

_FORBIDDEN = {"bio": [STRAY_TAG], "iob1": [], None: []}  # Other schemes forbid both.
_TAG_NUMBER = re.compile(r"[0-9]{1,6}")
_POSITIONED = re.compile(r"(.[^0-9]{0,15})([0-9]{1,3})", re.DOTALL)


def is_tag_number(text: str) -> bool:
    return bool(_TAG_NUMBER.fullmatch(text))


def have_position_digits(tokens: Sequence[str]) -> bool:
    """Whether each character has its place in its word glued on, as in Weibo's `杭0 州1`."""
    matches = [match for token in tokens if (match := _POSITIONED.fullmatch(token))]
    return (
        len(matches) > 0.9 * len(tokens)
        and any(match[2] == "0" for match in matches)
        and not all(token.isascii() for token in tokens)
    )


def without_position(token: str) -> str:
    match = _POSITIONED.fullmatch(token)
    return match[1] if match else token


def repaired(source: Source, scheme: str | None) -> set[tuple[int, int]]:
    """The document's index and the start of each entity that is not well formed in `scheme`."""
    kinds = _FORBIDDEN.get(scheme, source.repairs)
    return {place for kind in kinds for place in source.repairs.get(kind, ())}


class TaggedSentences:
    """Collects a file's sentences, then names its scheme and its broken tags."""

    def __init__(self, source: Source, sample_tags: Iterable[str]) -> None:
        self._source = source
        self._suffixed = are_suffixed([*sample_tags, *source.options.tag_names])
        self._positions: set[str] = set()
        self._opens_with_b = False
        self._broken = source.repairs = {STRAY_TAG: {}, UNCLOSED_TAG: {}}

    def parse(self, text: str) -> Tag | None:
        names = self._source.options.tag_names
        if is_tag_number(text) and int(text) < len(names):
            text = names[int(text)]
        return parse_tag(text, suffixed=self._suffixed)

    def bad_tag(self, text: str, line: int) -> InputError:
        names = self._source.options.tag_names
        if is_tag_number(text) and int(text) < len(names):
            cause = f"the tag name {quoted(names[int(text)])} is not a tag"
        elif is_tag_number(text):
            return self._source.error(
                line,
                f"the tag {text} is a number, and has no name",
                f"List the tags in their order with {option('tag_names', 'O,B-PER,I-PER,...')}",
            )
        else:
            cause = f"{quoted(text)} is not a tag"
        return self._source.error(line, cause, "Write O, or a position and a type such as B-PER")

    def add(
        self, tokens: Sequence[str], tags: Sequence[Tag], lines: Sequence[int], meta: Any = ()
    ) -> None:
        """Add a sentence. `lines` holds each token's line, or one line if there are no tokens."""
        if "" in tokens:  # Editors and spreadsheets trim a space away.
            self._source.warn(lines[tokens.index("")], "an empty token was read as a space")
            tokens = [token or " " for token in tokens]
        text = "".join(tokens)
        entities = []
        if spans := list(to_spans(tags)):
            offsets = [0, *accumulate(map(len, tokens))]
            for first, stop, label in spans:
                start, end = offsets[first], offsets[stop]
                for message, at in self._breaks(tags, first, stop):
                    self._broken[message][len(self._source.documents), start] = lines[at]
                entities.append(Entity(start, end, label, text[start:end]))
        place = self._source.path, lines[0]
        self._source.documents.append(
            Document(text, tuple(entities), *place, dict(meta), lines=_by_offset(lines, tokens))
        )

    def finish(self) -> None:
        self._source.scheme = self._scheme()
        for message in _FORBIDDEN.get(self._source.scheme, self._broken):
            for line in self._broken[message].values():
                self._source.warn(line, message)

    def _breaks(self, tags: Sequence[Tag], first: int, stop: int) -> Iterator[tuple[str, int]]:
        """What would be broken in the strictest scheme. `finish` knows which one it is."""
        self._positions.update(tag.position for tag in tags[first:stop])
        if tags[first].position not in OPENING:
            yield STRAY_TAG, first
        elif first == 0 or tags[first - 1].label != tags[first].label:
            self._opens_with_b = True
        if tags[stop - 1].position not in CLOSING:
            yield UNCLOSED_TAG, stop - 1

    def _scheme(self) -> str | None:
        for scheme, telling in ("bmes", "M"), ("bilou", "LU"), ("bioes", "ES"):
            if self._positions.intersection(telling):
                return scheme
        if not self._positions:
            return None
        return "bio" if self._opens_with_b else "iob1"


def _by_offset(lines: Sequence[int], tokens: Sequence[str]) -> Sequence[int]:
    """Each character's line, in little memory."""
    if lines[0] == lines[-1]:
        return ()
    if len(rows := range(lines[0], lines[-1] + 1)) == len(tokens) == sum(map(len, tokens)):
        return rows
    return array("L", (line for line, token in zip(lines, tokens, strict=True) for _ in token))
