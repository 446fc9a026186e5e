"""Turns training sentences into a batch and its tags, with noise that makes the model robust."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from latticener.config.train import TrainConfig
from latticener.distillation.labelled import ModelLabelled
from latticener.document import Document
from latticener.features.featuriser import Featuriser, Scan
from latticener.features.fitting import count_tokens
from latticener.features.words import TYPED, UNTYPED
from latticener.nn.inputs import UNKNOWN, Batch
from latticener.nn.tags import Spans, TagSet

# A token seen this often is hidden half of the time: rare ones resemble those never seen at all.
_RARE = 3

# How `add_words` is taught. Most sentences are left alone, so the model does not lean on it.
_SENTENCES_WITH_ADDED = 0.2
_NAMES_ADDED = 0.5
_ADDED_WITHOUT_TYPE = 0.1
_WRONG_WORDS_PER_NAME = 0.12


class Lesson(NamedTuple):
    """A batch, and its tags [taggings, rows]. A gold sentence has the same in every tagging."""

    batch: Batch
    tags: np.ndarray


class Lessons:
    def __init__(
        self, featuriser: Featuriser, sentences: Sequence[Document], config: TrainConfig
    ) -> None:
        self._featuriser, self._sentences, self._config = featuriser, sentences, config
        self._label_numbers = {label: number for number, label in enumerate(featuriser.labels)}
        self._kept_shares = {}
        if config.unknown_rate:
            for kind, (keys, counts) in count_tokens(featuriser, sentences).items():
                vocabulary = featuriser.vocabularies[kind]
                kept = np.full(vocabulary.shape.learned_rows, 1 - config.unknown_rate)
                kept[vocabulary.learned(keys)] *= counts / (counts + _RARE)
                self._kept_shares[kind] = kept

    def __call__(self, indices: np.ndarray, rng: np.random.Generator) -> Lesson:
        run_on = rng.random(len(indices)) < self._config.run_on_rate
        sentences = [
            with_lists_run_on(self._sentences[index]) if chosen else self._sentences[index]
            for index, chosen in zip(indices, run_on, strict=True)
        ]
        scan = self._featuriser.scan([sentence.text for sentence in sentences])
        spans = [
            (offset + entity.start, offset + entity.end, self._label_numbers[entity.label])
            for offset, sentence in zip(scan.offsets.tolist(), sentences, strict=False)
            for entity in sentence.entities
        ]
        gold = Spans(*np.array(spans, np.int64).reshape(-1, 3).T)
        if self._config.added_words and self._featuriser.config.reads_words:
            scan = scan._replace(words=scan.words.adding(self._words_to_add(scan, gold, rng)))
        batch = self._featuriser.batch(scan)
        for kind, kept in self._kept_shares.items():
            ids = getattr(batch, kind).ids
            ids[rng.random(len(ids)) >= kept[ids]] = UNKNOWN
        return Lesson(batch, self._taggings(sentences, scan.offsets, gold))

    def _taggings(self, sentences: list[Document], offsets: np.ndarray, gold: Spans) -> np.ndarray:
        tag_set = TagSet(len(self._label_numbers))
        tags = tag_set.encode(gold, offsets[-1])[None]
        for sentence, first in zip(sentences, offsets.tolist(), strict=False):
            if isinstance(sentence, ModelLabelled):
                tags = tags if len(tags) > 1 else tags.repeat(sentence.draws, axis=0)
                own = sentence.tags(tag_set, self._label_numbers)
                tags[:, first : first + len(sentence.text)] = own
        return tags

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


def with_lists_run_on(sentence: Document) -> Document:
    """Take the 、 out of lists of names, as in a roll call. Few corpora show enough of those."""
    commas = [
        left.end
        for left, right in pairwise(sentence.entities)
        if left.label == right.label and sentence.text[left.end : right.start] == "、"
    ]
    if len(commas) < 2:
        return sentence
    pieces = pairwise([-1, *commas, len(sentence.text)])
    entities = [
        replace(entity, start=entity.start - gone, end=entity.end - gone)
        for entity in sentence.entities
        for gone in [bisect_left(commas, entity.start)]
    ]
    return Document("".join(sentence.text[a + 1 : b] for a, b in pieces), tuple(entities))
