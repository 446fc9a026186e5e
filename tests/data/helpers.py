import json
import random
from pathlib import Path

from latticener.document import Document, Entity

INPUTS = Path(__file__).parents[1] / "fixtures" / "inputs"


def document(text, *spans):
    return Document(text, tuple(Entity(a, b, label, text[a:b]) for a, b, label in spans))


def jsonl(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def random_spans(rng: random.Random, length, labels=("PER", "LOC")):
    """Spans in order that do not overlap, but often touch."""
    spans, start = [], 0
    while (start := start + rng.choice([0, 0, 1, 3])) < length:
        end = min(length, start + rng.randint(1, 4))
        spans.append((start, end, rng.choice(labels)))
        start = end
    return spans


# The three sentences of every file in INPUTS. They are made up and model-labelled.
EXPECTED = [
    document("林小禾在青禾大学读了3年。", (0, 3, "PER"), (4, 8, "ORG")),
    document("#今天\u3000天气不错"),
    document("😀京津两地的𠮷田来了", (1, 2, "LOC"), (2, 3, "LOC"), (6, 8, "PER")),
]
HANGZHOU = document("我在杭州", (2, 4, "LOC"))
