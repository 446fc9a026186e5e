"""The model's work for a batch of requests, down to the bytes of each answer."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

from latticener.document import Document
from latticener.serve.queries import ExplainQuery, PredictQuery, Query
from latticener.tagging.arguments import typed_names
from latticener.tagging.editing import with_words
from latticener.tagging.explaining import explain
from latticener.tagging.explanation.cropping import cropped
from latticener.tagging.explanation.drawing import draw_lattice
from latticener.tagging.tagger import Tagger
from latticener.text.utf16 import Utf16


class Order(NamedTuple):
    """What to tag, and what makes the answer's JSON out of the tagged documents."""

    query: PredictQuery
    shape: Callable[[list[Document]], Any]


def predictions(tagger: Tagger, orders: Sequence[Order]) -> list[bytes]:
    """The requests that bring no words share one pass for each day that they name."""
    plain = defaultdict[date | None, list[str]](list)
    for query, _ in orders:
        if not query.words:
            plain[query.today] += query.inputs
    shared = {day: iter(tagger.predict(texts, today=day)) for day, texts in plain.items()}
    answers = []
    for query, shape in orders:
        own, documents = _tagger_for(tagger, query), []
        found = own.predict(query.inputs, today=query.today) if query.words else shared[query.today]
        types, least = own.labels, query.threshold
        for text, entities in zip(query.inputs, found, strict=False):
            kept = (e for e in entities if (e.score or 0) >= least and e.label in types)
            documents.append(Document(text, tuple(kept)))
        answers.append(_encoded(shape(documents)))
    return answers


def records(query: PredictQuery, documents: list[Document]) -> Any:
    listed = [_counted(document.to_json(), query) for document in documents]
    return listed if query.text is None else listed[0]


def explanations(tagger: Tagger, queries: Sequence[ExplainQuery]) -> list[bytes]:
    answers = []
    for query in queries:
        whole = explain(
            _tagger_for(tagger, query).model, query.text, query.stretch, today=query.today
        )
        part = cropped(whole, query.stretch, whole.entities)
        picture = draw_lattice(part, tagger.labels, query.columns, focus=query.focus)
        answers.append(_encoded(_counted(part.to_json(), query) | {"svg": picture}))
    return answers


def warm_up(tagger: Tagger) -> None:
    """Compile or load every kernel now, so that the first request is as quick as the rest."""
    sentence = "张伟在南京市长江大桥附近的中国银行工作。"
    tagger.predict([sentence] * 64)
    tagger.explain(sentence)


def _tagger_for(tagger: Tagger, query: Query) -> Tagger:
    model = tagger.only(query.types).model
    names = typed_names(query.words, None, model.labels)
    return Tagger(with_words(model, names, is_owner=False) if names else model)


def _counted(record: dict[str, Any], query: Query) -> dict[str, Any]:
    """With the offsets that were asked for."""
    if query.offsets == "utf-16":
        count = Utf16(record["text"]).from_code_points
        for span in *record["entities"], *record.get("words", ()):
            span.update(start=count(span["start"]), end=count(span["end"]))
    return record


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")
