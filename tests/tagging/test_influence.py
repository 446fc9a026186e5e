"""A word's influence is what the same model does with a lexicon that lacks it."""

from dataclasses import replace

import pytest

import latticener
from latticener.model.array_network import ArrayNetwork
from latticener.tagging import influence
from latticener.tagging.tagger import Tagger
from tests import toy


def score_in(tagger, text, entity):
    """By brute force over the taggings, before calibration."""
    taggings = tagger.n_best(text, 100)
    return sum(t.probability for t in taggings if entity.span in [e.span for e in t.entities])


def test_influence_is_the_score_less_that_without_the_word(tagger):
    model = replace(tagger.model, calibration=type(tagger.model.calibration)())
    text, names = "在云学堂见阿宝", {"云学堂": "ORG", "阿宝": "PER", "堂见": None}

    def with_names(own):
        (edited := Tagger(model)).add_words(own)
        return edited

    explanation = with_names(names).explain(text)

    assert {word.word: (word.added, word.label) for word in explanation.words} == {
        name: (True, label) for name, label in names.items()
    }
    assert explanation.words[0].influence[0].change > 0.3
    for word in explanation.words:
        without = with_names({name: names[name] for name in names if name != word.word})
        changes = {own.entity: own.change for own in word.influence}
        for place, entity in enumerate(explanation.entities):
            expected = entity.score - score_in(without, text, entity)
            assert changes.get(place, 0) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("folder", ["toy_folder", "nested_folder"])
def test_leaving_far_words_out_together_changes_little(folder, request, monkeypatch):
    tagger = latticener.load(request.getfixturevalue(folder) / "run", "cpu")
    text = toy.joined(toy.nested(14, 3)).text

    def changes():
        words = tagger.explain(text).words
        return {(w.start, w.end, own.entity): own.change for w in words for own in w.influence}

    together = changes()
    monkeypatch.setattr(influence, "REACH", len(text))
    alone = changes()

    assert max(map(abs, alone.values())) > 0.01
    for key in alone | together:
        assert together.get(key, 0) == pytest.approx(alone.get(key, 0), abs=0.002)


def test_a_forced_name_is_left_out_with_its_force(tagger):
    tagger.add_words(["天气"], "PER", force=True)
    words = tagger.explain("今天天气很好").words
    assert [word.word for word in words if word.influence and word.influence[0].change > 0.5] == [
        "天气"
    ]


def test_a_dense_lattice_is_read_fewer_times_and_a_little_at_once(tagger, monkeypatch):
    tagger.add_words(["哈" * length for length in range(1, 31)], "PER")
    text, sizes, decoder = "哈" * 100, [], ArrayNetwork.decoder

    def counting(network, batch):
        sizes.append(batch.lattice.num_words)
        return decoder(network, batch)

    monkeypatch.setattr(ArrayNetwork, "decoder", counting)
    assert len(tagger.explain(text).words) > 20 * len(text)
    assert len(sizes) > 2 and max(sizes) < 16_000 and sum(sizes) < 500 * len(text)
