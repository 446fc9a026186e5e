import json
import random

import pytest

from latticener.config.lexicon import TextConfig
from latticener.text.normalise import Normaliser
from latticener.training.labelling.repeats import Seen
from tests import toy

NORMALISER = Normaliser.of(TextConfig())
STRANGE = ["欧阳娜娜抵达克拉玛依", "紫光集团收购了展讯通信"]


def suggested(run, model, texts, *flags):
    with open("raw.jsonl", "w") as file:  # noqa: PTH123
        file.writelines(json.dumps({"id": n, "text": own}) + "\n" for n, own in enumerate(texts))
    done = run("suggest", model, "raw.jsonl", *flags)
    return list(map(json.loads, done.out.splitlines())), done.err


def test_what_the_model_has_not_learned_comes_first_with_its_entities(run, toy_model, tagger):
    texts = [*(document.text for document in toy.sentences(200, 9)), None, " ", *STRANGE]
    records, _ = suggested(run, toy_model, texts, "--count", 5)

    assert len(records) == 5
    assert {record["text"] for record in records[:2]} == set(STRANGE)
    for record in records:
        assert texts[record["meta"]["id"]] == record["text"]
        assert record["entities"] == [own.to_json() for own in tagger.predict(record["text"])]


def test_a_text_with_no_predicted_entity_can_come_first(run, toy_model, tagger):
    unknown = next(own for own in ("鲲鹏展翅", "嗯嗯好的呀", "abc") if not tagger.predict(own))
    [record], _ = suggested(run, toy_model, ["张伟在杭州工作。", unknown], "--count=1")
    assert record["text"] == unknown


@pytest.mark.parametrize("form", ["jsonl", "conll", "doccano", "label-studio"])
def test_labelled_texts_and_near_repeats_are_left_out(run, toy_model, form):
    run("predict", toy_model, "--text", STRANGE[0], "--to", form, "--output", "done")
    texts = [*STRANGE, f"【{STRANGE[0]}】", f"{STRANGE[1]}了！", STRANGE[1], ""]
    records, told = suggested(run, toy_model, texts, "--count=9", "--labelled=done")
    assert [STRANGE[1] in record["text"] for record in records] == [True]
    assert "Only 1 of the 6" in told


def test_nothing_to_choose_and_a_bad_count(run, toy_model, monkeypatch):
    assert suggested(run, toy_model, [""], "--count=1")[0] == []
    assert "--count cannot be 0" in run("suggest", toy_model, "x", "--count=0", status=2).err
    monkeypatch.setattr("latticener.cli.suggest.MAX_CHARACTERS", -1)
    assert "a sample" in run("suggest", toy_model, "raw.jsonl", "--count=1", status=2).err


def test_repeats_are_those_of_brute_force():
    def runs(text):
        return {text[start : start + 3] for start in range(len(text) - 2)}

    rng = random.Random(0)
    texts = ["".join(rng.choices("甲乙丙丁", k=rng.randint(3, 14))) for _ in range(300)]
    seen = Seen(texts[:40], NORMALISER)
    expected = [
        any(10 * len(runs(a) & runs(b)) >= 7 * len(runs(a)) for b in texts[:40]) for a in texts
    ]
    assert [text in seen for text in texts] == expected
    assert 60 < sum(expected) < 280
    assert "订单 ＡＢ-20991 已发货！" in Seen(["订单ab7已发货"], NORMALISER)


def test_labelled_takes_every_format_but_no_task_that_awaits_its_labels(run, toy_model, tmp_path):
    texts = "张伟在杭州", "李芳去了北京", "武汉欢迎你", "今天天气很好"
    tasks = [
        {"data": {"body": texts[2]}, "annotations": [{"result": []}]},
        {"data": {"body": texts[3]}},
    ]
    (tmp_path / "done").mkdir()
    (tmp_path / "done/a.bmes").write_text("".join(f"{c} O\n" for c in texts[0]), "gb18030")
    (tmp_path / "done/b.json").write_text(json.dumps(tasks))
    (tmp_path / "c.txt").write_text("<PER>李芳</PER>去了<LOC>北京</LOC>\n", "gb18030")
    flags = "--count=9", "--labelled", "done", "c.txt"

    assert "--labelled-encoding gb18030" in run("suggest", toy_model, "c.txt", *flags, status=2).err
    assert "before --labelled" in run("suggest", toy_model, *flags, status=2).err
    records, _ = suggested(run, toy_model, texts, *flags, "--labelled-encoding=gb18030")
    assert [record["text"] for record in records] == [texts[3]]


def test_types_that_no_label_could_teach_are_refused(run, toy_model, tmp_path):
    (tmp_path / "texts.txt").write_text("订单DD1\n", encoding="utf-8")
    (tmp_path / "rules.txt").write_text("ORDER\tDD1\n", encoding="utf-8")
    flags = "--count", 1, "--patterns", "rules.txt", "--types", "ORDER"
    assert "found by their form" in run("suggest", toy_model, "texts.txt", *flags, status=2).err
