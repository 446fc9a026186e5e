"""Where a model that never saw a text disagrees with its labels, and how sure all the models are.

The others have learned from those labels. A right one is soon learned, and a wrong one is resisted,
so their doubts tell an error in the data from a text that is merely hard.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from latticener.data.example import Example
from latticener.document import Span
from latticener.model.array_network import Loaded
from latticener.model.head.decoder import Decoder
from latticener.ops.packing import Spans
from latticener.tagging.pieces import batch_limit, similar_lengths

_NEVER = 1e-15


class Opinion(NamedTuple):
    """Log-odds, as a mean over the models.

    Attributes:
        found: for each entity that the model which never saw the text finds in it.
        against: against each entity that is given.
        blank: for there being no entity at all where each is given.
    """

    found: dict[Span, float]
    against: dict[Span, float]
    blank: dict[Span, float]


def opinions(
    stranger: Loaded, others: Sequence[Loaded], examples: Sequence[Example]
) -> Iterator[tuple[int, Opinion]]:
    """Each with the index of its example. Only the `stranger` has not learned from them."""
    labels, models = stranger.labels, [stranger, *others]
    numbers = {label: number for number, label in enumerate(labels)}
    lengths = [len(example.text) for example in examples]
    for indices in similar_lengths(lengths, batch_limit(stranger.network.trunk.on_cpu)):
        texts = [examples[index].text for index in indices]
        decoders = [model.network.decoder(model.collate(texts)) for model in models]
        offsets, found = decoders[0].offsets, decoders[0].best().spans
        given = Spans.of(
            [
                (first + start, first + end, numbers[label])
                for first, index in zip(offsets.tolist(), indices, strict=False)
                for start, end, label in examples[index].spans
            ]
        )
        views = zip(
            *(_log_odds(one, found, given, stranger.wanted) for one in decoders), strict=True
        )
        own = [Opinion({}, {}, {}) for _ in indices]
        for side, (spans, log_odds) in enumerate(zip((found, given, given), views, strict=True)):
            owners = offsets.searchsorted(spans.starts, side="right") - 1
            columns = owners, *(spans[:2] - offsets[owners]), spans.labels, np.mean(log_odds, 0)
            for owner, start, end, label, value in zip(*(c.tolist() for c in columns), strict=True):
                own[owner][side][start, end, labels[label]] = value
        yield from zip(indices, own, strict=True)


def _log_odds(
    decoder: Decoder, found: Spans, given: Spans, wanted: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One model's share in each part of an `Opinion`."""
    against = -decoder.log_odds(given)
    # To doubt a label is not enough: the model must be sure of what stands there instead.
    doubts = decoder.outlook(wanted).doubts.clip(_NEVER, 1 - _NEVER)
    worst = np.array([doubts[start:end].max() for start, end, _ in np.transpose(given)])
    return decoder.log_odds(found), against, np.minimum(against, np.log((1 - worst) / worst))
