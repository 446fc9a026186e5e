import os
import pickle
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest

import latticener
from latticener import InputError
from latticener.tagging.decoding import tag_documents
from tests import toy


def spans(entities):
    return [entity.span for entity in entities]


def test_offsets_point_into_the_users_own_string(tagger):
    text = "\ufeff😀 Hello\r\n\r\n　青禾银行在２０２４年搬到杭州。\r\n张伟在北京工作。 "
    found = [(e.text, e.label) for e in tagger.predict(text) if e.start > 10]
    assert found == [("青禾银行", "ORG"), ("杭州", "LOC"), ("张伟", "PER"), ("北京", "LOC")]


def test_any_string_is_taken(tagger):
    rng = random.Random(0)
    alphabet = "张伟北京。 \t\r\n\0\ud800😀aＡ1\u2028\U0010ffff"
    texts = ["".join(rng.choices(alphabet, k=rng.choice([0, 1, 2, 30, 400]))) for _ in range(80)]
    results = tagger.predict(iter(texts))
    for text, entities in zip(texts, results, strict=True):
        assert all(e.text == text[e.start : e.end] != "" and 0 <= e.score <= 1 for e in entities)
        assert all(left.end <= right.start for left, right in pairwise(entities))
    assert any(results)
    assert tagger.predict([]) == tagger.predict("") == []


def test_what_is_not_text_is_named(tagger):
    with pytest.raises(TypeError, match="float at index 1"):
        tagger.predict(["北京", float("nan")])
    with pytest.raises(TypeError, match="bytes"):
        tagger.predict("北京".encode())


def test_a_result_does_not_depend_on_its_batch(tagger):
    """Fragments leave the model in doubt, so that any leak from a neighbour moves a score."""
    rng, whole = random.Random(0), toy.joined(toy.sentences(100, "batch")).text
    starts = rng.choices(range(len(whole) - 9), k=1500)
    texts = [whole[start : start + rng.randint(1, 9)] for start in starts]
    pairs = list(zip(texts, tagger.predict(texts), strict=True))[::10]
    assert sum(entity.score < 0.9 for _, own in pairs for entity in own) >= 10
    for text, together in pairs:
        alone = tagger.predict(text)
        assert spans(alone) == spans(together)
        assert [e.score for e in alone] == pytest.approx([e.score for e in together], abs=1e-4)


def test_a_long_line_is_read_a_sentence_at_a_time(tagger):
    documents = [d for d in toy.sentences(3000, "long") if d.text.endswith("。")]
    expected = toy.joined(tag_documents(tagger.model, documents))
    assert spans(tagger.predict(expected.text)) == spans(expected.entities)


def test_no_entity_is_lost_where_unpunctuated_text_is_cut(tagger):
    text = toy.joined(toy.sentences(900, "book")).text.replace("。", "")
    in_windows = spans(tagger.predict(text))
    model = tagger.model
    whole = replace(model, windowing=replace(model.windowing, size=2 * len(text)))
    assert in_windows == spans(latticener.Tagger(whole).predict(text))
    assert len(in_windows) > 900


def test_threads_share_one_tagger(tagger, set_threads):
    set_threads(2)
    batches = [[d.text for d in toy.sentences(60, seed)] for seed in range(12)]
    expected = [tagger.predict(texts) for texts in batches]
    with ThreadPoolExecutor(4) as pool:
        edits = [pool.submit(tagger.add_words, [f"新词{name}"], "ORG") for name in "甲乙丙丁"]
        assert list(pool.map(tagger.predict, batches)) == expected
    assert not any(edit.exception() for edit in edits)
    assert len(tagger.model.gazetteer.added.names) == 4


def test_a_tagger_can_be_sent_to_another_process(tagger):
    assert pickle.loads(pickle.dumps(tagger)).predict("张伟在北京") == tagger.predict("张伟在北京")


def test_a_threshold_leaves_out_the_doubtful(tagger):
    text = "李雷在拉萨采访了张伟"
    scores = sorted(entity.score for entity in tagger.predict(text))
    assert [entity.score for entity in tagger.predict(text, threshold=scores[-1])] == scores[-1:]
    assert len(scores) > 1
    with pytest.raises(InputError, match="from 0 to 1"):
        tagger.predict(text, threshold=90)


@pytest.mark.parametrize("text", ["张伟在北京工作。", "张伟在北京工作。\n上海欢迎你"])
def test_n_best_starts_with_the_prediction(tagger, text):
    taggings = tagger.n_best(text, 5)
    assert spans(taggings[0].entities) == spans(tagger.predict(text))
    assert len({tuple(spans(tagging.entities)) for tagging in taggings}) == 5
    probabilities = [tagging.probability for tagging in taggings]
    assert probabilities == sorted(probabilities, reverse=True)


def test_all_taggings_together_are_certain(tagger):
    taggings = tagger.n_best("北京", 100)
    assert len(taggings) == 4 * 4 + 3  # Outside or one of three types for each, or one entity.
    assert sum(tagging.probability for tagging in taggings) == pytest.approx(1, abs=1e-5)
    assert [(t.entities, t.probability) for t in tagger.n_best("")] == [([], 1)]
    with pytest.raises(InputError, match="limit"):
        tagger.n_best("北" * 10_001)


def test_explain_gives_each_word_its_gates(tagger):
    explanation = tagger.explain(" 张伟在北京工作。")
    assert [(w.start, w.end, w.word) for w in explanation.words] == [(4, 6, "北京"), (6, 8, "工作")]
    # Beside one character, a share is e^a / (e^a + e^i) with both gates between 0 and 1.
    assert all(0.26 < share < 0.74 for w in explanation.words for share in (w.forward, w.backward))
    assert explanation.entities == tagger.predict(explanation.text)


def test_added_words_enter_the_lattice_and_are_saved(tagger, tmp_path):
    text = "我的朋友张伟毕业于ＱＨ云学堂。"
    before = tagger.predict(text)
    tagger.add_words(["qh云学堂"], label="org")
    assert "ＱＨ云学堂" in [word.word for word in tagger.explain(text).words]
    after = tagger.predict(text)
    assert (after[-1].text, after[-1].label) == ("ＱＨ云学堂", "ORG")
    assert after != before
    tagger.save(tmp_path / "edited")
    assert latticener.load(tmp_path / "edited", "cpu").predict(text) == after


def test_added_words_keep_their_digits_their_edges_and_their_type(tagger):
    tagger.add_words(["360", "AI", "301医院"], label="ORG")
    tagger.add_words(["ai"])
    text = "2024年said100元，304医院，3600，３６０和AI在301医院"
    named = tagger.model.collate([text, "AI"]).names
    found = [(text + "AI")[a:b] for a, b in sorted(zip(*named[:2], strict=True))]
    assert found == [
        "３６０",
        "AI",
        "301医院",
        "AI",
    ]


def test_a_bad_word_list_changes_nothing(tagger):
    with pytest.raises(InputError, match="LOC, ORG, PER"):
        tagger.add_words({"青禾云": "ORG", "明天": "TIME"})
    with pytest.raises(InputError, match="limit"):
        tagger.add_words(["青禾云", "长" * 100_000])
    assert not tagger.model.gazetteer.added.names


@pytest.mark.parametrize("name", ["张伟云", "王晓明", "北京"])
def test_a_name_added_with_one_type_becomes_no_likelier_as_another(tagger, name):
    def chances():
        taggings = tagger.n_best(f"{name}在杭州工作。", 100)
        return {
            label: sum(
                t.probability for t in taggings if (0, len(name), label) in spans(t.entities)
            )
            for label in tagger.labels
        }

    before = chances()
    tagger.add_words(name, "ORG")
    after = chances()
    assert after["ORG"] > before["ORG"]
    assert after["PER"] + after["LOC"] < 0.9 * (before["PER"] + before["LOC"])


@pytest.mark.parametrize("table", [{"text": "张伟"}, pd.DataFrame({"text": ["张伟"]})])
def test_a_dict_or_a_table_is_not_taken_for_its_keys(tagger, table):
    with pytest.raises(TypeError, match="its values, or one column"):
        tagger.predict(table)
    assert tagger.predict(pd.Series({"id": "张伟在北京"})) == [tagger.predict("张伟在北京")]


@pytest.mark.parametrize(
    ("words", "added", "warns"),
    [
        (pd.Series(["青禾云", "蓝桥"]), {"青禾云": None, "蓝桥": None}, False),
        (pd.Series({"青禾云": "org", "蓝桥": None}), {"青禾云": "ORG", "蓝桥": None}, False),
        (pd.Series({"a1": "青禾云"}), {"青禾云": None}, True),
        (
            pd.Series({"a1": "青禾云", "a2": "蓝桥", "a3": "Per"}),
            dict.fromkeys(["青禾云", "蓝桥", "per"]),
            True,
        ),
        (pd.Index(["青禾云"]), {"青禾云": None}, False),
    ],
)
def test_a_series_gives_the_names_that_were_meant(tagger, caplog, words, added, warns):
    with pytest.raises(TypeError, match="DataFrame"):
        tagger.add_words(pd.DataFrame({"name": ["青禾云"], "type": ["ORG"]}))
    tagger.add_words(words)
    assert {k: v.label for k, v in tagger.model.gazetteer.added.names.items()} == added
    assert ("to_dict" in caplog.text) == warns


def test_words_that_overlap_without_end_are_bounded(tagger):
    tagger.add_words(["哈" * length for length in range(2, 256)], "ORG")
    model = tagger.model
    batch = model.collate(["哈" * 1000])
    assert batch.lattice.num_words < 31 * 1000
    assert len(batch.context.words) < 512 * 1000
    assert model.collate(["哈" * 5, "哈" * 300]).lattice.first.tolist().count(0) == 4


FORK = """
import multiprocessing, sys, torch, latticener
torch.set_num_threads(2)
tagger = latticener.load(sys.argv[1], "cpu")
def count(_):
    return sum(map(len, tagger.predict(["张伟在北京工作。"] * 1000)))
before = count(0)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(before, *pool.map_async(count, range(2)).get(timeout=60), count(0))
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.slow
def test_forked_workers_tag_with_a_model_that_has_used_threads(toy_model):
    output = subprocess.check_output([sys.executable, "-c", FORK, toy_model], text=True)
    assert output.split() == ["2000"] * 4
