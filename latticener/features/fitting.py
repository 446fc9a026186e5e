"""Makes a featuriser from a config and the training text, and from nothing else."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from latticener.config.schema import Config
from latticener.document import Document
from latticener.features.featuriser import Featuriser, Scan
from latticener.features.profiles import char_profiles
from latticener.features.vocabulary import FixedVectors, Index, Vocabulary, keys_of
from latticener.lexicon import Lexicon, build_lexicon, load_vectors
from latticener.lexicon.coverage import log_lexicon_coverage, log_vector_coverage
from latticener.nn.inputs import KINDS
from latticener.text.normalise import Normaliser, from_codes

logger = logging.getLogger("latticener")

_SCAN_SIZE = 2000  # sentences
_COVERAGE_SAMPLE = 3000  # sentences


def new_featuriser(config: Config, train: Sequence[Document]) -> Featuriser:
    model, normaliser, labels = config.model, Normaliser(config.text), _labels(train)
    texts = [document.text for document in train]
    if model.encoder != "none" and (model.reads_words or model.segment_size or model.char_profiles):
        lexicon = build_lexicon(config.lexicon, config.text, labels)
        log_lexicon_coverage(lexicon, texts)
    else:
        lexicon = Lexicon()
    blank = Featuriser(model, normaliser, lexicon, labels, {})
    sample = blank.scan(texts[:: len(texts) // _COVERAGE_SAMPLE + 1])
    fixed = dict.fromkeys(KINDS, FixedVectors.none())
    for kind, source in config.vectors:
        if source and kind in _used_kinds(blank):
            fixed[kind] = _pretrained(config, kind, lexicon, sample)
        elif source:
            logger.warning(f"vectors.{kind} is not loaded, since this model reads no {kind}")
    if model.char_profiles:
        fixed["chars"] = fixed["chars"].beside(char_profiles(lexicon))
    vocabularies = {kind: Vocabulary(Index(keys_of([])), fixed[kind]) for kind in KINDS}
    return extended(replace(blank, vocabularies=vocabularies), train)


def extended(featuriser: Featuriser, train: Sequence[Document]) -> Featuriser:
    """Learn the tokens and types of `train` too. Those already known keep their numbers."""
    counts = count_tokens(featuriser, train)
    vocabularies = dict(featuriser.vocabularies)
    for kind in _used_kinds(featuriser):
        keys, times = counts[kind]
        # Half of all bigrams occur once. They would double the table and teach nothing.
        vocabularies[kind] = vocabularies[kind].extended(keys[times > (kind == "bigrams")])
    labels = tuple(dict.fromkeys([*featuriser.labels, *_labels(train)]))
    return replace(featuriser, labels=labels, vocabularies=vocabularies)


def count_tokens(
    featuriser: Featuriser, documents: Sequence[Document]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each kind of token, the distinct keys and how often each occurs."""
    parts: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {kind: [] for kind in KINDS}
    for scan in _scans(featuriser, documents):
        for kind in KINDS:
            parts[kind].append(np.unique(scan.keys(kind), return_counts=True))
    totals = {}
    for kind in KINDS:
        keys, counts = map(np.concatenate, zip(*parts.pop(kind), strict=True))
        distinct, inverse = np.unique(keys, return_inverse=True)
        totals[kind] = distinct, np.bincount(inverse, counts)
    return totals


def _scans(featuriser: Featuriser, documents: Sequence[Document]) -> Iterator[Scan]:
    for first in range(0, len(documents), _SCAN_SIZE):
        yield featuriser.scan([document.text for document in documents[first : first + _SCAN_SIZE]])


def _labels(documents: Sequence[Document]) -> tuple[str, ...]:
    return tuple(sorted({entity.label for document in documents for entity in document.entities}))


def _used_kinds(featuriser: Featuriser) -> list[str]:
    config = featuriser.config
    if config.encoder == "none":
        return []
    return ["chars"] + ["bigrams"] * bool(config.bigram_size) + ["words"] * config.reads_words


def _pretrained(config: Config, kind: str, lexicon: Lexicon, sample: Scan) -> FixedVectors:
    """Load the vectors that can ever be looked up, and say how much of the text they cover."""
    length = KINDS.index(kind) + 1
    keep = lexicon.__contains__ if kind == "words" else lambda token: len(token) == length
    vectors = load_vectors(getattr(config.vectors, kind), config.text, keep)
    text = from_codes(sample.codes)
    tokens = Counter(text[start:end] for start, end in zip(*sample.spans(kind), strict=True))
    log_vector_coverage(kind, vectors.words, tokens)
    return FixedVectors.of(keys_of(vectors.words), vectors.table)
