import random

import pytest

from latticener.data.scoring import score
from latticener.text.schemes import to_tags
from tests.data.helpers import HANGZHOU, document, random_spans


def test_scores_equal_those_of_seqeval_in_strict_mode():
    from seqeval.metrics import classification_report
    from seqeval.scheme import IOBES

    rng = random.Random(0)
    for _ in range(20):
        gold, predicted = ([random_spans(rng, 8) for _ in range(10)] for _ in range(2))
        ours = score(*([document("字" * 8, *s) for s in side] for side in (gold, predicted)))
        tags = ([to_tags(spans, 8) for spans in side] for side in (gold, predicted))
        theirs = classification_report(
            *tags, mode="strict", scheme=IOBES, output_dict=True, zero_division=0
        )
        for name, row in {**ours.labels, "micro avg": ours}.items():
            expected = [theirs[name][key] for key in ("precision", "recall", "f1-score", "support")]
            assert [row.precision, row.recall, row.f1, row.gold] == pytest.approx(expected)


def test_no_predictions_score_zero():
    row = {"precision": 0, "recall": 0, "f1": 0, "gold": 1, "predicted": 0, "correct": 0}
    row["f1_interval"] = [0, 0.884831]
    assert score([HANGZHOU], [document("我在杭州")]).to_json() == {**row, "labels": {"LOC": row}}
    assert score([], []).f1 == 0


def test_every_overlapping_gold_span_counts():
    scores = score(
        [document("杭州大学", (0, 2, "LOC"), (0, 4, "ORG"))], [document("杭州大学", (0, 4, "ORG"))]
    )
    assert (scores.precision, scores.recall) == (1, 0.5)


def test_the_table_lines_up_with_chinese_names():
    gold = [document("杭州", (0, 2, "地名"))]
    assert score(gold, gold).table().splitlines() == [
        "type     precision  recall      F1  gold  predicted  correct  95% interval of F1",
        "地名        100.00  100.00  100.00     1          1        1       20.7 to 100.0",
        "overall     100.00  100.00  100.00     1          1        1       20.7 to 100.0",
    ]
