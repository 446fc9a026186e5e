"""The model's work for a batch of requests, down to the bytes of each answer."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from datetime import date
from typing import Any, NamedTuple

from latticener.document import Document
from latticener.serve.queries import (
    EntityQuery,
    ExplainQuery,
    NamesQuery,
    PredictQuery,
    Query,
    RedactQuery,
    TextsQuery,
)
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


Job = Order | NamesQuery | RedactQuery


def answer_all(tagger: Tagger, jobs: Sequence[Job]) -> list[bytes]:
    predicted = _predictions(tagger, [job for job in jobs if isinstance(job, Order)])

    def answer(job: Job) -> Any:
        if isinstance(job, Order):
            return next(predicted)
        own = _tagger_for(tagger, job)
        if isinstance(job, NamesQuery):
            return list(map(asdict, own.names(job.inputs, types=job.types)))
        texts = own.redact(job.inputs, style=job.style, types=job.types)
        return _one_or_all(job, [{"text": text} for text in texts])

    return [_encoded(answer(job)) for job in jobs]


def _predictions(tagger: Tagger, orders: Sequence[Order]) -> Iterator[Any]:
    """The requests that bring no words share one pass for each day that they name."""
    plain = defaultdict[date | None, list[str]](list)
    for query, _ in orders:
        if not query.words:
            plain[query.today] += query.inputs
    shared = {day: iter(tagger.predict(texts, today=day)) for day, texts in plain.items()}
    for query, shape in orders:
        own, documents = _tagger_for(tagger, query), []
        found = own.predict(query.inputs, today=query.today) if query.words else shared[query.today]
        types, least = own.labels, query.threshold
        for text, entities in zip(query.inputs, found, strict=False):
            kept = (e for e in entities if (e.score or 0) >= least and e.label in types)
            documents.append(Document(text, tuple(kept)))
        yield shape(documents)


def records(query: PredictQuery, documents: list[Document]) -> Any:
    return _one_or_all(query, [_counted(document.to_json(), query) for document in documents])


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
    tagger.redact(sentence)


def _tagger_for(tagger: Tagger, query: Query) -> Tagger:
    model = tagger.only(query.types).model
    names = typed_names(query.words, None, model.labels)
    return Tagger(with_words(model, names, is_owner=False) if names else model)


def _one_or_all(query: TextsQuery, answers: list[Any]) -> Any:
    return answers if query.text is None else answers[0]


def _counted(record: dict[str, Any], query: EntityQuery) -> dict[str, Any]:
    """With the offsets that were asked for."""
    if query.offsets == "utf-16":
        count = Utf16(record["text"]).from_code_points
        for span in *record["entities"], *record.get("words", ()):
            span.update(start=count(span["start"]), end=count(span["end"]))
    return record


def _encoded(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode("utf-8", "backslashreplace")
