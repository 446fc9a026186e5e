import numpy as np
import pytest

from latticener.lexicon import Entry, Lexicon
from latticener.model.features.profiles import char_profiles
from latticener.model.features.vocabulary import keys_of

NAMES = [Entry(word, 1, "nr") for word in ("张伟", "张芳", "王伟", "王小芳")]
PLACES = [Entry(word, 1, "ns") for word in ("杭州", "苏州", "州")]


def test_spellings_give_every_word_back():
    lexicon = Lexicon(NAMES + PLACES)
    codes, lengths = lexicon.spellings()
    words = ["".join(map(chr, word)) for word in np.split(codes, lengths.cumsum()[:-1])]
    assert words == list(lexicon)


def test_characters_that_play_the_same_part_get_the_same_vector():
    zhang, wang, hang, wei, unknown = char_profiles(Lexicon(NAMES + PLACES))(keys_of("张王杭伟猫"))
    assert zhang @ wang == pytest.approx(1)
    assert zhang @ hang == zhang @ wei == 0
    assert not unknown.any()
