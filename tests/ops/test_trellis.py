"""Decoding, against the plain recursions in log space and float64."""

from itertools import pairwise

import numpy as np
import pytest

from latticener.model.head.tags import TagSet
from latticener.ops.crf.chain import Chain
from latticener.ops.crf.cpu.trellis import Moves, Trellis
from latticener.ops.packing import offsets_of
from latticener.text.transitions import legal_moves

OFFSETS = offsets_of([30, 0, 1, 200, 2])


def random_case(labels, order, scale):
    rng, names = np.random.default_rng(labels), TagSet(labels).names()
    if order == "by type":
        names.sort(key=lambda name: name[2:])
    if order == "shuffled":
        rng.shuffle(names)
    legal = legal_moves(names) | (order == "unconstrained")
    moves = np.where(legal, rng.normal(size=legal.shape), -np.inf).astype(np.float32)
    emissions = (scale * rng.normal(size=(OFFSETS[-1], len(names)))).astype(np.float32)
    return emissions, Chain(moves[-1, :-1], moves[:-1, :-1], moves[:-1, -1])


def total(emissions, chain, reduce=np.logaddexp.reduce):
    scores = chain.start.astype(float) + emissions[0]
    for row in emissions[1:]:
        scores = reduce(scores[:, None] + chain.transitions, axis=0) + row
    return reduce(scores + chain.end)


def agreeing(emissions, path, start, end):
    allowed = emissions.copy()
    allowed[start:end][path[start:end, None] != np.arange(emissions.shape[1])] = -np.inf
    return allowed


@pytest.mark.parametrize("order", ["ours", "by type", "shuffled", "unconstrained"])
@pytest.mark.parametrize(("labels", "scale"), [(1, 1), (4, 9), (15, 4)])
def test_the_best_path_and_its_spans_in_any_order(labels, order, scale):
    emissions, chain = random_case(labels, order, scale)
    trellis = Trellis(emissions, OFFSETS, Moves(chain))
    path, marginals = trellis.best_path(), trellis.marginals()
    spans = np.array([(100, 104), (3, 4), (30, 31), (231, 233), (28, 30), (0, 2), (31, 33)])
    found = 1 / (1 + np.exp(-trellis.span_log_odds(path, *spans.T)))

    for rows in (slice(*own) for own in pairwise(OFFSETS) if own[0] < own[1]):
        best = total(agreeing(emissions, path, 0, len(path))[rows], chain)
        assert best == pytest.approx(total(emissions[rows], chain, np.max), abs=1e-4)
        log_z = total(emissions[rows], chain)
        for (start, end), chance in zip(spans, found, strict=True):
            if rows.start <= start < rows.stop:
                truth = np.exp(total(agreeing(emissions, path, start, end)[rows], chain) - log_z)
                assert chance == pytest.approx(truth, abs=1e-5)
                assert end - start > 1 or marginals[start, path[start]] == pytest.approx(
                    truth, 1e-5
                )


def test_a_span_that_is_forced_against_all_odds_is_still_certain():
    emissions, chain = random_case(4, "ours", 1)
    emissions[:, 0] += 500
    path = np.zeros(len(emissions), np.int64)
    path[40:90] = 1, *[9] * 48, 13
    trellis = Trellis(agreeing(emissions, path, 40, 90), OFFSETS, Moves(chain))
    assert np.array_equal(trellis.best_path(), path)
    assert trellis.span_log_odds(path, np.array([40]), np.array([90])) > 30
    np.testing.assert_allclose(trellis.marginals()[np.arange(len(path)), path], 1)
