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
from latticener.data.scoring.breakdown import Mistake, find_mistakes
from latticener.data.splits import read_train
from latticener.document import Document, Entity, Span
from latticener.errors import InputError
from latticener.model.array_network import Loaded
from latticener.model.calibration import Calibration
from latticener.model.network import Trainable, for_tagging
from latticener.ops.backends import choose_device
from latticener.text.layout import read
from latticener.text.reading import Reading
from latticener.training.labelling.findings import Finding, Opinion, opinions
from latticener.training.new_model import starting_model
from latticener.training.process_group import ProcessGroup
from latticener.training.trainer import Trainer
from latticener.training.warm_start import find_origin, suiting, warmed

logger = logging.getLogger("latticener")

FOLDS = 4
# Of a run's epochs. A run may stop early, and the last ones mostly learn the wrong labels by heart.
_EPOCHS = 2 / 3


def audit(config: Config) -> list[Finding]:
    """The train labels that models trained on the other texts dispute, the surest first."""
    documents = read_train(config.data)
    config, origin, _ = find_origin(suiting(config, documents))
    config = warmed(config, origin)
    if config.train.start_from:
        logger.warning("If train.start_from has learned these labels, it will not dispute them.")
    layout = config.model.layout
    readings = [read(document.text, config.text.invisible, layout) for document in documents]
    shown = (r.document(d, layout) for r, d in zip(readings, documents, strict=True))
    examples = training_examples(shown, config.train.max_length, config.model.nested)
    folds, judged = _folds(examples, config.seed), dict[int, Opinion]()
    for fold in range(FOLDS):
        logger.info(f"Training model {fold + 1} of {FOLDS}")
        own = np.flatnonzero(folds == fold).tolist()
        views = opinions(
            _trained(config, origin, examples, folds != fold), [examples[i] for i in own]
        )
        judged |= {own[place]: view for place, view in views}
    pieces = ((example, judged[index]) for index, example in enumerate(examples))
    joined = [_joined(reading, pieces) for reading in readings]
    return _ranked(documents, joined, labels_of(examples))


def _trained(
    config: Config, origin: Trainable | None, examples: Sequence[Example], chosen: np.ndarray
) -> Loaded:
    """A model that has every type of the examples, and has learned from the `chosen` ones."""
    own = list(compress(examples, chosen))
    of_each_type = {span[2]: example for example in examples for span in example.spans}
    origin = origin and origin.with_network(copy.deepcopy(origin.network))
    model = starting_model(config, [*own, *of_each_type.values()], origin)
    trainer = Trainer(model, own, config, ProcessGroup(choose_device(config.device)))
    for epoch in range(math.ceil(_EPOCHS * trainer.schedule.epochs)):
        trainer.check_finite(trainer.run_epoch(epoch), 0, config.output)
    return for_tagging(model.with_network(trainer.averaged))


def _folds(examples: Sequence[Example], seed: int) -> np.ndarray:
    """Each example's fold. Copies of a text share one."""
    texts = sorted({example.text for example in examples})
    if len(texts) < FOLDS:
        cause = f"an audit takes at least {FOLDS} different sentences"
        raise InputError(cause, "Label more text first")
    random.Random(seed).shuffle(texts)
    places = {text: place for place, text in enumerate(texts)}
    return np.array([places[example.text] % FOLDS for example in examples])


def _joined(reading: Reading, pieces: Iterator[tuple[Example, Opinion]]) -> Opinion:
    """The opinion of a whole document, from those of the next pieces, with its own offsets."""
    whole, first = Opinion({}, {}), 0
    while first < len(reading.text):
        example, opinion = next(pieces)
        for side, own in zip(whole, opinion, strict=True):
            for (start, end, label), log_odds in own.items():
                side[*reading.original_span(first + start, first + end), label] = log_odds
        first += len(example.text)
    return whole


def _ranked(
    documents: Sequence[Document], views: Sequence[Opinion], labels: Sequence[str]
) -> list[Finding]:
    disputes = []
    for number, (document, view) in enumerate(zip(documents, views, strict=True)):
        # Only what a model could have learned is disputed, in the types that the data labels.
        labelled = _holding(document, list(view.against))
        predicted = _holding(document, [span for span in view.found if span[2] in labels])
        for _, given, suggested in find_mistakes([labelled], [predicted]):
            mistake = Mistake(number, given, suggested)
            if given or document.is_complete_for(mistake.sides[-1].label):
                log_odds = (view.found if suggested else view.against)[mistake.sides[-1].span]
                disputes.append((log_odds, Finding(mistake, document, predicted, 0)))
    disputes.sort(key=lambda dispute: -dispute[0])
    scores = Calibration()(np.array([log_odds for log_odds, _ in disputes])).tolist()
    return [own._replace(score=score) for (_, own), score in zip(disputes, scores, strict=True)]


def _holding(document: Document, spans: list[Span]) -> Document:
    entities = (Entity(a, b, label, document.text[a:b]) for a, b, label in sorted(spans))
    return replace(document, entities=tuple(entities))
