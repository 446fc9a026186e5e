import shutil

import pytest

from latticener import InputError
from tests import toy
from tests.serve.requirements import require

require("spacy")
import spacy  # noqa: E402
from spacy.tokens import Doc  # noqa: E402
from thinc.api import Config  # noqa: E402

TEXT = "我的朋友张伟毕业于杭州青禾大学。"


def pipeline(model, **config):
    nlp = spacy.blank("zh")
    nlp.add_pipe("latticener", config={"model": str(model), **config})
    return nlp


def found(spans):
    return [(span.start_char, span.end_char, span.label_, span._.score) for span in spans]


def test_the_config_chooses_the_types(toy_model):
    nlp = pipeline(toy_model, types=["PER"])
    assert [span.text for span in nlp(TEXT).ents] == ["张伟"]
    assert nlp.get_pipe("latticener").labels == ("PER",)


@pytest.mark.slow
def test_a_span_has_its_value_counted_from_the_configs_day():
    nlp = pipeline("general", today="2024-03-05")
    doc = spacy.util.load_model_from_config(Config().from_str(nlp.config.to_str()))("张伟昨天来了")
    assert [(span.text, span._.value) for span in doc.ents] == [
        ("张伟", None),
        ("昨天", "2024-03-04"),
    ]
    with pytest.raises(InputError, match="2024-03-05"):
        pipeline("general", today="5 March")


def test_the_entities_and_scores_are_those_of_predict(toy_model, tagger):
    texts = ["", " 😀 \r\n", *(document.text for document in toy.sentences(20, 5))]
    docs = list(pipeline(toy_model).pipe(texts, batch_size=7))
    assert [doc.text for doc in docs] == texts
    assert [found(doc.ents) for doc in docs] == [
        [(*entity.span, entity.score) for entity in own] for own in tagger.predict(texts)
    ]
    assert not pipeline(toy_model, threshold=1.0)(TEXT).ents


@pytest.mark.parametrize("parsed", [False, True])
def test_tokens_are_split_so_that_no_entity_is_lost(nested_folder, parsed):
    nlp, words = pipeline(nested_folder / "run"), ["我的", "朋友张", "伟毕业于杭州青禾大学。"]
    tree = {"heads": [1, 2, 2], "deps": ["nmod", "nsubj", "ROOT"]} if parsed else {}
    doc = nlp(Doc(nlp.vocab, words, [False] * 3, **tree))

    assert (doc.text, [span.text for span in doc.ents]) == (TEXT, ["张伟", "杭州青禾大学"])
    assert [span.text for span in doc.spans["latticener"]] == ["张伟", "杭州", "杭州青禾大学"]
    assert found(Doc(nlp.vocab).from_bytes(doc.to_bytes()).ents) == found(doc.ents)
    assert not parsed or len(list(doc.sents)) == 1


def test_an_earlier_components_entities_stand(toy_model):
    nlp = pipeline(toy_model)
    nlp.add_pipe("entity_ruler", first=True).add_patterns([{"label": "X", "pattern": "友张"}])
    doc = nlp("我的朋友张伟毕业于青禾大学。")
    assert [span.text for span in doc.ents] == ["友张", "青禾大学"]
    assert [span.text for span in doc.spans["latticener"]] == ["张伟", "青禾大学"]


def test_a_saved_pipeline_holds_its_model_and_added_words(toy_model, tmp_path):
    nlp, text = pipeline(shutil.copytree(toy_model, tmp_path / "model")), "他在云学堂工作。"
    nlp.get_pipe("latticener").tagger.add_words("云学堂", "ORG", force=True)
    for _ in range(2):
        nlp.to_disk(tmp_path / "pipeline")
    shutil.rmtree(tmp_path / "model")

    copies = spacy.load(tmp_path / "pipeline"), pipeline("absent").from_bytes(nlp.to_bytes())
    for copy in copies:
        assert (2, 5, "ORG", 1) in found(copy(text).ents)


@pytest.mark.parametrize(
    "tree",
    [
        {"heads": [1, 1, 3, 3], "deps": ["nsubj", "ROOT", "nsubj", "ROOT"]},
        {"sent_starts": [1, -1, 1, -1]},
    ],
)
def test_a_split_leaves_earlier_annotations_on_their_own_characters(toy_model, tree):
    nlp, words = pipeline(toy_model), ["张伟在", "杭州工作。", "北京", "欢迎你"]
    tags = {"pos": ["NOUN", "VERB", "PROPN", "X"], "ents": ["B-X", "O", "B-GPE", "O"]}
    doc = Doc(nlp.vocab, words, [False] * 4, **tags, **tree)
    doc.spans["mine"] = [doc[2:3]]

    doc = nlp(doc)

    assert [token.text for token in doc] == ["张伟", "在", "杭州", "工作。", "北京", "欢迎你"]
    assert [token.pos_ for token in doc] == ["NOUN", "NOUN", "VERB", "VERB", "PROPN", "X"]
    assert [span.text for span in doc.sents] == ["张伟在杭州工作。", "北京欢迎你"]
    assert [span.text for span in doc.spans["mine"]] == ["北京"]
    scored = [(span.text, span.label_, bool(span._.score)) for span in doc.ents]
    assert scored == [("张伟在", "X", False), ("杭州", "LOC", True), ("北京", "GPE", False)]


def test_merging_tokens_leaves_the_spans_on_their_own_characters(nested_folder):
    nlp = pipeline(nested_folder / "run")
    person, _, school = found((doc := nlp(TEXT)).spans["latticener"])
    nlp.add_pipe("merge_entities")

    for copy in (
        lambda doc: doc,
        Doc.copy,
        lambda doc: Doc.from_docs([doc]),
        lambda doc: Doc(nlp.vocab).from_bytes(doc.to_bytes()),
    ):
        doc = copy(nlp(TEXT))
        assert [span.text for span in doc.spans["latticener"]] == ["张伟", "杭州青禾大学"]
        assert found(doc.spans["latticener"]) == found(doc.ents) == [person, school]
    doc = nlp(TEXT)
    assert doc.spans["latticener"].attrs["scores"] == [person[-1], school[-1]]


def test_scores_go_with_documents_that_are_joined_or_cut(toy_model):
    docs = list(pipeline(toy_model).pipe([TEXT, TEXT[4:]]))
    scores = [span._.score for doc in docs for span in doc.ents]
    joined = Doc.from_docs(docs)

    assert len(set(scores)) > 2 and all(scores)
    assert [span._.score for span in joined.ents] == scores
    assert [span._.score for span in joined.spans["latticener"]] == scores
    assert [
        span._.score for span in joined[len(TEXT) :].as_doc(copy_user_data=True).ents
    ] == scores[len(docs[0].ents) :]
