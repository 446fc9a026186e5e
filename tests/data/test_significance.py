import tracemalloc
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

from latticener.data.scoring import score
from latticener.data.scoring.significance import bootstrap, f1, interval, p_value, tally
from tests.data.test_breakdown import random_documents


def tallies(texts, seed, skill=0.6, seeds=1):
    rng = np.random.default_rng(seed)
    correct = rng.binomial(3, skill, (seeds, texts))
    predicted = correct + rng.integers(3, size=correct.shape)
    return np.stack([2 * correct, 3 + predicted], axis=-1).astype(float)


def exact_f1(rows):
    return Fraction(int(sum(row[0] for row in rows)), int(sum(row[1] for row in rows)))


def enumerated_p(first, second):
    pairs = list(zip(first[0].tolist(), second[0].tolist(), strict=True))
    gaps = []
    for choice in product(*([pair, pair[::-1]] for pair in pairs)):
        left, right = zip(*choice, strict=True)
        gaps.append(abs(exact_f1(left) - exact_f1(right)))
    return sum(gap >= gaps[0] for gap in gaps) / len(gaps)


def test_tallies_add_up_to_the_score():
    gold, predicted = random_documents(1), random_documents(2)
    assert f1(tally(gold, predicted).sum(axis=0)) == pytest.approx(score(gold, predicted).f1)


@pytest.mark.parametrize("seed", range(3))
def test_p_equals_trying_every_swap(seed):
    first, second = tallies(11, seed, 0.5), tallies(11, seed + 10, 0.7)
    expected = enumerated_p(first, second)

    assert p_value(first, second) == p_value(second, first) == expected


def test_sampled_p_is_close_to_the_exact_one():
    first, second = tallies(17, 1, 0.5), tallies(17, 2, 0.7)
    exact = p_value(first, second, samples=2**17)

    assert p_value(first, second) != exact
    assert p_value(first, second) == pytest.approx(exact, abs=0.02)


def test_p_at_its_extremes():
    weak, strong = tallies(200, 0, 0.2), tallies(200, 1, 0.9)
    assert p_value(weak, weak) == 1
    assert p_value(weak, strong, samples=999) == 1 / 1000


def test_equal_systems_seldom_look_different_whatever_their_numbers_of_seeds():
    pairs = ((tallies(60, n, seeds=3), tallies(60, n + 1000)) for n in range(200))
    false_alarms = np.mean([p_value(*pair, samples=200) < 0.05 for pair in pairs])
    assert 0.01 < false_alarms < 0.1


def test_bootstrap_matches_every_possible_draw():
    run = tallies(5, 0, seeds=2)
    every = [f1(run[:, draw].sum(axis=1)).mean() for draw in product(range(5), repeat=5)]

    [sampled] = bootstrap([run])

    assert sampled.mean() == pytest.approx(np.mean(every), abs=0.003)
    assert interval(sampled) == pytest.approx(np.quantile(every, [0.025, 0.975]), abs=0.01)


def test_bootstrap_is_paired_seeded_and_unmoved_by_other_runs():
    run, other = tallies(50, 0), tallies(50, 1, seeds=3)
    first, _, again = bootstrap([run, other, run], 100)
    assert first.tolist() == again.tolist() == bootstrap([run], 100)[0].tolist()


def test_no_entities_is_an_f1_of_zero():
    empty = np.zeros((1, 4, 2))
    assert interval(bootstrap([empty])[0]) == (0, 0)
    assert p_value(empty, empty) == 1


def test_memory_does_not_grow_with_the_samples():
    first, second = tallies(20_000, 0), tallies(20_000, 1)
    tracemalloc.start()
    bootstrap([first, second], 600), p_value(first, second, 600)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6  # One array of every draw would take 96 MB.
