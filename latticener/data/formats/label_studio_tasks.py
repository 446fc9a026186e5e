"""What Label Studio imports: tasks with predictions, and the labelling config that fits them."""

import json
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TextIO
from xml.etree import ElementTree

from latticener.data.formats import partial_labels
from latticener.document import Document, Entity


class Controls(NamedTuple):
    """In a labelling config: the names of the <Labels> and the <Text>, and the text's key."""

    labels: str = "label"
    text: str = "text"
    key: str = "text"


OURS = Controls()


def write_label_studio(documents: Iterable[Document], file: TextIO) -> None:
    """An array of tasks, one on each line."""
    file.write("[")
    for number, document in enumerate(documents):
        own = dict(document.meta)
        if clashes := [key for key in (OURS.key, *partial_labels.KEYS) if key in own]:
            own["meta"] = {key: own.pop(key) for key in (*clashes, "meta") if key in own}
        own |= partial_labels.fields_of(document) if document.partial else {}
        task = {
            "data": {OURS.key: document.text} | own,
            "predictions": [prediction(document.entities, "latticener")],
        }
        file.write(f"{',' * bool(number)}\n{json.dumps(task, ensure_ascii=False)}")
    file.write("\n]\n")


def prediction(
    entities: Sequence[Entity], version: str, controls: Controls = OURS
) -> dict[str, Any]:
    """Its score is that of its least certain entity. Label Studio counts code points."""
    results = []
    for number, entity in enumerate(entities):
        value = {"start": entity.start, "end": entity.end, "text": entity.text}
        result = {"id": f"entity-{number}", "from_name": controls.labels, "to_name": controls.text}
        scored = {} if entity.score is None else {"score": entity.score}
        results.append(
            result | {"type": "labels", "value": value | {"labels": [entity.label]}} | scored
        )
    scores = [entity.score for entity in entities if entity.score is not None]
    return {"model_version": version, "result": results} | (
        {"score": min(scores)} if scores else {}
    )


def labelling_config(labels: Iterable[str]) -> str:
    """What Label Studio calls the labelling interface, for tasks as they are written here."""
    view = ElementTree.Element("View")
    control = ElementTree.SubElement(view, "Labels", name=OURS.labels, toName=OURS.text)
    for label in labels:
        ElementTree.SubElement(control, "Label", value=label)
    ElementTree.SubElement(view, "Text", name=OURS.text, value=f"${OURS.key}")
    ElementTree.indent(view)
    return ElementTree.tostring(view, encoding="unicode")
