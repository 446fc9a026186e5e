"""Finding wrong labels by cross-validation."""

import copy
import logging
import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from latticener.config.schema import Config
from latticener.data.example import Example, labels_of, training_examples
from latticener.data.places import places_of
from latticener.data.splits import read_train
from latticener.document import Document, Entity, Span
from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.model.network import Trainable, for_tagging
from latticener.ops.backends import choose_device
from latticener.text.layout import read
from latticener.text.reading import Reading
from latticener.training.labelling.findings import Audit, Finding, repeats
from latticener.training.labelling.opinions import Opinion, opinions
from latticener.training.new_model import starting_model
from latticener.training.process_group import ProcessGroup
from latticener.training.trainer import Trainer
from latticener.training.warm_start import find_origin, suiting, warmed

logger = logging.getLogger("latticener")

FOLDS = 4
# Later epochs learn the wrong labels by heart. So the models take this many, but no less and no
# more than these shares of the epochs of a whole run.
_EPOCHS, _SHARES = 7, np.array([2 / 5, 2 / 3])
# In a score, the weight of the doubt in what is given, beside the belief in what is suggested.
_DOUBT = 0.15


def audit(config: Config) -> Audit:
    """The train labels that models trained on the other texts dispute."""
    everything = read_train(config.data)
    chosen = _limited(everything, config)
    documents = [everything[index] for index in chosen]
    config, origin, _ = find_origin(suiting(config, documents))
    config = warmed(config, origin)
    if config.train.start_from:
        logger.warning("If train.start_from has learned these labels, it will not dispute them.")
    layout = config.model.layout
    readings = [read(document.text, config.text.invisible, layout) for document in documents]
    shown = (r.document(d, layout) for r, d in zip(readings, documents, strict=True))
    examples = training_examples(shown, config.train.max_length, config.model.nested)
    judged, labels = _cross_validated(config, origin, examples), labels_of(examples)

    places, indices, findings = places_of(everything), repeats(everything), list[Finding]()
    ranks = {index: rank for own in indices.values() for rank, index in enumerate(own, 1)}
    pieces = zip(examples, judged, strict=True)
    for index, document, reading in zip(chosen, documents, readings, strict=True):
        repeat, opinion = (ranks[index], len(indices[document.text])), _joined(reading, pieces)
        disputes = _disputes(document, reading, layout, opinion, labels)
        findings += (Finding(places[index], *dispute, repeat) for dispute in disputes)
    findings.sort(key=lambda finding: -finding.log_odds)
    recalled = [span in opinion.found for opinion in judged for span in opinion.against]
    return Audit(findings, sum(recalled) / len(recalled), config.data.labels)


def _limited(documents: Sequence[Document], config: Config) -> list[int]:
    count = min(config.data.limit or len(documents), len(documents))
    chosen = sorted(random.Random(config.seed).sample(range(len(documents)), count))
    if not any(documents[index].entities for index in chosen):
        raise InputError("data.limit leaves no entities to audit", "Raise it")
    return chosen


def _cross_validated(
    config: Config, origin: Trainable | None, examples: Sequence[Example]
) -> list[Opinion]:
    folds, models, judged = _folds(examples, config.seed), [], dict[int, Opinion]()
    for fold in range(FOLDS):
        logger.info(f"Training model {fold + 1} of {FOLDS}")
        models.append(_trained(config, origin, examples, folds != fold))
    for fold, stranger in enumerate(models):
        own, others = np.flatnonzero(folds == fold).tolist(), models[:fold] + models[fold + 1 :]
        views = opinions(stranger, others, [examples[index] for index in own])
        judged |= {own[place]: view for place, view in views}
    return [judged[index] for index in range(len(examples))]


def _trained(
    config: Config, origin: Trainable | None, examples: Sequence[Example], chosen: np.ndarray
) -> Loaded:
    """A model that has every type of the examples, and has learned from the `chosen` ones."""
    own = list(compress(examples, chosen))
    of_each_type = {span[2]: example for example in examples for span in example.spans}
    origin = origin and origin.with_network(copy.deepcopy(origin.network))
    model = starting_model(config, [*own, *of_each_type.values()], origin)
    trainer = Trainer(model, own, config, ProcessGroup(choose_device(config.device)))
    for epoch in range(math.ceil(np.clip(_EPOCHS, *_SHARES * trainer.schedule.epochs))):
        trainer.check_finite(trainer.run_epoch(epoch), 0, config.output)
    return for_tagging(model.with_network(trainer.averaged))


def _folds(examples: Sequence[Example], seed: int) -> np.ndarray:
    """Each example's fold. Copies of a text share one."""
    texts = sorted({example.text for example in examples})
    if len(texts) < FOLDS:
        cause = f"an audit takes at least {FOLDS} different sentences"
        raise InputError(cause, "Label more text, or raise data.limit")
    random.Random(seed).shuffle(texts)
    places = {text: place for place, text in enumerate(texts)}
    return np.array([places[example.text] % FOLDS for example in examples])


def _joined(reading: Reading, pieces: Iterator[tuple[Example, Opinion]]) -> Opinion:
    """The opinion of a whole reading, from those of the next pieces."""
    whole, first = Opinion({}, {}, {}), 0
    while first < len(reading.text):
        example, opinion = next(pieces)
        for side, own in zip(whole, opinion, strict=True):
            side |= {(first + a, first + b, label): odds for (a, b, label), odds in own.items()}
        first += len(example.text)
    return whole


def _disputes(
    document: Document, reading: Reading, trimmed: bool, opinion: Opinion, labels: Sequence[str]
) -> Iterator[tuple[tuple[Entity, ...], tuple[Entity, ...], float]]:
    """The entities to take out and to put in, as the user's own text has them, and the log-odds."""
    # Only what a model could have learned is disputed, in the types that the data labels.
    doubted: dict[Entity, Span] = {
        entity: seen.span
        for entity in document.entities
        for seen in reading.document(replace(document, entities=(entity,)), trimmed).entities
        if seen.span in opinion.against and seen.span not in opinion.found
    }
    proposed = {}
    for span, log_odds in opinion.found.items():
        if span[2] in labels and span not in opinion.against:
            start, end = reading.original_span(*span[:2])
            proposed[Entity(start, end, span[2], document.text[start:end])] = log_odds
    for group in _overlapping([*doubted, *proposed]):
        given = tuple(entity for entity in group if entity in doubted)
        new = (entity for entity in group if entity in proposed)
        suggested = tuple(e for e in new if given or document.is_complete_for(e.label))
        support = [proposed[e] for e in suggested] or [opinion.blank[doubted[e]] for e in given]
        if support:
            doubt = max((opinion.against[doubted[e]] for e in given), default=min(support))
            yield given, suggested, min(support) + _DOUBT * (doubt - min(support))


def _overlapping(entities: Sequence[Entity]) -> list[list[Entity]]:
    groups, reach = list[list[Entity]](), 0
    for entity in sorted(entities, key=lambda entity: entity.span):
        if entity.start >= reach:
            groups.append([])
        groups[-1].append(entity)
        reach = max(reach, entity.end)
    return groups
