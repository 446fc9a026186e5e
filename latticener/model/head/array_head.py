"""The head that finds entities, with the weights that `flat` or `nested` has learned."""

from typing import Any

import numpy as np

from latticener.config.model import ModelConfig
from latticener.files.storage import Arrays
from latticener.model.features.batch import LISTED, NAMED, TYPED, Batch, Blanks
from latticener.model.head.decoder import Decoder, Labels
from latticener.model.head.nested_decoder import Interiors, NestedDecoder, outermost
from latticener.model.head.tags import Bonus, TagSet
from latticener.model.weights import Weights
from latticener.ops.cpu.matmul import Linear
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu.trellis import Moves, Trellis
from latticener.ops.packing import Spans
from latticener.text.transitions import legal_moves

# Another mention counts for less than a user's word, so that the context can overrule it.
_REPEAT_BONUS = Bonus(for_own_type=4.5, against_others=4.5, against_parts=1.5)


class ArrayHead:
    def __init__(
        self, weights: Weights, config: ModelConfig, input_size: int, num_labels: int, bonus: Bonus
    ) -> None:
        self._arguments = weights, config, input_size, num_labels, bonus
        self._tags, self._nested, self.bonus = TagSet(num_labels), config.nested, bonus
        tags = len(self._tags)
        penalties = np.where(legal_moves(self._tags.names()), 0, -np.inf).astype(np.float32)

        def output(name: str) -> tuple[np.ndarray, np.ndarray]:
            return weights(f"{name}.weight", tags, input_size).T, weights(f"{name}.bias", tags)

        def moves(name: str) -> Moves:
            start = weights(f"{name}.start", tags) + penalties[-1, :-1]
            transitions = weights(f"{name}.transitions", tags, tags) + penalties[:-1, :-1]
            return Moves(
                Chain(start, transitions, weights(f"{name}.end", tags) + penalties[:-1, -1])
            )

        self._output, self._moves = Linear(*output("output")), moves("crf")
        shape = TYPED + num_labels, 2, config.word_size
        marks = weights("marks", *shape) if config.reads_words else np.zeros(shape, np.float32)
        self._listed, self._named = marks[:, LISTED].copy(), marks[:, NAMED].copy()
        if config.nested:
            weight, bias = map(np.add, output("output"), output("inner_output"))
            self._inner_output = Linear(weight, bias)
            self._inner_moves, self._within = moves("inner_crf"), weights("within", tags, tags)

    def __reduce__(self) -> tuple[Any, ...]:
        # Weights are packed for one processor, and a pickle may go to another.
        return ArrayHead, self._arguments

    def weights(self) -> Arrays:
        return self._arguments[0].as_saved()

    def hints(self, batch: Batch) -> np.ndarray:
        """What the trunk should add to each word's embedding, [words, word size]."""
        listed, named = batch.marks[:, LISTED], batch.marks[:, NAMED]
        return self._listed.take(listed, axis=0) + self._named.take(named, axis=0)

    def decoder(self, states: np.ndarray, batch: Batch, known: Labels | None = None) -> Decoder:
        """For `states` [rows, input]. With `known`, it completes those labels."""
        offsets = batch.lattice.offsets
        spans, further = known or Labels(batch.forced, np.zeros((len(offsets) - 1, 1)))
        given = Labels(outermost(spans) if self._nested else spans, further)
        emissions = self._favouring(self._output(states), batch.names, self.bonus)
        emissions = self._favouring(emissions, batch.repeats, _REPEAT_BONUS)
        outer = self._decoder(emissions, offsets, self._moves, given, batch.blanks)

        def inside(interiors: Interiors) -> Decoder:
            outer_tags = self._tags.encode(interiors.outer, len(states))[interiors.rows]
            emissions = self._inner_output(states[interiors.rows]) + self._within[outer_tags]
            emissions = self._favouring(emissions, interiors.packed(batch.names), self.bonus)
            inner = interiors.packed(spans) if known else Spans.of([])
            given = Labels(inner, further[interiors.sentences(offsets)])
            blanks = Blanks(*(np.flatnonzero(np.isin(interiors.rows, own)) for own in batch.blanks))
            return self._decoder(emissions, interiors.offsets, self._inner_moves, given, blanks)

        return NestedDecoder(outer, inside) if self._nested else outer

    def _decoder(
        self,
        emissions: np.ndarray,
        offsets: np.ndarray,
        moves: Moves,
        given: Labels,
        blanks: Blanks,
    ) -> Decoder:
        is_bound = len(given.spans.starts) or np.count_nonzero(given.further)
        if is_bound or len(blanks.rows):
            tags = self._tags.encode(given.spans, len(emissions))
            # What is given stands, whatever blanks it holds.
            self._tags.forbid(emissions, *(rows[tags[rows] == 0] for rows in blanks))
            if is_bound:
                emissions -= self._tags.costs(tags, given.further.repeat(np.diff(offsets), axis=0))
        return Decoder(self._tags, Trellis(emissions, offsets, moves))

    def _favouring(self, emissions: np.ndarray, names: Spans, bonus: Bonus) -> np.ndarray:
        if not len(names.starts):
            return emissions
        return emissions + self._tags.favouring(names, len(emissions), bonus)
