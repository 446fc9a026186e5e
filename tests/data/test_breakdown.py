import random
from collections import Counter

import pytest

from latticener.data.scoring import Counts, score
from latticener.data.scoring.breakdown import Kind, find_mistakes, score_by
from latticener.document import Document, Entity


def document(*spans):
    return Document("字" * 30, tuple(Entity(a, b, label, "字" * (b - a)) for a, b, label in spans))


def random_documents(seed):
    rng = random.Random(seed)
    starts = [sorted(rng.choices(range(8), k=rng.randrange(5))) for _ in range(300)]
    return [
        document(*((a, a + rng.randint(1, 4), rng.choice("AB")) for a in own)) for own in starts
    ]


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [
        ([(0, 2, "A")], [(0, 2, "A")], []),
        ([(0, 2, "A")], [(0, 2, "B")], [Kind.WRONG_TYPE]),
        ([(0, 2, "A")], [(1, 3, "A")], [Kind.WRONG_BOUNDARY]),
        ([(0, 2, "A")], [(1, 3, "B")], [Kind.WRONG_BOUNDARY]),
        ([(0, 2, "A")], [(2, 4, "A")], [Kind.MISSED, Kind.SPURIOUS]),
        ([(0, 5, "A")], [(0, 3, "A"), (3, 5, "A")], [Kind.WRONG_BOUNDARY, Kind.SPURIOUS]),
        ([(0, 2, "A"), (0, 4, "B")], [(0, 4, "B")], [Kind.MISSED]),
        ([(0, 2, "A"), (0, 4, "B")], [(0, 4, "A")], [Kind.MISSED, Kind.WRONG_TYPE]),
    ],
)
def test_kinds(gold, predicted, kinds):
    assert [m.kind for m in find_mistakes([document(*gold)], [document(*predicted)])] == kinds


def test_every_entity_is_correct_or_in_one_mistake():
    gold, predicted = random_documents(1), random_documents(2)

    mistakes, scores = find_mistakes(gold, predicted), score(gold, predicted)

    assert sum(m.gold is not None for m in mistakes) == scores.gold - scores.correct
    assert sum(m.predicted is not None for m in mistakes) == scores.predicted - scores.correct
    assert Counter(m.kind for m in mistakes).keys() == set(Kind)
    missed = [(m.document, m.gold) for m in mistakes if m.kind is Kind.MISSED]
    spurious = [(m.document, m.predicted) for m in mistakes if m.kind is Kind.SPURIOUS]
    for number, truth in missed:
        others = (guess for other, guess in spurious if other == number)
        assert all(guess.end <= truth.start or truth.end <= guess.start for guess in others)


def test_grouping_by_type_gives_the_scores_by_type():
    gold, predicted = random_documents(1), random_documents(2)
    assert score_by(lambda e: e.label, gold, predicted) == score(gold, predicted).labels


def test_each_side_counts_in_its_own_group():
    gold, predicted = document((0, 2, "A"), (5, 7, "A")), document((0, 2, "A"), (5, 8, "A"))
    groups = score_by(lambda entity: len(entity.text), [gold], [predicted])
    assert groups == {2: Counts(2, 1, 1), 3: Counts(0, 1, 0)}
