"""Label Studio's side of an ML backend: what it sends, and what it wants back."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple, Self
from xml.etree import ElementTree

from pydantic import AliasChoices, BaseModel, Field

from latticener.data.formats.label_studio_tasks import OURS, Controls, prediction
from latticener.document import Document
from latticener.errors import InputError
from latticener.files.storage import checksum
from latticener.serve.answers import Order
from latticener.serve.batching import QueueFullError
from latticener.serve.bodies import BodyTooLargeError
from latticener.serve.queries import Body, PredictQuery
from latticener.tagging.explanation.glyphs import printable
from latticener.tagging.tagger import Tagger
from latticener.text.schemes import fold_label

logger = logging.getLogger("latticener")

_REMEDY = "Give the project the config that `latticener label-config MODEL` prints"


class Task(BaseModel):
    data: dict[str, Any]


class Call(Body):
    """Label Studio sends more, such as its access token, which is never used or kept."""

    usage = '{"tasks": [{"data": {"text": "..."}}], "label_config": "<View>...</View>"}'

    tasks: list[Task] = Field([], fail_fast=True)
    label_config: str | None = Field(None, validation_alias=AliasChoices("label_config", "schema"))


class Project(NamedTuple):
    """Where a project keeps its text and spans, and its name for each type that it labels."""

    controls: Controls
    names: dict[str, str]

    @classmethod
    def of(cls, config: str | None, labels: Sequence[str]) -> Self:
        """The first <Labels> on a <Text> that has any of the model's types."""
        if not config:
            return cls(OURS, dict(zip(labels, labels, strict=True)))
        try:
            view = ElementTree.fromstring(config.strip())
        except ElementTree.ParseError as error:
            raise InputError(f"the labelling config is not XML ({error})", _REMEDY) from error
        texts = {
            text.get("name", ""): text.get("value", "")
            for text in view.iter("Text")
            if text.get("value", "").startswith("$") and text.get("valueType") != "url"
        }
        for control in view.iter("Labels"):
            target, known = control.get("toName", ""), _names(control)
            names = {own: known[fold_label(own)] for own in labels if fold_label(own) in known}
            if names and target in texts:
                return cls(Controls(control.get("name", ""), target, texts[target][1:]), names)
        raise InputError(
            f"the project labels none of {', '.join(labels)} in a <Text> that its tasks hold",
            _REMEDY,
        )

    def order(self, tasks: Sequence[Task], version: str) -> Order:
        def shape(documents: list[Document]) -> dict[str, Any]:
            results = []
            for document in documents:
                kept = [e for e in document.entities if e.label in self.names]
                named = [replace(entity, label=self.names[entity.label]) for entity in kept]
                results.append(prediction(named, version, self.controls))
            return {"results": results}

        return Order(PredictQuery(texts=[self._text(task) for task in tasks]), shape)

    def _text(self, task: Task) -> str:
        # A task that was imported as plain text, before there was a config, has no key of its own.
        text: Any = task.data.get(self.controls.key, task.data.get("$undefined$", task.data))
        for key in self.controls.key.split("."):
            text = text.get(key) if isinstance(text, dict) else text
        if text is None:
            cause = f"a task has no {self.controls.key!r}, which the labelling config shows"
            raise InputError(cause, "Import the tasks with their text under that key")
        return text if isinstance(text, str) else ""


@contextmanager
def logging_refusals() -> Iterator[None]:
    """Label Studio never reads a refusal's body, and shows its users no more than the status."""
    try:
        yield
    except (InputError, BodyTooLargeError, QueueFullError) as error:
        causes = {
            BodyTooLargeError: "it is too large. Raise --max-body, or ask for fewer tasks at once.",
            QueueFullError: "the queue is full. Try again, or raise --max-queue.",
        }
        cause = causes.get(type(error)) or printable(str(error))
        logger.warning(f"A request from Label Studio was refused: {cause}")
        raise


def version_of(tagger: Tagger) -> str:
    """Label Studio asks again for a task's prediction only when this has changed."""
    model = tagger.model
    rules = model.rules.forms, model.rules.patterns, sorted(model.rules.ignored.names)
    edits = ascii([model.gazetteer.added.names, sorted(model.hidden), *rules])
    return f"latticener-{checksum(model.network.head.weights(), edits)}"


def _names(control: ElementTree.Element) -> dict[str, str]:
    """What a span stores for each <Label>, by every name that a model may have for it."""
    names = {}
    for label in control.iter("Label"):
        value = label.get("value", "")
        stored = label.get("alias", value)
        for name in value, stored, *label.get("predicted_values", "").split(","):
            names[fold_label(name.strip())] = stored
    return names
