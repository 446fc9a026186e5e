"""PaddleNLP's UIE: a record for each text and each prompt, which is most often an entity type."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from latticener.data.formats import keys
from latticener.data.formats.json_values import JsonRecord, whole_characters
from latticener.data.formats.offsets import RawDocument, RawSpan, place_spans
from latticener.data.formats.span_items import read_span
from latticener.data.source import Source

_KEYS = "content", "result_list", "prompt"
_CHOICES = re.compile(r"\[.+\]$")  # As in 情感倾向[正向,负向]


def is_prompt(record: dict[str, Any]) -> bool:
    return all(key in record for key in _KEYS)


def read_prompts(records: Sequence[JsonRecord], source: Source) -> None:
    """The records of one text are joined, wherever they stand, since its script shuffles them."""
    firsts: dict[str, JsonRecord] = {}
    answers: dict[str, list[RawSpan]] = defaultdict(list)
    for line, record in records:
        with source.record():
            match record:
                case {"content": str(text), "result_list": list(results), "prompt": str(prompt)}:
                    text = whole_characters(text, line, source)
                case _:
                    remedy = "Give it a content, a result_list and a prompt"
                    raise source.error(line, "this is not a record of UIE's", remedy)
            if _CHOICES.search(prompt):
                source.warn(line, "skipped a prompt that asks for a class")
                continue
            firsts.setdefault(text, (line, record))
            for result in results:
                typed = result | {"label": prompt} if isinstance(result, dict) else result
                answers[text] += read_span(typed, text, line, source)
    raw_documents = [
        RawDocument(text, _entities(answers[text], source), line, False, keys.meta_of(own, *_KEYS))
        for text, (line, own) in firsts.items()
    ]
    source.documents = place_spans(raw_documents, source)


def _entities(spans: list[RawSpan], source: Source) -> list[RawSpan]:
    """A relation's prompt names an entity of its text, as in 林小禾的母校."""
    names = {span.surface for span in spans}
    heads, tails = tuple(f"{name}的" for name in names), tuple(f" of {name}" for name in names)
    kept = []
    for span in spans:
        if span.label.startswith(heads) or span.label.endswith(tails):
            source.warn(span.line, "skipped a prompt that asks for a relation")
        else:
            kept.append(span)
    return kept
