import random
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import torch

from latticener.config.model import ModelConfig
from latticener.model.head.flat import Targets
from latticener.model.head.nested import NestedHead
from latticener.model.head.tags import Bonus
from latticener.text.split import learnable
from tests.model.test_flat import batch_of, decoder_of, new_head, spans


def nested_head(num_labels=1):
    torch.manual_seed(0)
    head = NestedHead(ModelConfig(nested=True), 4, num_labels, Bonus(6, 9, 3))
    for scores in head.parameters():
        scores.data.normal_(std=0.7)
    return head.requires_grad_(False)


def as_set(found):
    return frozenset(map(tuple, np.transpose(found).tolist()))


def every_answer(length):
    """By brute force: each set of spans that a head of one type can learn."""
    possible = [(a, b, 0) for a, b in combinations(range(length + 1), 2)]
    subsets = (own for size in range(len(possible) + 1) for own in combinations(possible, size))
    return [own for own in subsets if learnable(own, nested=True) == own]


def probabilities(head, states):
    batch, complete = batch_of(len(states)), np.array([[np.inf]])
    return {
        frozenset(own): (-head.loss(states, batch, Targets([spans(*own)], complete), 0))
        .exp()
        .item()
        for own in every_answer(len(states))
    }


def test_ranking_gives_each_answer_the_probability_that_training_does():
    head, states = nested_head(), torch.randn(3, 4)
    expected = probabilities(head, states)
    answers, logs = decoder_of(head, states, batch_of(3)).ranked(100)
    assert np.exp(logs).sum() == pytest.approx(1, abs=1e-4)
    assert list(logs) == sorted(logs, reverse=True)
    found = [(as_set(answer.spans), np.exp(log)) for answer, log in zip(answers, logs, strict=True)]
    assert {answer for answer, _ in found} == expected.keys()
    for answer, probability in expected.items():
        assert pytest.approx(probability, rel=1e-3) in [p for own, p in found if own == answer]


def test_draws_come_as_often_as_they_are_likely():
    head, states = nested_head(), torch.randn(2, 4)
    decoder, expected = decoder_of(head, states, batch_of(2)), Counter()
    for answer, log in zip(*decoder.ranked(100), strict=True):
        expected[as_set(answer.spans)] += np.exp(log)
    drawn = Counter(map(as_set, decoder.sample(np.random.default_rng(0).random((1500, 2)))))
    assert {own: drawn[own] / 1500 for own in expected} == pytest.approx(dict(expected), abs=0.04)


def test_a_sentence_gets_the_same_entities_in_any_batch():
    head, states = nested_head(2), 3 * torch.randn(12, 4)
    together = as_set(decoder_of(head, states, batch_of(5, 7)).best().spans)
    first = as_set(decoder_of(head, states[:5], batch_of(5)).best().spans)
    second = as_set(decoder_of(head, states[5:], batch_of(7)).best().spans)
    assert together == first | {(a + 5, b + 5, label) for a, b, label in second}
    assert len(learnable(sorted(together), nested=False)) < len(together)


def test_completing_keeps_the_known_spans_of_both_levels():
    head, known = nested_head(2), [(0, 2, 1), (0, 4, 1), (5, 6, 0)]
    for states in 3 * torch.randn(5, 7, 4):
        assert set(known) <= as_set(
            decoder_of(head, states, batch_of(7), spans(*known)).best().spans
        )


def test_a_flat_head_may_grow_into_a_nested_one():
    flat, grown = new_head(2), nested_head(2)
    grown.inherit(flat)
    assert torch.equal(grown.crf.transitions, flat.crf.transitions)


def test_what_is_learnable_has_two_levels_that_do_not_cross():
    rng = random.Random(0)
    for _ in range(300):
        given = sorted(
            {(a := rng.randrange(8), a + rng.randint(1, 5), rng.choice("xy")) for _ in range(5)}
        )
        kept = learnable(given, nested=True)
        assert set(learnable(given, nested=False)) <= set(kept) <= set(given)
        assert not any(a[0] < b[0] < a[1] < b[1] for a, b in combinations(kept, 2))
        assert max(Counter(at for a, b, _ in kept for at in range(a, b)).values()) <= 2
