"""The compiled walk of the trie, against `Lexicon.find` on each sentence."""

import numpy as np
import pytest

from latticener import Lexicon
from latticener.model.features.matching import find_words
from latticener.ops.packing import offsets_of
from latticener.text.layout import SEAM


@pytest.mark.parametrize(
    ("letters", "budget"), [("甲乙丙", 512), ("甲乙", 7), (f"甲乙丁{SEAM}", 512)]
)
def test_it_finds_the_same_words_in_the_same_order(letters, budget):
    rng = np.random.default_rng(0)

    def strings(alphabet, count, longest):
        return ["".join(rng.choice(list(alphabet), n)) for n in rng.integers(longest, size=count)]

    for size in 0, 1, 200:
        lexicon, texts = Lexicon(strings("甲乙丙", size, 7)), strings(letters, 30, 20)
        offsets, expected = offsets_of([len(text) for text in texts]), []
        for first, text in zip(offsets, texts, strict=False):
            rows = [first + at for at, character in enumerate(text) if character != SEAM]
            words = zip(*lexicon.find(lexicon.codes(text.replace(SEAM, "")), budget), strict=True)
            expected += [[rows[start], rows[end - 1] + 1, own] for start, end, own in words]
        found = find_words(lexicon.trie, lexicon.codes("".join(texts)).copy(), offsets, budget)
        assert found.T.tolist() == sorted(expected, key=lambda own: (own[1] - own[0], own[0]))
