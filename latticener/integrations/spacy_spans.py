"""Spans that keep their characters, scores and values through what spaCy does to a document."""

import struct
import weakref
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup


def add_extension(name: str) -> None:
    """Make `span._.name`, unless another component has."""
    if not Span.has_extension(name):
        Span.set_extension(name, getter=partial(_get, name), setter=partial(_set, name))


def _get(name: str, span: Span) -> Any:
    return span.doc.user_data.get(_key(name, span))


def _set(name: str, span: Span, value: Any) -> None:
    span.doc.user_data[_key(name, span)] = value


def _key(name: str, span: Span) -> tuple[str, str, int, int]:
    """In spaCy's own shape, which it shifts as documents are joined or cut, but with the type."""
    return "._.", f"{name} of {span.label_}", span.start_char, span.end_char


class AnchoredSpans(SpanGroup):
    """When tokens are merged or split, spaCy leaves a group's spans at their old indices."""

    def __init__(self, doc: Doc, *, name: str, attrs: Any, spans: Sequence[Span]) -> None:
        super().__init__(doc, name=name, attrs=attrs, spans=spans)
        self._document, self._tokens = weakref.ref(doc), len(doc)

    @property
    def attrs(self) -> dict[str, Any]:
        self._follow()
        return super().attrs

    @attrs.setter
    def attrs(self, attrs: dict[str, Any]) -> None:
        SpanGroup.attrs.__set__(self, attrs)

    def __len__(self) -> int:
        self._follow()
        return super().__len__()

    def __getitem__(self, index: int) -> Span:
        self._follow()
        return super().__getitem__(index)

    def __iter__(self) -> Iterator[Span]:
        return (self[index] for index in range(len(self)))

    def to_bytes(self) -> bytes:
        self._follow()
        return super().to_bytes()

    def _follow(self) -> None:
        """Find each span by its characters. One that now ends inside a token is dropped."""
        if (doc := self._document()) is None or self._tokens == len(doc):
            return
        self._tokens = len(doc)
        # spaCy refuses to give a span whose indices are out of range, but it will save one.
        saved = b"".join(srsly.msgpack_loads(super().to_bytes())["spans"])
        moved = (
            doc.char_span(start, end, label, kb_id, span_id=name)
            for name, kb_id, label, _, _, start, end in struct.iter_unpack(">QQQllll", saved)
        )
        spans = [span for span in moved if span is not None]
        attrs = self.attrs | {"scores": [span._.score for span in spans]}
        self.from_bytes(SpanGroup(doc, name=self.name, attrs=attrs, spans=spans).to_bytes())
