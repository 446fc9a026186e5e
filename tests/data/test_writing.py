import io
import random
from functools import partial

import pytest

from latticener.data import write_conll, write_jsonl
from latticener.text.schemes import SCHEMES
from tests.data.helpers import document, random_spans

AWKWARD = "杭州Oo0 \t\n\r#,，;|\"'{[/\\\u3000\xa0\ufeff\u2028\x85\0\x1a😀"
LABELS = ("PER.NAM", "a-b", "人名", "Job Title", "B", "x,y")
WRITERS = {"jsonl": write_jsonl} | {name: partial(write_conll, scheme=name) for name in SCHEMES}


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.slow
def test_a_round_trip_loses_nothing(read, writer):
    rng = random.Random(writer)
    for _ in range(150):
        alphabet = rng.sample(AWKWARD, rng.choice([1, 2, 5, len(AWKWARD)]))
        texts = [rng.choices(alphabet, k=rng.randrange(8)) for _ in range(rng.randint(1, 4))]
        documents = [document("".join(t), *random_spans(rng, len(t), LABELS)) for t in texts]
        file = io.StringIO()
        for one in documents:
            WRITERS[writer](one, file)
        assert read(file.getvalue()).documents == documents
