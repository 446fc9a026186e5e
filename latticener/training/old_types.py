"""The types that a run keeps from the model that it starts from, as its data is silent on them."""

import logging
from collections import Counter
from collections.abc import Collection, Sequence

from latticener.data.example import Example
from latticener.document import Document
from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.model.network import Trainable
from latticener.tagging.decoding import find_entities
from latticener.training.completion import with_spans_beside
from latticener.training.openness import completed_for

logger = logging.getLogger("latticener")

# A model and a corpus differ over some names. Past this many for each label, labels are missing.
_UNLABELLED_PER_LABEL = 2


def refuse_stray_labels(documents: Sequence[Document], origin: Loaded) -> None:
    """A few labels of a type would teach that all of its other entities are none."""
    complete = [document for document in documents if not document.partial]
    given = Counter(entity.label for document in complete for entity in document.entities)
    if given.keys().isdisjoint(origin.labels):
        return
    found = find_entities(origin, [document.text for document in complete])
    unlabelled = Counter[str]()
    for document, entities in zip(complete, found, strict=True):
        taken = {row for own in document.entities for row in range(own.start, own.end)}
        unlabelled.update(e.label for e in entities if taken.isdisjoint(range(e.start, e.end)))
    rare = [
        label
        for label in origin.labels
        if 0 < _UNLABELLED_PER_LABEL * given[label] < unlabelled[label]
    ]
    if not rare:
        return
    counts = (f"{given[own]:,} {own} where it finds {unlabelled[own]:,} more" for own in rare)
    full = sorted(given.keys() - rare)
    keeping = f"'data.labelled=[{','.join(full)}]'" if full else "data.partial=true"
    raise InputError(
        f"the starting model would unlearn {', '.join(rare)}: train labels {', and '.join(counts)}",
        f"If those were left unlabelled, give {keeping}. If they are no entities, give "
        f"'data.labelled=[{','.join(sorted(given))}]'",
        path=complete[0].path,
    )


def with_old_types(
    examples: Sequence[Example], origin: Loaded, types: Collection[str], model: Trainable
) -> list[Example]:
    """Have the model that a run starts from label the `types` for which no example is complete."""
    logger.info(
        f"Train is not complete for {', '.join(types)}. The starting model labels those, so that "
        "they are kept. A split that never labels them is scored without them."
    )
    found = find_entities(origin, [example.text for example in examples])
    completed, nested = [], model.featuriser.config.nested
    for example, entities in zip(examples, found, strict=True):
        old = [entity.span for entity in entities if entity.label in types]
        filled = with_spans_beside(example, old, nested)
        completed.append(completed_for(filled, types, model.labels))
    return completed
