"""Splitting a spaCy document's tokens, with every annotation left on its own characters."""

from bisect import bisect_left, bisect_right
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc, Span

_INHERITED = [
    "TAG",
    "POS",
    "MORPH",
    "DEP",
    "SENT_START",
    "ENT_IOB",
    "ENT_TYPE",
    "ENT_KB_ID",
    "ENT_ID",
]
_INSIDE, _BEGINS = 1, 3  # Values of ENT_IOB


def split_tokens(doc: Doc, edges: list[int]) -> None:
    """Cut each token that has one of these sorted offsets inside it. Its last part is the head."""
    parts = []
    for token in doc:
        start, end = token.idx, token.idx + len(token)
        cuts = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        parts.append([token.text[a - start : b - start] for a, b in pairwise([start, *cuts, end])])
    sizes = np.array(list(map(len, parts)), int)
    if sizes.sum() == len(doc):
        return
    # spaCy would give each new token what its neighbour had, and leave spans at their old indices.
    values, firsts = doc.to_array(_INHERITED).repeat(sizes, axis=0), [0, *sizes.cumsum().tolist()]
    groups = {
        key: (group, [(own.start, own.end, own.label, own.kb_id, own.id) for own in group])
        for key, group in doc.spans.items()
    }
    _retokenise(doc, parts)
    column, is_later = dict(zip(_INHERITED, values.T, strict=True)), np.ones(len(values), bool)
    is_later[firsts[:-1]] = False
    column["ENT_IOB"][is_later & (column["ENT_IOB"] == _BEGINS)] = _INSIDE
    column["SENT_START"].view(np.int64)[is_later & (column["SENT_START"] != 0)] = -1
    column["DEP"][np.roll(is_later, -1) & (column["DEP"] != 0)] = doc.vocab.strings.add("dep")
    doc.from_array(_INHERITED, values)
    for key, (group, spans) in groups.items():
        moved = [
            Span(doc, firsts[start], firsts[end], label, kb_id=kb_id, span_id=name)
            for start, end, label, kb_id, name in spans
        ]
        doc.spans[key] = type(group)(doc, name=group.name, attrs=group.attrs, spans=moved)


def _retokenise(doc: Doc, parts: list[list[str]]) -> None:
    with doc.retokenize() as retokenizer:
        for token, own in zip(doc, parts, strict=True):
            if last := len(own) - 1:
                heads = [(token, last if token.dep else place) for place in range(len(own))]
                heads[last] = heads[last] if token.head == token else token.head
                lemmas = own if token.lemma else [""] * len(own)
                retokenizer.split(token, own, heads, {"LEMMA": lemmas})
