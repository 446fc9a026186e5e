"""Turns examples into a batch and its targets, with noise that makes the model robust."""

from collections.abc import Sequence

import numpy as np

from latticener.config.train import TrainConfig
from latticener.data.example import Example
from latticener.model.features.batch import NAMED, TYPED, UNKNOWN, UNTYPED, Batch
from latticener.model.features.featuriser import Scan
from latticener.model.features.fitting import count_tokens
from latticener.model.head.flat import Targets
from latticener.model.model import Model
from latticener.ops.packing import Spans
from latticener.training.noise import with_layout, with_lists_run_on
from latticener.training.openness import Repeats, further_costs, goes_by_name

# A token seen this often is hidden half of the time: rare ones resemble those never seen at all.
_RARE = 3
# The share of sentences that are given blanks.
_LAID_OUT = 0.08

# How `add_words` is taught. Most sentences are left alone, so the model does not lean on it.
_SENTENCES_WITH_ADDED = 0.2
_NAMES_ADDED = 0.5
_ADDED_WITHOUT_TYPE = 0.1
_WRONG_WORDS_PER_NAME = 0.12


class Collator:
    def __init__(self, model: Model, examples: Sequence[Example], config: TrainConfig) -> None:
        self._model, self._examples, self._config = model, examples, config
        self._label_numbers = {label: number for number, label in enumerate(model.labels)}
        self._further, self._kept_shares = further_costs(examples, model.labels), {}
        gapped, self.repeats = [own for own in examples if own.labelled is not None], None
        if gapped and goes_by_name(gapped):
            self.repeats = Repeats(model.featuriser, [example.text for example in gapped])
        if config.unknown_rate:
            texts = [example.text for example in examples]
            for kind, (keys, counts) in count_tokens(model.featuriser, texts).items():
                vocabulary = model.featuriser.vocabularies[kind]
                kept = np.full(vocabulary.shape.learned_rows, 1 - config.unknown_rate)
                kept[vocabulary.learned(keys)] *= counts / (counts + _RARE)
                self._kept_shares[kind] = kept

    def __call__(self, indices: np.ndarray, rng: np.random.Generator) -> tuple[Batch, Targets]:
        run_on = (rng.random(len(indices)) < self._config.run_on_rate).tolist()
        examples = [self._varied(*own, rng) for own in zip(indices.tolist(), run_on, strict=True)]
        scan, featuriser = self._model.scan([e.text for e in examples]), self._model.featuriser
        count = max(len(example.draws) for example in examples)
        draws = [self._spans(examples, scan.offsets.tolist(), draw) for draw in range(count)]
        if self._config.added_words and featuriser.config.reads_words:
            added = self._words_to_add(scan, draws[0], rng)
            scan = scan._replace(words=scan.words.marking(added, NAMED))
        batch = featuriser.collate(scan)
        for kind, kept in self._kept_shares.items():
            ids = getattr(batch, kind).ids
            ids[rng.random(len(ids)) >= kept[ids]] = UNKNOWN
        scales = self.repeats.scales(scan) if self.repeats else 1.0
        return batch, Targets(draws, self._further[indices], scales)

    def _varied(self, index: int, runs_on: bool, rng: np.random.Generator) -> Example:
        example, config = self._examples[index], self._model.featuriser.config
        if config.layout and self._model.labels:
            # A frozen transformer must read each new sentence, so it gets the same in every epoch.
            rng = np.random.default_rng(index) if config.transformer else rng
            if rng.random() < _LAID_OUT:
                return with_layout(example, rng)
        return with_lists_run_on(example) if runs_on else example

    def _spans(self, examples: list[Example], offsets: list[int], draw: int) -> Spans:
        spans = [
            (offset + start, offset + end, self._label_numbers[label])
            for offset, example in zip(offsets, examples, strict=False)
            for start, end, label in example.draws[draw % len(example.draws)]
        ]
        return Spans.of(spans)

    def _words_to_add(self, scan: Scan, gold: Spans, rng: np.random.Generator) -> Spans:
        """Some of the gold names, and a few words that are wrong, as a user's list would give."""
        chosen = rng.random(len(scan.offsets) - 1) < _SENTENCES_WITH_ADDED
        open_rows = chosen.repeat(np.diff(scan.offsets))
        right = np.flatnonzero(
            open_rows[gold.starts] & (rng.random(len(gold.starts)) < _NAMES_ADDED)
        )
        words = scan.words
        candidates = np.flatnonzero(open_rows[words.starts] & (words.ends - words.starts > 1))
        wrong = rng.permutation(candidates)[: rng.binomial(len(right), _WRONG_WORDS_PER_NAME)]
        labels = rng.integers(len(self._label_numbers), size=len(wrong))
        labels = TYPED + np.concatenate([labels, gold.labels[right]])
        labels[rng.random(len(labels)) < _ADDED_WITHOUT_TYPE] = UNTYPED
        starts = np.concatenate([words.starts[wrong], gold.starts[right]])
        return Spans(starts, np.concatenate([words.ends[wrong], gold.ends[right]]), labels)
