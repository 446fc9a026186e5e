import torch
from torch.testing import assert_close

from scripts import bptt_tutorial as tutorial


def test_gradients_are_right_when_a_word_repeats():
    tagger = tutorial.new_tagger(seed=2)
    example = tutorial.encode([["锁", "VERB"], ["新", "ADJ"], ["锁", "NOUN"]])

    by_hand = tutorial.gradient(tagger, example)

    assert_close(by_hand, tutorial.numerical_gradient(tagger, example), atol=1e-8, rtol=0)


def test_prints_both_gradients_then_tags_its_corpus(capsys):
    tutorial.main()

    table, _, tagged = (part.splitlines() for part in capsys.readouterr().out.split("\n\n"))
    names, *columns = zip(*(row.split() for row in table[1:]), strict=True)
    by_hand, numerical, gaps = (torch.tensor(list(map(float, column))) for column in columns)
    assert names == tutorial.Tagger._fields
    assert_close(by_hand, numerical)
    assert gaps.max() < 1e-8
    assert tagged == tutorial.CORPUS
