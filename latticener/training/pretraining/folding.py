"""Folds all that a model knows of each token into one fixed vector, in bytes."""

from dataclasses import replace

import numpy as np
import torch

from latticener.model.features.batch import UNKNOWN, UNMARKED
from latticener.model.features.vocabulary import FixedVectors, Index, Vocabulary, keys_of
from latticener.model.network import Network, Trainable
from latticener.model.trunk.embedder import TokenEmbedding


@torch.no_grad()
def folded(model: Trainable) -> Trainable:
    """The same model, to within rounding. Of each learned table, only the unknown row is left.

    A run from it learns rows for its own tokens alone, so its cost does not grow with the base.
    """
    old, vocabularies = model.network, dict(model.featuriser.vocabularies)
    for kind, embedding in old.trunk.embedder.named_children():
        if isinstance(embedding, TokenEmbedding):
            vocabulary = vocabularies[kind]
            keys = np.union1d(vocabulary.learned.keys, vocabulary.fixed.index.keys)
            vectors = embedding(vocabulary(keys)) - embedding.table.weight[UNKNOWN]
            fixed = FixedVectors.in_bytes(keys, vectors.numpy(force=True))
            vocabularies[kind] = Vocabulary(Index(keys_of([])), fixed)
    featuriser = replace(model.featuriser, vocabularies=vocabularies)
    with torch.random.fork_rng(devices=[]):
        network = Network(featuriser, None, len(model.labels), old.head.bonus)
    weights = old.state_dict()
    for name, own in network.state_dict().items():
        own.copy_(weights[name][: len(own)])
    if (marks := network.head.marks) is not None:
        # Another head will not add this to each word, so the trunk takes it over.
        network.trunk.embedder.words.table.weight[UNKNOWN] += marks[UNMARKED].sum(dim=0)
        marks.sub_(marks[UNMARKED].clone())
    return replace(model, featuriser=featuriser, network=network.eval())
