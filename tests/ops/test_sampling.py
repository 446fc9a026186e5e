from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest
import torch

from latticener.nn import CRF
from latticener.nn.crf import chain_of
from latticener.ops.crf.autograd import trellis_of
from latticener.ops.crf.cpu.sampling import draw_paths

TAGS = ["O", "B-X", "I-X", "E-X", "S-X"]


def test_paths_come_as_often_as_brute_force_says():
    torch.manual_seed(0)
    crf = CRF(TAGS).requires_grad_(False)
    for scores in crf.parameters():
        scores.normal_()
    offsets, draws = np.array([0, 3, 3, 4, 8]), 20_000
    emissions, uniforms = torch.randn(8, len(TAGS)), np.random.default_rng(0).random((draws, 8))
    uniforms[0], uniforms[1] = 0, np.nextafter(1, 0)
    paths = draw_paths(trellis_of(emissions, offsets, chain_of(crf)), uniforms)

    start, transitions, end = (scores.numpy() for scores in chain_of(crf))
    for first, stop in filter(lambda bounds: bounds[0] < bounds[1], pairwise(offsets)):
        weights = {
            path: np.exp(
                start[path[0]]
                + sum(transitions[move] for move in pairwise(path))
                + emissions.numpy()[range(first, stop), path].sum()
                + end[path[-1]]
            )
            for path in product(range(len(TAGS)), repeat=stop - first)
        }
        counts, total = Counter(map(tuple, paths[:, first:stop].tolist())), sum(weights.values())
        assert all(weights[path] > 0 for path in counts)
        shares = {path: counts[path] / draws for path in weights}
        assert shares == pytest.approx({p: w / total for p, w in weights.items()}, abs=0.012)
