"""Offsets that count a record's tokens, as GLiNER's, W2NER's and SpERT's do."""

from collections.abc import Sequence
from dataclasses import replace

from latticener.config.data import option
from latticener.data.formats.offsets import RawDocument
from latticener.data.source import Source, quoted

_LONGEST_GAP = 100


def token_places(tokens: Sequence[str], text: str) -> list[tuple[int, int]]:
    """The start and the end of each. One that the text lacks, such as [UNK], has -1 for both."""
    places, at = [], 0
    folded = lower if len(lower := text.lower()) == len(text) else text
    for token in tokens:
        piece = token.lower() if text.startswith(token, at) else token.lower().removeprefix("##")
        start = folded.find(piece, at, at + len(piece) + _LONGEST_GAP)
        at = at if start < 0 else start + len(piece)
        places.append((start, -1 if start < 0 else at))
    return places


def with_unit(raw_documents: list[RawDocument], source: Source) -> list[RawDocument]:
    """Settle what offsets count where a record has both a text and tokens, and quotes no entity."""
    told = source.options.offsets
    if told == "tokens" or (not told and _count_tokens(raw_documents, source)):
        return [replace(r, unit="tokens") if r.tokens and not r.unit else r for r in raw_documents]
    return raw_documents


def _count_tokens(raw_documents: list[RawDocument], source: Source) -> bool:
    """Offsets in characters soon run past the last token, and those in tokens cut tokens in two."""
    more, past, cuts, spans, question = bool(source.options.inclusive_end), 0, 0, 0, None
    for raw in (raw for raw in raw_documents if raw.tokens and not raw.unit):
        edges = {edge for place in raw.tokens for edge in place}
        for start, end, _, surface, line, *_ in raw.spans:
            if surface:
                return False
            spans, end = spans + 1, end + more
            cuts += not {start, end} <= edges
            if not 0 <= start < end <= len(raw.tokens):
                past += start < end
            elif (start, end) != (other := (raw.tokens[start][0], raw.tokens[end - 1][1])):
                question = question or (line, raw.text[start:end], raw.text[slice(*other)])
    if not question or past >= max(1, cuts):
        return False
    if cuts > max(1, 2 * past) and 4 * cuts >= spans:
        return True
    if source.faults and not source.options.skip_bad:  # They may be what hides the answer.
        raise source.faults[0]
    line, by_character, by_token = question
    raise source.error(
        line,
        f"a span is {quoted(by_character)} if its offsets count characters, and {quoted(by_token)} "
        "if they count tokens",
        f"Give --offsets code-points or {option('offsets', 'tokens')}",
    )
