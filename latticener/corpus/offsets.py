"""Placing spans in their text, whichever way their tool counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from latticener.config.data import option
from latticener.corpus.source import Source, quoted
from latticener.document import Document, Entity
from latticener.errors import InputError

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class RawSpan(NamedTuple):
    """A span as its file gives it. `surface` is the entity's text, if the file has it."""

    start: int
    end: int
    label: str
    surface: str | None
    line: int
    score: float | None = None


@dataclass(frozen=True, slots=True)
class RawDocument:
    """`inclusive_end` is None unless the format fixes it."""

    text: str
    spans: Sequence[RawSpan]
    line: int | None
    inclusive_end: bool | None = None


class _Convention(NamedTuple):
    inclusive_end: bool
    utf16: bool
    crlf_is_one: bool  # As in a browser, or before git or an editor changed the line ends.


def place_spans(raw_documents: Sequence[RawDocument], source: Source) -> list[Document]:
    """The entities' own texts settle how a file counts. Failing that, the options do."""
    convention = _likeliest_convention(raw_documents, source)
    return [_document(raw, convention, source) for raw in raw_documents]


def _likeliest_convention(raw_documents: Sequence[RawDocument], source: Source) -> _Convention:
    inclusive, utf16 = bool(source.options.inclusive_end), source.options.offsets == "utf-16"
    witnesses = [raw for raw in raw_documents if any(span.surface for span in raw.spans)]
    misfits = {}
    for choices in product((inclusive, not inclusive), (utf16, not utf16), (False, True)):
        convention = _Convention(*choices)
        misfits[convention] = sum(_entities(raw, convention).count(None) for raw in witnesses)
        if not misfits[convention]:
            break
    return min(misfits, key=misfits.__getitem__)


def _document(raw: RawDocument, convention: _Convention, source: Source) -> Document:
    entities = _entities(raw, convention)
    if all(span.surface for span in raw.spans):
        if None in entities:  # One project may have been labelled in two versions of a tool.
            recounted = _entities(raw, convention._replace(utf16=not convention.utf16))
            entities = entities if None in recounted else recounted
    elif source.options.offsets is None and _ASTRAL.search(raw.text, 0, _reach(raw)):
        source.warn(
            raw.line,
            "the text has characters past U+FFFF, which some tools count as two. Offsets were read "
            f"as {'UTF-16 units' if convention.utf16 else 'code points'}. Say which is right with "
            f"{option('offsets', 'utf-16 or code-points')}",
        )
    if None in entities:
        raise _misfit(raw, entities.index(None), convention, source)
    unique = {entity.span: entity for entity in entities if entity}
    return Document(raw.text, tuple(unique[span] for span in sorted(unique)), source.path, raw.line)


def _reach(raw: RawDocument) -> int:
    return max(0, min(len(raw.text), max(span.end for span in raw.spans) + 1))


def _entities(raw: RawDocument, convention: _Convention) -> list[Entity | None]:
    """Place each span, or give None where it does not fit."""
    indexes = _indexes(raw.text, convention)
    inclusive = convention.inclusive_end if raw.inclusive_end is None else raw.inclusive_end
    entities: list[Entity | None] = []
    for span in raw.spans:
        bounds = _bounds(span.start, span.end + inclusive, indexes)
        text = raw.text[slice(*bounds)] if bounds else ""
        fits = bounds and (not span.surface or _same_text(text, span.surface))
        entities.append(Entity(*bounds, span.label, text, span.score) if bounds and fits else None)
    return entities


def _indexes(text: str, convention: _Convention) -> Sequence[int | None]:
    """The index in `text` of each offset. An offset in the middle of a character has none."""
    widens = convention.utf16 and _ASTRAL.search(text)
    if not widens and not (convention.crlf_is_one and "\r\n" in text):
        return range(len(text) + 1)
    indexes: list[int | None] = []
    for index, char in enumerate(text):
        if not (convention.crlf_is_one and char == "\n" and text[index - 1 : index] == "\r"):
            indexes += [index, None] if widens and char > "\uffff" else [index]
    return [*indexes, len(text)]


def _bounds(start: int, end: int, indexes: Sequence[int | None]) -> tuple[int, int] | None:
    if not 0 <= start < end < len(indexes):
        return None
    first, stop = indexes[start], indexes[end]
    return None if first is None or stop is None else (first, stop)


def _same_text(text: str, surface: str) -> bool:
    """Tools trim an entity's text, and write its line breaks as spaces or as a backslash and n."""
    return text == surface or "".join(text.split()) == "".join(surface.replace("\\n", "").split())


def _misfit(raw: RawDocument, index: int, convention: _Convention, source: Source) -> InputError:
    span = raw.spans[index]
    inclusive = convention.inclusive_end if raw.inclusive_end is None else raw.inclusive_end
    end, indexes = span.end + inclusive, _indexes(raw.text, convention)
    if bounds := _bounds(span.start, end, indexes):
        found = raw.text[slice(*bounds)]
        fault = f"covers {quoted(found)}, but the file says that it is {quoted(span.surface)}"
    elif end >= len(indexes):
        fault = f"runs past the end of the text, which has {len(raw.text)} characters"
    elif span.start < 0:
        fault = "starts before the text"
    else:
        fault = "is empty or backwards" if span.start >= end else "cuts a character in two"
    remedy = "Correct its offsets, which count from 0"
    if not span.surface:
        if _entities(raw, convention._replace(inclusive_end=not inclusive))[index]:
            flag = "--no-inclusive-end" if inclusive else "--inclusive-end"
            meaning = "one past the last character" if inclusive else "the last character"
            remedy += f". If each end is {meaning}, give {flag} (data.inclusive_end in a config)"
        elif _entities(raw, convention._replace(utf16=not convention.utf16))[index]:
            unit = "code-points" if convention.utf16 else "utf-16"
            remedy += f". If the file counts {unit}, give {option('offsets', unit)}"
    cause = f"the {span.label} span from {span.start} to {span.end} {fault}"
    return source.error(span.line, cause, remedy)
