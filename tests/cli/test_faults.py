"""Exports as other tools write them. Their sentences are made up and model-labelled."""

import io
import json
import random
import tarfile
import zlib
from pathlib import Path

import pytest
from seqeval.metrics import f1_score
from seqeval.scheme import IOB2, IOBES

from latticener.text.schemes import to_tags
from tests.data.helpers import HANGZHOU, INPUTS, document, jsonl, random_spans

FAULTS = INPUTS.with_name("faults")
READABLE = {path.name.split(".")[0]: path for path in FAULTS.glob("*.expected.jsonl")}
GOOD = [("我在杭州", [(2, 4, "LOC")])]
ROWS = "我 O\n在 O\n杭 B-LOC\n州 I-LOC\n\n"


def save(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def spans(output):
    return [
        (record["text"], [(e["start"], e["end"], e["label"]) for e in record["entities"]])
        for record in map(json.loads, output.splitlines())
    ]


@pytest.mark.parametrize("kind", sorted(READABLE))
def test_each_kind_gives_its_records(run, kind):
    [path] = [p for p in FAULTS.glob(f"{kind}*") if "expected" not in p.name]
    flags = ["--offsets", "graphemes"] * (kind == "doccano-crlf")
    assert spans(run("convert", path, *flags).out) == spans(READABLE[kind].read_text("utf-8"))


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("some-unlabelled.jsonl", "line 2 and 1 more: skipped a record that was never labelled"),
        ("prodigy.jsonl", "not accepted"),
        ("doccano-crlf.jsonl", "graphemes"),
        ("ls-stale-text.json", "slightly off"),
        ("brat-punctuation", "1.ann, line 1: a span's quoted text"),
        ("../inputs/brat", "1.ann: it has no entities"),
    ],
)
def test_what_was_mended_is_said(run, name, warning):
    assert warning in run("convert", FAULTS / name).err


@pytest.mark.parametrize(
    ("name", "entities"),
    [
        ("ls-taxonomy.json", [(2, 4, "LOC.CITY")]),
        ("ls-export.csv", [(0, 3, "PER"), (4, 6, "LOC")]),
        ("triple-bar.txt", [(0, 3, "PER"), (4, 6, "LOC")]),
    ],
)
def test_more_exports_are_read(run, name, entities):
    assert spans(run("convert", FAULTS / name).out)[0][1] == entities


@pytest.mark.parametrize(
    "content",
    [
        "我/r 在/p 杭州/LOC",
        "我/O 在/O 杭/B-LOC 州/I-LOC",
        "我在<LOC>杭州</LOC>",
        "我[$在#ORG*][@杭州#LOC*]",
        "text,label\n我在杭州,O O B-LOC I-LOC",
        'text,entities\n我在杭州,"[[2, 4, ""LOC""]]"',
        "tokens\tner_tags\n['我', '在', '杭州']\t['O', 'O', 'B-LOC']",
        "doc 17\n" + ROWS,
        jsonl({"text": "我在杭州", "entities": [["杭州", "LOC", 2, 4]]}),
        jsonl({"text": "我在杭州", "entities": [[2, 4, "LOC", "杭州"]]}),
        jsonl({"text": "我在杭州", "entities": [[2, 4, "LOC", "Q4970"]]}),
        jsonl({"text": "我在杭州", "entities": [{"span": [2, 4], "type": "LOC"}]}),
        jsonl({"result": {"items": [HANGZHOU.to_json()], "types": ["LOC"]}}),
    ],
)
def test_other_files_of_these_kinds(run, content):
    assert spans(run("convert", save("data", content)).out) == GOOD


def test_ltps_nt_is_a_time_and_markup_may_nest(run):
    ltp = save("ltp", "林禾/nh 今天/nt 到/v 青禾社/ni 。/wp")
    assert spans(run("convert", ltp).out)[0][1] == [(0, 2, "PER"), (5, 8, "ORG")]
    nested = save("nested", "[@[@杭州#LOC*]大学#ORG*]")
    assert spans(run("convert", nested).out) == [("杭州大学", [(0, 2, "LOC"), (0, 4, "ORG")])]


@pytest.mark.parametrize(
    ("content", "cause", "remedy"),
    [
        ("我/PN 在/P 杭州/NR 住/VV", "Treebank", "--labels NR=LOC"),
        (
            jsonl(
                {"text": "我在杭州", "entities": [{"start_offset": 2, "end_offset": 4, "label": 5}]}
            ),
            "doccano's id",
            "--labels 5=LOC",
        ),
        (
            jsonl({"text": "我在杭州", "entities": [{"at": {"a": 2, "z": 4}, "type": "LOC"}]}),
            "outer.inner",
            "--keys start=at.a,end=at.z",
        ),
        (
            jsonl({"doc": {"body": "我在杭州"}, "entities": [[2, 4, "LOC"]]}),
            "outer.inner",
            "--keys text=doc.body",
        ),
        (ROWS.encode("utf-16"), "utf-16", "--encoding utf-16"),
        (
            ("O 我\nO 在\nB-LOC 杭\nI-LOC 州\n").encode("utf-16-le"),
            "utf-16",
            "--encoding utf-16-le",
        ),
    ],
)
def test_a_remedy_works(run, content, cause, remedy):
    message = run("convert", save("data", content), status=2).err
    assert cause in message
    assert remedy.split()[0] in message
    assert spans(run("convert", "data", *remedy.split()).out)[0][1] == GOOD[0][1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("ls-conll-export.conll", "whole sentence. Export the project as JSON"),
        ("ls-url.json", "holds the address"),
        ("ls-html.json", "HTML"),
        ("unlabelled.jsonl", "no accepted labels"),
    ],
)
def test_a_refusal_gives_the_true_cause(run, name, cause):
    message = run("convert", FAULTS / name, status=2).err
    assert cause in message
    assert "gb18030" not in message
    assert "--skip-bad" not in message  # It would leave nothing.


def test_bytes_that_do_not_decode_get_one_message_with_their_line(run):
    message = run("convert", FAULTS / "split-emoji.conll", status=2).err
    assert "line 9: it is not UTF-8 text" in message


def test_binary_files_are_named(run):
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("words.vec"))
    kinds = {"Parquet": b"PAR1\x15\x04\xff", "tar": tar.getvalue(), "DocBin": zlib.compress(b"abc")}
    for kind, content in kinds.items():
        assert kind in run("convert", save("data", content), status=2).err
        assert kind in run("inspect", save("ok", ROWS), "--lexicon", "data", status=2).err


def test_members_who_disagree(run):
    answers = [[2, 4, "LOC"]], [[2, 4, "LOC"]], [[0, 1, "PER"], [2, 3, "ORG"]], []
    for number, answer in enumerate(answers):
        save(f"team/{number}.jsonl", jsonl({"id": 1, "text": "我在杭州", "label": answer}))
    for paths in ["team"], sorted(Path("team").iterdir()):
        printed = run("convert", *paths)
        assert spans(printed.out) == [("我在杭州", [(0, 1, "PER"), (2, 4, "LOC")])]
        assert "members disagree" in printed.err
    printed = run("convert", FAULTS / "doccano-label-ids.jsonl", "--labels", "5=LOC,7=ORG")
    assert (spans(printed.out)[0][1], "members disagree" in printed.err) == (GOOD[0][1], True)


@pytest.mark.parametrize(
    ("good", "bad"),
    [
        (ROWS, "他 O\n来\n了 O\n\n"),
        (jsonl(HANGZHOU.to_json()), '{"text": "他", "entities": [[0, 5, "PER"]]}\n'),
        (jsonl(HANGZHOU.to_json()), '{"text": "他\n'),
        (jsonl(HANGZHOU.to_json()), '{"text": "他"\n'),
        (
            jsonl({"tokens": ["我在", "杭州"], "tags": ["O", "B-LOC"]}),
            '{"tokens": [], "tags": ["O"]}\n',
        ),
        ("我/r 在/p 杭州/ns\n", "他/r 来\n"),
        ("我在{{LOC:杭州}}\n", "{{PER:他来了\n"),
        ("我在杭州|||2 3 LOC|||\n", "他|||0 9 PER|||\n"),
    ],
)
def test_skip_bad_leaves_out_only_the_bad_record(run, good, bad):
    path = save("data", good + bad + good)
    assert "--skip-bad" in run("convert", path, status=2).err
    printed = run("convert", path, "--skip-bad")
    assert (spans(printed.out), "records skipped as bad: 1" in printed.err) == (GOOD * 2, True)
    assert "100.00" in run("score", path, save("clean", good * 2), "--skip-bad").out


def test_other_fields_survive_convert_twice(run):
    record = {"id": 7, "content": "我在杭州", "label": [[2, 4, "LOC"]], "meta": {"by": ["甲"]}}
    once = run("convert", save("a", jsonl(record))).out
    assert json.loads(once)["meta"] == {"id": 7, "by": ["甲"]}
    assert run("convert", save("b", once)).out == once


def test_broken_predictions_and_conllevals_one_file(run):
    both = FAULTS / "score-gold.conll", FAULTS / "score-broken.conll"
    assert json.loads(run("score", *both, "--json").out)["f1"] == 0.5
    assert (
        json.loads(run("score", FAULTS / "score-three-columns.conll", "--json").out)["f1"] == 2 / 3
    )
    assert "second file" in run("score", both[0], status=2).err


@pytest.mark.parametrize(("scheme", "strict"), [("bio", IOB2), ("bioes", IOBES)])
def test_score_is_seqevals_strict_mode_on_broken_tags(run, scheme, strict):
    rng = random.Random(scheme)
    gold = [to_tags(random_spans(rng, 12), 12, scheme) for _ in range(100)]
    names = sorted({tag for tags in gold for tag in tags})
    predicted = [[rng.choice(names) if rng.random() < 0.15 else t for t in tags] for tags in gold]
    rows = (
        "".join(f"字 {a} {b}\n" for a, b in zip(*pair, strict=True))
        for pair in zip(gold, predicted, strict=True)
    )
    scores = json.loads(run("score", save("both", "\n".join(rows)), "--json").out)
    assert scores["f1"] == pytest.approx(f1_score(gold, predicted, mode="strict", scheme=strict))


CITIES = "杭州", "北京", "上海", "南京", "苏州"
UNSOUND = {
    "whole sentences": [document(f"我在{city}", (0, 4, "LOC")) for city in CITIES],
    "once each": [document(f"我在{city}住", (2, 4, f"T{n}")) for n, city in enumerate(CITIES)],
    "different labels": [HANGZHOU, document("我在杭州", (2, 4, "ORG")), document("他来了")],
    "one character early": [document(f"我在{city}住", (2, 3, "LOC")) for city in CITIES],
}


@pytest.mark.parametrize("sign", UNSOUND)
@pytest.mark.slow
def test_inspect_init_and_train_notice_an_unsound_corpus(run, sign):
    path = save(
        "data",
        jsonl(*({"text": d.text, "label": [e.span for e in d.entities]} for d in UNSOUND[sign])),
    )
    assert sign in run("inspect", path).out
    assert sign in run("init", path, "--output", "config.yaml").err
    small = "lexicon.sources=[]", "model.hidden_size=4", "train.epochs=1"
    assert sign in run("train", "config.yaml", *small).err


def test_inspect_notices_no_entities_and_passes_a_sound_corpus(run):
    assert "the file has no entities" in run("inspect", save("none", "我 O\n")).out
    sound = [document(f"我在{city}住", (2, 4, "LOC")).to_json() for city in CITIES]
    assert "Problems\n  none found" in run("inspect", save("sound", jsonl(*sound))).out


SPAN = {"start": 2, "end": 4, "label": "LOC"}


@pytest.mark.parametrize(
    "content",
    [
        "我/r 在/vshi 杭州/ns",
        "# text = 我在<LOC>杭州</LOC>\n" + ROWS,
        "我 O\n在 O\n杭 B-LOC 0.98\n州 I-LOC 0.97\n",
        "1\t我 在 杭 州\tO O B-LOC I-LOC\n",
        jsonl({"text": "我在杭州", "entities": [SPAN | {"link": {"label": "市", "start": 0}}]}),
        jsonl({"text": "我在杭州", "entities": [["T1", "LOC", 2, 4]]}),
        jsonl({"text": "我在杭州", "entities": json.dumps([SPAN])}),
        jsonl({"text": "我在杭州", "ents": [SPAN], "spans": {"sc": []}}),
        jsonl({"text": "我在杭州", "label": "LOC", "tokens": ["我在", "杭州"], "spans": [SPAN]}),
        jsonl({"text": "我在杭州", "spans": [SPAN, SPAN | {"start": 0, "answer": "reject"}]}),
    ],
)
def test_what_stands_beside_the_labels_is_not_taken_for_them(run, content):
    assert spans(run("convert", save("data", content)).out) == GOOD


def test_a_folder_gives_every_data_file_and_a_member_may_have_no_labels(run):
    save("in/train.jsonl", jsonl({"id": 1, "text": "我在杭州", "label": [[2, 4, "LOC"]]}))
    save("in/idle.jsonl", jsonl({"id": 1, "text": "我在杭州"}))
    save("in/a.txt.ann", "我在[@杭州#LOC*]")
    save("in/a.txt", "我在杭州")
    assert spans(run("convert", "in").out) == GOOD * 2
    assert "has no labels" in run("inspect", "in/train.jsonl", "in/idle.jsonl").out


def test_a_type_may_look_like_an_id(run):
    path = save("data", jsonl({"text": "我在杭州", "entities": [[2, 4, "杭州", "E1"]]}))
    assert spans(run("convert", path).out) == [("我在杭州", [(2, 4, "E1")])]


def test_a_shifted_span_is_not_slightly_off(run):
    record = {
        "text": "他在浙江大学读书",
        "entities": [SPAN | {"start": 1, "end": 5, "text": "浙江大学读"}],
    }
    assert "covers '在浙江大'" in run("convert", save("data", jsonl(record)), status=2).err
