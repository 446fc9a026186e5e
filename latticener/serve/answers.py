"""The model's work for a batch of requests, down to the bytes of each answer."""

import json
from collections.abc import Sequence
from typing import Any

from latticener.document import Document
from latticener.explanation.drawing import draw_lattice
from latticener.serve.queries import ExplainQuery, PredictQuery
from latticener.tagging.tagger import Tagger


def predictions(tagger: Tagger, queries: Sequence[PredictQuery]) -> list[bytes]:
    found = iter(tagger.predict([text for query in queries for text in query.inputs]))
    answers = []
    for query in queries:
        records = []
        for text in query.inputs:
            kept = (entity for entity in next(found) if (entity.score or 0) >= query.threshold)
            records.append(Document(text, tuple(kept)).to_json())
        answers.append(_encoded(records if query.text is None else records[0]))
    return answers


def explanations(tagger: Tagger, queries: Sequence[ExplainQuery]) -> list[bytes]:
    explained = (tagger.explain(query.text) for query in queries)
    return [_encoded(e.to_json() | {"svg": draw_lattice(e, tagger.labels)}) for e in explained]


def warm_up(tagger: Tagger) -> None:
    """Compile or load every kernel now, so that the first request is as quick as the rest."""
    sentence = "张伟在南京市长江大桥附近的中国银行工作。"
    tagger.predict([sentence] * 64)
    tagger.explain(sentence)


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")
