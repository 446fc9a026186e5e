import random

import pytest

from latticener.text.schemes import SCHEMES, Tag, are_suffixed, parse_tag, to_spans, to_tags
from tests.data.helpers import random_spans


@pytest.mark.parametrize(
    ("scheme", "positions"),
    [("bio", "BIIBOB"), ("iob1", "IIIBOI"), ("bioes", "BIESOS"), ("bmes", "BMESOS")],
)
def test_each_scheme_has_its_letters(scheme, positions):
    tags = to_tags([(0, 3, "X"), (3, 4, "X"), (5, 6, "X")], 6, scheme)
    assert "".join(tag[0] for tag in tags) == positions


@pytest.mark.parametrize("scheme", SCHEMES)
def test_spans_survive_every_scheme(scheme):
    rng = random.Random(0)
    for _ in range(300):
        length = rng.randrange(15)
        spans = random_spans(rng, length, ("PER.NAM", "a-b", "人名", "B", "O"))
        assert list(to_spans([parse_tag(tag) for tag in to_tags(spans, length, scheme)])) == spans


@pytest.mark.parametrize("text", ["B-PER", "B_PER", "b-PER", "PER-B", "PER_b"])
def test_spellings_of_a_tag(text):
    assert parse_tag(text) == Tag("B", "PER")


@pytest.mark.parametrize("text", ["", "B", "B-", "PER", "X-PER", "0", "B-PER I-PER", "B-PER O"])
def test_what_is_not_a_tag(text):
    assert parse_tag(text) is None


def test_the_other_tags_settle_which_end_is_the_position():
    assert are_suffixed(["e-mail-B", "PER-B", "O"])
    assert parse_tag("e-mail-B", suffixed=True) == Tag("B", "e-mail")
    assert not are_suffixed(["B-a-b", "I-a-b"])


@pytest.mark.parametrize(
    ("tags", "spans"),
    [
        ("O I-X I-X", [(1, 3, "X")]),
        ("B-X I-Y", [(0, 1, "X"), (1, 2, "Y")]),
        ("B-X O E-X", [(0, 1, "X"), (2, 3, "X")]),
        ("B-X E-X M-X E-X", [(0, 2, "X"), (2, 4, "X")]),
        ("B-PER i-per", [(0, 2, "PER")]),
    ],
)
def test_broken_tags_are_read_as_conlleval_reads_them(tags, spans):
    assert list(to_spans([parse_tag(tag) for tag in tags.split()])) == spans
