"""Documents in the forms that doccano and Label Studio import."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple, TextIO
from xml.etree import ElementTree

from latticener.document import Document, Entity
from latticener.text.utf16 import Utf16

_DOCCANO_BATCH = 1000
# Fields of these names would be taken for the tool's own, or for spans when they come back.
_RESERVED = frozenset(
    {"text", "meta", "label", "labels", "entities", "relations", "offsets", "partial", "Comments"}
    | {"filename", "upload_name", "example_uuid"}
)


class Controls(NamedTuple):
    """In a labelling config: the names of the <Labels> and the <Text>, and the text's key."""

    labels: str = "label"
    text: str = "text"
    key: str = "text"


OURS = Controls()


def write_doccano(documents: Iterable[Document], file: TextIO) -> None:
    """doccano reads each thousand records as a table, and fails on a cell that is left empty.

    So only the fields that all of them have stand on their own, and the others go under `meta`.
    """
    documents = iter(documents)
    while batch := list(islice(documents, _DOCCANO_BATCH)):
        shared = [
            key
            for key, value in batch[0].meta.items()
            if key not in _RESERVED and all(type(own.meta.get(key)) is type(value) for own in batch)
            if value is not None
        ]
        has_others = any(len(document.meta) > len(shared) for document in batch)
        is_plain = all(
            own.text.isprintable() and max(own.text, default="") < "\uffff" for own in batch
        )
        for document in batch:
            count, others = Utf16(document.text).from_code_points, dict(document.meta)
            spans = [[count(e.start), count(e.end), e.label] for e in document.entities]
            record = {key: others.pop(key) for key in shared}
            record |= {"text": document.text, "label": spans}
            record |= {"meta": others} if has_others else {}
            # This comes back in the export, which would not say how it counts.
            record |= {} if is_plain else {"offsets": "utf-16"}
            file.write(json.dumps(record) + "\n")  # In ASCII, since doccano guesses encodings.


def write_label_studio(documents: Iterable[Document], file: TextIO) -> None:
    """An array of tasks, one on each line."""
    file.write("[")
    for number, document in enumerate(documents):
        own = dict(document.meta)
        if OURS.key in own:
            own["meta"] = {key: own.pop(key) for key in (OURS.key, "meta") if key in own}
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
