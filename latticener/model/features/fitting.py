"""Makes a featuriser from a config and the training text, and from nothing else."""

import logging
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from latticener.config.schema import Recipe
from latticener.lexicon import Lexicon, load_vectors
from latticener.lexicon.coverage import log_vector_coverage
from latticener.model.features.batch import KINDS
from latticener.model.features.featuriser import Featuriser, Scan
from latticener.model.features.profiles import char_profiles
from latticener.model.features.vocabulary import FixedVectors, Index, Vocabulary, keys_of
from latticener.text.normalise import Normaliser, from_codes

logger = logging.getLogger("latticener")

# Half of all bigrams occur once. They would double the table and teach nothing.
LEAST_COUNTS = {"chars": 1, "bigrams": 2, "words": 1}
_SCAN_SIZE = 2000  # sentences
_COVERAGE_SAMPLE = 3000  # sentences


def new_featuriser(config: Recipe, lexicon: Lexicon, texts: Sequence[str]) -> Featuriser:
    """One that has learned no token yet. `texts` only show how much its vectors cover."""
    blank = Featuriser(config.model, Normaliser.of(config.text), lexicon, {})
    sample = blank.scan(texts[:: len(texts) // _COVERAGE_SAMPLE + 1])
    fixed = dict.fromkeys(KINDS, FixedVectors.none())
    for kind, source in config.vectors:
        if source and kind in used_kinds(blank):
            fixed[kind] = _pretrained(config, kind, lexicon, sample)
        elif source:
            logger.warning(f"vectors.{kind} is not loaded, since this model reads no {kind}")
    if config.model.char_profiles:
        fixed["chars"] = fixed["chars"].beside(char_profiles(lexicon))
    vocabularies = {kind: Vocabulary(Index(keys_of([])), fixed[kind]) for kind in KINDS}
    return replace(blank, vocabularies=vocabularies)


def extended(
    featuriser: Featuriser, texts: Sequence[str], least: Mapping[str, int] = LEAST_COUNTS
) -> Featuriser:
    """Learn the tokens that `texts` hold often enough. Those already known keep their numbers."""
    counts = count_tokens(featuriser, texts)
    vocabularies = dict(featuriser.vocabularies)
    for kind in used_kinds(featuriser):
        keys, times = counts[kind]
        vocabularies[kind] = vocabularies[kind].extended(keys[times >= least[kind]])
    return replace(featuriser, vocabularies=vocabularies)


def count_tokens(
    featuriser: Featuriser, texts: Sequence[str]
) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """For each kind of token, the distinct keys and how often each occurs."""
    parts: dict[str, list[tuple[np.ndarray, np.ndarray]]] = {kind: [] for kind in KINDS}
    for first in range(0, len(texts), _SCAN_SIZE):
        scan = featuriser.scan(texts[first : first + _SCAN_SIZE])
        for kind in KINDS:
            parts[kind].append(np.unique(scan.keys(kind), return_counts=True))
    totals = {}
    for kind in KINDS:
        keys, counts = map(np.concatenate, zip(*parts.pop(kind), strict=True))
        distinct, inverse = np.unique(keys, return_inverse=True)
        totals[kind] = distinct, np.bincount(inverse, counts)
    return totals


def used_kinds(featuriser: Featuriser) -> list[str]:
    config = featuriser.config
    if not config.has_encoder:
        return []
    return ["chars"] + ["bigrams"] * bool(config.bigram_size) + ["words"] * config.reads_words


def _pretrained(config: Recipe, kind: str, lexicon: Lexicon, sample: Scan) -> FixedVectors:
    """Load the vectors that can ever be looked up, and say how much of the text they cover."""
    length = KINDS.index(kind) + 1
    keep = lexicon.__contains__ if kind == "words" else lambda token: len(token) == length
    vectors = load_vectors(getattr(config.vectors, kind), config.text, keep)
    text = from_codes(sample.codes)
    tokens = Counter(text[start:end] for start, end in zip(*sample.spans(kind), strict=True))
    log_vector_coverage(kind, vectors.words, tokens)
    return FixedVectors.of(keys_of(vectors.words), vectors.table)
