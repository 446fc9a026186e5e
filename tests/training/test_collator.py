import re
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from latticener.config.loading import load_config
from latticener.data.example import Example
from latticener.document import Document, Entity
from latticener.model.features.batch import NAMED, TYPED, UNKNOWN, UNMARKED, UNTYPED
from latticener.text.layout import SEAM
from latticener.training.collator import Collator
from latticener.training.new_model import starting_model
from latticener.training.noise import with_layout, with_lists_run_on
from tests import toy


def annotated(marked):
    """`[P张伟]` is an entity of type P."""
    text, entities = "", []
    for label, name, plain in re.findall(r"\[(.)(.*?)\]|(.)", marked):
        if name:
            entities.append(Entity(len(text), len(text) + len(name), label, name))
        text += name + plain
    return Example.of(Document(text, tuple(entities)))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[P张伟]、[P王芳]、[P李晓明]到了[L北京]", "[P张伟][P王芳][P李晓明]到了[L北京]"),
        ("在[L京]、[L沪]、[P张伟]、[P王芳]、", "在[L京][L沪]、[P张伟][P王芳]、"),
        ("[O甲、乙厂]、[O丙厂]、[O丁厂]", "[O甲、乙厂][O丙厂][O丁厂]"),
    ],
)
def test_a_list_runs_on_and_its_names_keep_their_places(before, after):
    assert with_lists_run_on(annotated(before)) == annotated(after)


@pytest.mark.parametrize(
    "marked", ["[P张伟]、[P王芳]", "[P张伟]，[P王芳]，[P李敏]", "吃、喝、玩", ""]
)
def test_what_is_no_list_of_names_stays(marked):
    assert with_lists_run_on(annotated(marked)) == annotated(marked)


def test_every_draw_runs_on_with_its_sentence():
    example = annotated("[P张伟]、[P王芳]、[P李敏]")
    doubt = (0, 5, "P"), (5, 6, "P"), (7, 8, "P")
    drawn = replace(example, draws=(example.spans, doubt), source="teacher", weight=2)
    draws = ((0, 2, "P"), (2, 4, "P"), (4, 6, "P")), ((0, 4, "P"), (5, 6, "P"))
    assert with_lists_run_on(drawn) == replace(drawn, text="张伟王芳李敏", draws=draws)


def test_blanks_leave_every_name_whole_and_off_its_edges():
    rng, seen = np.random.default_rng(0), set()
    for example in toy.examples(400, 1):
        laid_out = with_layout(example, rng)
        names = [(laid_out.text[a:b], label) for a, b, label in laid_out.spans]
        assert [("".join(name.split()), label) for name, label in names] == [
            (example.text[a:b], label) for a, b, label in example.spans
        ]
        assert all(name == name.strip() and "\t" not in name for name, _ in names)
        seen |= {("inside", char) for name, _ in names for char in name if char.isspace()}
        seen |= {("beside", laid_out.text[b : b + 1]) for _, b, _ in laid_out.spans}
    assert seen >= {*product(["inside", "beside"], [" ", SEAM]), ("beside", "\t")}


def collated(folder, examples, *overrides, layout=False):
    config = load_config(toy.config(folder), [f"model.layout={layout}", *overrides])
    collate = Collator(starting_model(config, examples), examples, config.train)
    return collate(np.arange(len(examples)), np.random.default_rng(0))


@pytest.mark.parametrize("rate", [0, 0.4])
def test_a_share_of_the_lists_run_on(tmp_path, rate):
    examples = [annotated("[P张伟]、[P王芳]、[P李敏]")] * 1000
    batch, _ = collated(tmp_path, examples, f"train.run_on_rate={rate}")
    assert np.mean(["、" not in text for text in batch.texts]) == pytest.approx(rate, abs=0.04)


@pytest.mark.parametrize("layout", [False, True])
def test_a_few_sentences_are_given_blanks(tmp_path, layout):
    batch, _ = collated(tmp_path, toy.examples(1000, 1), layout=layout)
    share = np.mean([bool(re.search(r"\s", text)) for text in batch.texts])
    assert share == pytest.approx(0.06 * layout, abs=0.03 * layout)


@pytest.mark.parametrize("rate", [0, 0.1])
def test_tokens_are_hidden_at_the_rate_and_rare_ones_more_often(tmp_path, rate):
    rare = [annotated(f"[P{chr(0x5000 + n)}]") for n in range(500)] * 3
    examples = [annotated("[L北京]")] * 1000 + rare
    batch, _ = collated(tmp_path, examples, f"train.unknown_rate={rate}", "train.added_words=false")
    hidden = batch.chars.ids == UNKNOWN
    assert hidden[:2000].mean() == pytest.approx(rate, abs=0.03)
    assert hidden[2000:].mean() == pytest.approx(rate and 1 - (1 - rate) / 2, abs=0.04)
    assert (batch.words.ids == UNKNOWN).mean() == pytest.approx(rate, abs=0.03)


def test_some_names_and_a_few_wrong_words_are_shown_as_added(tmp_path):
    examples = [annotated("[L北京]天气"), annotated("[P张]")] * 4000
    batch, _ = collated(tmp_path, examples)
    marks, starts = batch.marks[-batch.lattice.num_words :, NAMED], batch.lattice.first % 5
    names, others = marks[starts == 0], marks[starts == 2]
    assert np.mean(names == TYPED) == pytest.approx(0.09, abs=0.02)
    assert 0 < np.mean(names == UNTYPED) < np.mean(names == TYPED) / 4
    assert 0 < np.mean(others != UNMARKED) < np.mean(names == TYPED) / 4
    assert not len(batch.names.starts)  # They get no bonus, or training would learn to undo it.
    assert not collated(tmp_path, examples, "train.added_words=false")[0].marks.any()


def test_the_mentions_of_an_unlabelled_name_share_one_cost(tmp_path):
    texts = ["去北京", "北京好", "在北京吗", "去上海"]
    partial = [replace(annotated(text), labelled=frozenset()) for text in texts]
    _, targets = collated(tmp_path, partial, "model.layout=false")
    assert targets.scales[[1, 3, 7, 11], 0] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])


@pytest.mark.parametrize(("third", "are_shared"), [("[L北京]好", True), ("北京好", False)])
def test_no_cost_is_shared_if_the_labels_skip_mentions_of_their_own_names(
    tmp_path, third, are_shared
):
    texts = "去[L北京]", "在[L北京]", third
    partial = [replace(annotated(text), labelled=frozenset()) for text in texts]
    assert np.any(collated(tmp_path, partial)[1].scales < 1) == are_shared


def test_gold_stands_in_every_draw_beside_a_teachers_doubts(tmp_path):
    drawn = Example("去北京", (((1, 3, "L"),), (), ((1, 2, "L"),)), source="teacher")
    partial = replace(annotated("[P张伟]"), labelled=frozenset())
    _, targets = collated(tmp_path, [partial, drawn])
    spans = [np.transpose(draw).tolist() for draw in targets.draws]
    assert spans == [[[0, 2, 1], [3, 5, 0]], [[0, 2, 1]], [[0, 2, 1], [3, 4, 0]]]
    assert np.isfinite(targets.further).tolist() == [[True, True], [False, False]]
