import random
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from latticener.config.loading import load_config
from latticener.config.model import ModelConfig
from latticener.lexicon import Entry, Lexicon, build_lexicons
from latticener.model.features.batch import BEGIN, END, MIDDLE, SINGLE, UNKNOWN
from latticener.model.features.fitting import extended, new_featuriser
from latticener.model.features.vocabulary import Index, keys_of
from latticener.model.trunk.trunk import Trunk
from latticener.text.normalise import Normaliser
from tests import toy

TEXTS = ["南京市长江大桥", "", "研究生命的起源", "北", "京剧和中华人民共和国"]


@pytest.fixture(scope="module")
def featuriser():
    config = load_config({"data": {"train": "unused"}, "output": "unused"})
    lexicon, _ = build_lexicons(config.lexicon, Normaliser.of(config.text))
    return extended(new_featuriser(config, lexicon, ["南京南京"]), ["南京南京"])


def batch_of(featuriser, texts, **model):
    featuriser = replace(featuriser, config=ModelConfig(**model))
    return featuriser.collate(featuriser.scan(texts))


def words_of(featuriser, texts):
    """Every entry in every text, by brute force, in the order of a batch."""
    joined, starts = "".join(texts), np.cumsum([0, *map(len, texts)])
    spans = [
        (a, b)
        for first, stop in pairwise(starts)
        for a in range(first, stop)
        for b in range(a + 1, stop + 1)
    ]
    found = [(a, b) for a, b in spans if joined[a:b] in featuriser.lexicon]
    return sorted(found, key=lambda span: (span[1] - span[0], span[0]))


def test_the_lattice_holds_every_word_and_none_across_sentences(featuriser):
    lattice = batch_of(featuriser, TEXTS).lattice
    expected = [(a, b) for a, b in words_of(featuriser, TEXTS) if b - a > 1]
    assert list(zip(lattice.first, lattice.last + 1, strict=True)) == expected


@pytest.mark.parametrize(("encoder", "shortest"), [("lattice", 2), ("softlexicon", 1)])
def test_context_lists_the_words_around_each_character(featuriser, encoder, shortest):
    context = batch_of(featuriser, TEXTS, encoder=encoder).context
    words = [(a, b) for a, b in words_of(featuriser, TEXTS) if b - a >= shortest]
    bags = [context.words[a:b].tolist() for a, b in pairwise(context.offsets)]
    for row in range(sum(map(len, TEXTS))):
        rules = {
            BEGIN: lambda a, b, row=row: a == row < b - 1,
            MIDDLE: lambda a, b, row=row: a < row < b - 1,
            END: lambda a, b, row=row: a < row == b - 1,
            SINGLE: lambda a, b, row=row: a == row == b - 1,
        }
        for place, rule in rules.items():
            assert bags[4 * row + place] == [k for k, span in enumerate(words) if rule(*span)]


def test_softlexicon_weighs_words_by_frequency(featuriser):
    context = batch_of(featuriser, ["南京"], encoder="softlexicon").context
    counts = featuriser.lexicon.frequencies[featuriser.lexicon.ids(["南京", "南"])]
    assert context.weights[:2] == pytest.approx(4 * counts / counts.sum())


@pytest.mark.filterwarnings("ignore")
def test_segments_are_jiebas_own(featuriser, tmp_path):
    import jieba

    tokenizer = jieba.Tokenizer()
    tokenizer.tmp_dir = tmp_path
    texts = TEXTS + [re.sub("[^一-龥]", "", document.text) for document in toy.sentences(50, 0)]
    expected = [
        place
        for text in texts
        for word in tokenizer.cut(text, HMM=False)
        for place in ([SINGLE] if len(word) == 1 else [BEGIN, *[MIDDLE] * (len(word) - 2), END])
    ]
    assert (batch_of(featuriser, texts).segments % 4).tolist() == expected


def test_unseen_tokens_are_unknown_but_still_described(featuriser):
    batch = batch_of(featuriser, ["南京", "杭州", "喜欢"])
    assert (batch.chars.ids == UNKNOWN).tolist() == [False, False, True, True, True, True]
    assert batch.chars.vectors.any(axis=1).all()
    assert (batch.words.ids[-3:] == UNKNOWN).tolist() == [False, True, True]
    nanjing, hangzhou, like = batch.word_features[-3:, 0]
    assert nanjing == hangzhou != like


def test_an_index_numbers_keys_like_a_dict():
    rng = random.Random(0)
    words = ["".join(rng.choices("\0ab字", k=rng.randint(1, 7))) for _ in range(4000)]
    numbers = {word: n for n, word in enumerate(dict.fromkeys(words[:2000]), 1)}
    index = Index(keys_of(list(numbers)))
    assert index(keys_of(words)).tolist() == [numbers.get(word, 0) for word in words]


def test_a_users_words_and_tags_move_no_row_and_no_column():
    config = load_config({"data": {"train": "unused"}, "output": "unused"})
    words = [Entry("南京", 9, "ns"), Entry("喜欢", 9, "v")]
    mine = [Entry(word, 1, tag) for word, tag in [("龙井", "aaa"), ("毛尖", "茶"), ("普洱", "茶")]]
    plain, larger, empty = (
        new_featuriser(config, Lexicon(entries), ["喜欢南京"])
        for entries in (words, words + mine, [])
    )
    weights = [Trunk(own.config, own.shapes, None).state_dict() for own in (plain, larger, empty)]
    sizes = [{name: tensor.shape for name, tensor in own.items()} for own in weights]
    assert sizes[0] == sizes[1] == sizes[2]
    before, after = batch_of(plain, ["喜欢南京"]), batch_of(larger, ["喜欢南京"])
    assert np.array_equal(before.word_features, after.word_features)
    assert np.array_equal(before.segments, after.segments)
    assert np.array_equal(before.chars.vectors, after.chars.vectors)
    longjing, maojian, nanjing = batch_of(larger, ["龙井毛尖南京"]).word_features[:, 0]
    assert longjing == maojian != nanjing
