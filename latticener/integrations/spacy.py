"""The pipeline component `latticener`. spaCy finds it through the package's entry point."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.tokens import Doc
from spacy.util import filter_spans, minibatch

import latticener
from latticener.document import Entity
from latticener.integrations.spacy_spans import AnchoredSpans, add_extension
from latticener.integrations.spacy_tokens import split_tokens

_FILES = "model.json", "model.safetensors"

add_extension("score")
add_extension("value")


class Component:
    """Sets `doc.ents`, and `doc.spans[name]`, which also holds those that overlap."""

    def __init__(
        self,
        name: str,
        model: str,
        threshold: float,
        device: str,
        types: list[str] | None,
        today: str | None,
    ) -> None:
        self._name, self._model, self._threshold, self._device = name, model, threshold, device
        try:
            self._types, self._today = types, date.fromisoformat(today) if today else None
        except ValueError as error:
            remedy = 'Write it as "2024-03-05"'
            raise latticener.InputError(f"today cannot be {today!r}", remedy) from error

    @cached_property
    def tagger(self) -> "latticener.Tagger":
        """Opened on first use, since a saved pipeline brings its own copy."""
        return latticener.load(self._model, self._device)

    @property
    def labels(self) -> tuple[str, ...]:
        """spaCy asks before it loads a saved pipeline's copy, when the original may be gone."""
        try:
            return self.tagger.only(self._types).labels
        except latticener.InputError:
            return ()

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            texts = [doc.text for doc in batch]
            found = self.tagger.predict(
                texts, threshold=self._threshold, types=self._types, today=self._today
            )
            yield from map(self._annotated, batch, found)

    def score(self, examples: Iterable[Any], **options: Any) -> dict[str, Any]:
        return get_ner_prf(examples)

    def to_disk(self, path: Path, exclude: Any = ()) -> None:
        self.tagger.save(path, overwrite=True)

    def from_disk(self, path: Path, exclude: Any = ()) -> Self:
        self.tagger = latticener.load(path, self._device)
        return self

    def to_bytes(self, exclude: Any = ()) -> bytes:
        with TemporaryDirectory() as folder:
            self.to_disk(model := Path(folder, "model"))
            return srsly.msgpack_dumps([(model / name).read_bytes() for name in _FILES])

    def from_bytes(self, data: bytes, exclude: Any = ()) -> Self:
        with TemporaryDirectory() as folder:
            for name, content in zip(_FILES, srsly.msgpack_loads(data), strict=True):
                Path(folder, name).write_bytes(content)
            return self.from_disk(Path(folder))

    def _annotated(self, doc: Doc, entities: Sequence[Entity]) -> Doc:
        """The entities that earlier components have set come first."""
        split_tokens(doc, sorted({edge for entity in entities for edge in entity.span[:2]}))
        spans, scores = [], []
        for entity in entities:
            # Only an edge on the space after a token can still be out of line.
            if span := doc.char_span(*entity.span, alignment_mode="expand"):
                span._.score, span._.value = entity.score, entity.value
                spans.append(span)
                scores.append(entity.score)
        doc.spans[self._name] = AnchoredSpans(
            doc, name=self._name, attrs={"scores": scores}, spans=spans
        )
        free = [span for span in spans if not any(token.ent_type for token in span)]
        doc.set_ents([*doc.ents, *filter_spans(free)], default="outside")
        return doc


@Language.factory(
    "latticener",
    default_config={
        "model": "general",
        "threshold": 0.0,
        "device": "auto",
        "types": None,
        "today": None,
    },
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
    retokenizes=True,
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float,
    device: str,
    types: list[str] | None,
    today: str | None,
) -> Component:
    return Component(name, model, threshold, device, types, today)
