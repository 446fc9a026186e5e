"""Fills in what the labels leave open, so that a run can learn from complete examples."""

import copy
import logging
import math
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from latticener.config.schema import Config
from latticener.data.example import Example
from latticener.data.labels import of_types
from latticener.data.scoring.spans import score
from latticener.document import Document, Span
from latticener.model.array_network import Loaded
from latticener.model.head.decoder import Labels
from latticener.model.network import Trainable, for_tagging
from latticener.ops.packing import Spans
from latticener.tagging.decoding import tag_documents
from latticener.tagging.pieces import batch_limit, similar_lengths
from latticener.text.split import learnable
from latticener.training.openness import further_costs
from latticener.training.process_group import ProcessGroup
from latticener.training.trainer import Trainer

logger = logging.getLogger("latticener")

# A longer first pass learns by heart that the unlabelled names are no entities.
_FIRST_PASS_EPOCHS, _FIRST_PASS_STEPS = 6, 400


def with_spans_beside(example: Example, spans: Sequence[Span], nested: bool) -> Example:
    """With each of `spans` that displaces none of its own."""
    return _holding(example, _beside(example.spans, spans, nested), nested)


def restored(
    examples: Sequence[Example], saved: Sequence[Sequence[Span]], nested: bool
) -> list[Example]:
    """The examples as they were completed, given the first draw of each."""
    pairs = zip(examples, saved, strict=True)
    return [replace(_holding(example, spans, nested), labelled=None) for example, spans in pairs]


def with_gaps_filled(
    examples: Sequence[Example],
    model: Trainable,
    config: Config,
    group: ProcessGroup,
    dev: Sequence[Document],
    kept: Collection[str],
) -> list[Example]:
    """A copy of the model learns from the partial labels, and then says what they left out.

    Its epoch is the best on `dev`, or with none the last. It has no margin, which would reach only
    the labelled rows, and so favour entities. The run that learns from its answers does.
    """
    scout = replace(model, network=copy.deepcopy(model.network))
    trainer = Trainer(scout, examples, config.with_values("train", margin=0), group, kept)
    enough = max(_FIRST_PASS_EPOCHS, math.ceil(_FIRST_PASS_STEPS / trainer.sampler.steps))
    epochs, latest = min(enough, trainer.schedule.epochs), replace(model, network=trainer.averaged)
    logger.info(f"Learning from the partial labels for {epochs} epochs, to fill in the rest")
    best, best_f1 = latest, 0.0
    for epoch in range(epochs):
        loss = trainer.run_epoch(epoch)
        trainer.check_finite(loss, 0, config.output)
        logger.info(f"first pass {epoch + 1:>3}  loss {loss:7.3f}")
        if dev and group.leads and (f1 := _f1(for_tagging(latest), dev)) >= best_f1:
            best, best_f1 = replace(model, network=copy.deepcopy(trainer.averaged)), f1
    return group.from_leader(lambda: _filled(examples, for_tagging(best)))


def _f1(model: Loaded, dev: Sequence[Document]) -> float:
    """Over the types that dev labels."""
    labelled = {entity.label for document in dev for entity in document.entities}
    return score(dev, of_types(tag_documents(model, dev), labelled)).f1


def _filled(examples: Sequence[Example], model: Loaded) -> list[Example]:
    filled, numbers = list(examples), {label: n for n, label in enumerate(model.labels)}
    gaps = [index for index, example in enumerate(examples) if example.labelled is not None]
    further = further_costs(examples, model.labels)
    lengths = [len(examples[index].text) for index in gaps]
    for places in similar_lengths(lengths, batch_limit(model.network.trunk.on_cpu)):
        indices = [gaps[place] for place in places]
        batch = model.collate([examples[index].text for index in indices])
        firsts = batch.lattice.offsets.tolist()
        known = [
            (first + start, first + end, numbers[label])
            for first, index in zip(firsts, indices, strict=False)
            for start, end, label in examples[index].spans
        ]
        found = model.network.decoder(batch, Labels(Spans.of(known), further[indices])).best().spans
        parts = np.split(np.transpose(found), found.starts.searchsorted(firsts[1:-1]))
        for first, index, part in zip(firsts, indices, parts, strict=False):
            spans = tuple((a - first, b - first, model.labels[n]) for a, b, n in part.tolist())
            filled[index] = replace(examples[index], draws=(spans,), labelled=None)
    given, total = (sum(len(side[index].spans) for index in gaps) for side in (examples, filled))
    logger.info(f"Added {total - given:,} model-labelled entities to the {given:,} that were given")
    return filled


def _holding(example: Example, spans: Sequence[Span], nested: bool) -> Example:
    """With `spans` as its first draw, and what they add to it in the others too."""
    added = [span for span in spans if span not in example.spans]
    others = (_beside(draw, added, nested) for draw in example.draws[1:])
    return replace(example, draws=(tuple(spans), *others))


def _beside(given: Sequence[Span], others: Sequence[Span], nested: bool) -> tuple[Span, ...]:
    """The given spans, and each other one that displaces none of them."""
    kept = tuple(given)
    for span in others:
        is_repeat = any(span[:2] == own[:2] for own in kept)
        if not is_repeat and len(more := learnable([*kept, span], nested)) > len(kept):
            kept = more
    return kept
