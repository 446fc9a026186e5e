"""Gives each token of a new base the mean of the teacher's states over its occurrences."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch.nn import functional

from latticener.model.features.fitting import count_tokens, used_kinds
from latticener.model.features.vocabulary import FixedVectors, Index, Vocabulary
from latticener.model.network import Network, Trainable
from latticener.model.trunk.embedder import TokenEmbedding
from latticener.training.pretraining.states import States, principal_axes

_SIZE = 96
_SAMPLE, _SENTENCES_AT_ONCE = 1000, 500


@torch.no_grad()
def with_state_vectors(
    model: Trainable, texts: Sequence[str], states: States, least: Mapping[str, int]
) -> Trainable:
    """A new network, which reads them beside any other vectors.

    A rare token gets too few updates to learn its row, so it has to start near the right place.
    """
    featuriser, counts = model.featuriser, count_tokens(model.featuriser, texts)
    centre, axes = principal_axes(states(texts[:_SAMPLE]), _SIZE)
    known = {k: Index(counts[k][0][counts[k][1] >= least[k]]) for k in used_kinds(featuriser)}
    sums = {kind: torch.zeros(1 + len(own.keys), axes.shape[1]) for kind, own in known.items()}
    for first in range(0, len(texts), _SENTENCES_AT_ONCE):
        scan = featuriser.scan(texts[first : first + _SENTENCES_AT_ONCE])
        rows = (torch.from_numpy(states(scan.texts)) - centre) @ axes
        running = functional.pad(rows.cumsum(dim=0), (0, 0, 1, 0))
        for kind, index in known.items():
            starts, ends = scan.spans(kind)
            ids = torch.from_numpy(index(scan.keys(kind)))
            sums[kind].index_add_(0, ids, running[ends] - running[starts])

    vocabularies = dict(featuriser.vocabularies)
    for kind, index in known.items():
        learned, fixed = vocabularies[kind].learned, vocabularies[kind].fixed
        means = FixedVectors.of(index.keys, np.asarray(sums[kind][1:]))
        vocabularies[kind] = Vocabulary(learned, fixed.beside(means))
    featuriser = replace(featuriser, vocabularies=vocabularies)
    network = Network(featuriser, None, len(model.labels), model.network.head.bonus)
    for embedding in network.modules():
        if isinstance(embedding, TokenEmbedding):
            embedding.table.weight.zero_()  # A random row would drown the vector out.
    return replace(model, featuriser=featuriser, network=network)
