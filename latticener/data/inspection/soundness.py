"""Signs that a corpus was misread or badly exported, though each of its records is well formed."""

import unicodedata
from collections import Counter
from collections.abc import Container, Iterator, Sequence

from latticener.config.data import option
from latticener.config.lexicon import TextConfig
from latticener.data.source import Source, log_flaws
from latticener.document import Document, Entity
from latticener.files.flaws import Flaw, Flaws
from latticener.lexicon.packaged import jieba_lexicon
from latticener.text.normalise import Normaliser

Mention = tuple[Document, Entity]

_SAMPLE = 2000
_LONE_TYPES, _WITNESSES = 4, 3  # Fewer are no sign of anything.
_SENTENCES = "entities are whole sentences, as where an export cuts only at spaces. Export JSON"
_TYPES = (
    "types occur once each, so they may be the entities' texts or ids. Name the type's key with "
    + option("keys", "label=KEY")
)
_ENDS = (
    "entities seem to end one character early. If each end is the last character, give "
    + option("inclusive_end")
)


def warn_of_suspicions(sources: Sequence[Source]) -> None:
    if sources:
        log_flaws(suspicions(sources, jieba_lexicon(Normaliser.of(TextConfig()))))


def suspicions(sources: Sequence[Source], lexicon: Container[str]) -> Flaws:
    found = Flaws(flaw for source in sources for flaw in _in_one_file(source, lexicon))
    first_seen: dict[str, Document] = {}
    for document in (own for source in sources for own in source.documents):
        first = first_seen.setdefault(document.text, document)
        if _spans(first) != _spans(document) and not (first.partial or document.partial):
            message = "a text comes again with different labels. Keep the right copy"
            found.append(Flaw(message, document.path, document.line))
    return found


def _in_one_file(source: Source, lexicon: Container[str]) -> Iterator[Flaw]:
    mentions = [(document, entity) for document in source.documents for entity in document.entities]
    if source.documents and not mentions:
        yield Flaw("the file has no entities. It may have been exported unlabelled", source.path)
    signs = {
        _SENTENCES: _whole_sentences(mentions),
        _TYPES: _lone_types(mentions),
        _ENDS: _cut_short(mentions[:: len(mentions) // _SAMPLE + 1], lexicon),
    }
    for message, witnesses in signs.items():
        yield from (Flaw(message, document.path, document.line) for document, _ in witnesses)


def _whole_sentences(mentions: Sequence[Mention]) -> Sequence[Mention]:
    whole = [(d, e) for d, e in mentions if e.text.strip(" 。！？") == d.text.strip(" 。！？")]
    return whole if 2 * len(whole) > len(mentions) else []


def _lone_types(mentions: Sequence[Mention]) -> Sequence[Mention]:
    uses = Counter(entity.label for _, entity in mentions)
    lone = [(d, e) for d, e in mentions if uses[e.label] == 1 or e.label == e.text]
    are_texts = all(entity.label == entity.text for _, entity in lone)
    return lone if 2 * len(lone) > len(uses) and (are_texts or len(lone) >= _LONE_TYPES) else []


def _cut_short(mentions: Sequence[Mention], lexicon: Container[str]) -> Sequence[Mention]:
    """Names tend to be words, to close their brackets, and to stand before punctuation."""

    def is_plausible(text: str, start: int, end: int) -> bool:
        kinds = [unicodedata.category(char) for char in text[start:end]]
        if end > len(text) or kinds.count("Ps") != kinds.count("Pe") or kinds[-1] in ("Po", "Zs"):
            return False
        is_word = end - start > 1 and text[start:end] in lexicon
        return is_word or end == len(text) or _is_mark(text[end])

    pairs = [[is_plausible(d.text, e.start, e.end + more) for more in (0, 1)] for d, e in mentions]
    longer = [own for own, pair in zip(mentions, pairs, strict=True) if pair == [False, True]]
    return longer if len(longer) >= _WITNESSES * max(1, pairs.count([True, False])) else []


def _is_mark(char: str) -> bool:
    return unicodedata.category(char)[0] in "PZ"


def _spans(document: Document) -> list[tuple[int, int, str]]:
    return [entity.span for entity in document.entities]
