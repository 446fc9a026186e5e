import json
from dataclasses import replace

import pytest

import latticener
from latticener import Document, Entity
from tests import toy

pytestmark = pytest.mark.slow


# For each text: the label that it is given, and the right one.
WRONG = {
    "王芳在武汉工作。": (None, (3, 5, "LOC")),
    "李静在成都工作。": ((3, 5, "ORG"), (3, 5, "LOC")),
    "赵敏在西安工作。": ((3, 6, "LOC"), (3, 5, "LOC")),
    "今天天气很好，我们去散步。": ((2, 4, "PER"), None),
}


def spoiled(text):
    spans = filter(None, [(0, 2, "PER") if "在" in text else None, WRONG[text][0]])
    return Document(text, tuple(Entity(*span, text[span[0] : span[1]]) for span in spans))


def span(record):
    return record and (record["start"], record["end"], record["label"])


@pytest.fixture
def audit(run, tmp_path):
    settings = toy.config(tmp_path)
    (tmp_path / "toy.yaml").write_text(json.dumps(settings))

    def audit(documents, *flags, form="jsonl", status=0):
        source = toy.write(tmp_path / "spoiled.jsonl", documents)
        run("convert", source, "--to", form, "--output", "labels")
        done = run(
            "audit", "toy.yaml", "data.train=labels", "train.epochs=12", *flags, status=status
        )
        audit.log = done.err
        return list(map(json.loads, done.out.splitlines()))

    return audit


def test_each_kind_of_error_comes_first_with_its_own_line(audit, tmp_path):
    findings = audit(
        [*toy.sentences(200, 1), *map(spoiled, WRONG)], "--report=a.html", form="conll"
    )

    top, lines = findings[: len(WRONG)], (tmp_path / "labels").read_text("utf-8").split("\n")
    assert {own["text"]: (span(own["given"]), span(own["suggested"])) for own in top} == WRONG
    for own in top:
        assert own["path"] == "labels"
        assert lines[own["line"] - 1][0] == (own["given"] or own["suggested"])["text"][0]
    scores = [own["score"] for own in findings]
    assert scores == sorted(scores, reverse=True)
    assert (tmp_path / "a.html").read_text("utf-8").count("<article") == len(findings)
    assert not (tmp_path / "run").exists()
    assert "learned too little" not in audit.log


def test_one_long_nested_document_keeps_its_offsets(audit):
    parts = [Document("\u200b"), *toy.nested(200, 1), spoiled("李静在成都工作。")]
    book = toy.joined(parts, "\n")
    first, *_ = audit([book], "model.nested=true", "train.max_length=30")
    assert span(first["given"]) == book.entities[-1].span
    assert (first["suggested"]["text"], first["suggested"]["label"]) == ("成都", "LOC")


def test_accepted_findings_mend_their_own_records_with_one_decision_each(audit, run, tmp_path):
    def marked(text, *spans):
        return Document(text, tuple(Entity(a, b, label, text[a:b]) for a, b, label in spans))

    job, spaced = "记者在杭州采访了青禾银行的经理王芳。", "李静在 成都工作。"
    truth = [
        marked(job, (3, 5, "LOC"), (8, 12, "ORG"), (15, 17, "PER")),
        marked(spaced, (0, 2, "PER"), (4, 6, "LOC")),
    ]
    wrong = [
        marked(job, (3, 5, "LOC"), (8, 17, "PER")),
        marked(spaced, (0, 2, "PER"), (3, 6, "ORG")),
    ]
    typo = marked("赵敏在西安工作。", (0, 2, "PER"), (3, 5, "LCO"))
    truth.append(marked(typo.text, (0, 2, "PER"), (3, 5, "LOC")))
    others = [*toy.sentences(200, 1), replace(spoiled("王芳在武汉工作。"), partial=True), truth[0]]

    findings = audit([*others, *wrong, typo])
    lines = (json.dumps(own | {"accepted": True}) + "\n" for own in findings[:3])
    (tmp_path / "decisions.jsonl").write_text("".join(lines))
    run("correct", "decisions.jsonl", "labels", "--output", "corrected.jsonl")

    assert latticener.read(tmp_path / "corrected.jsonl") == [*others, *truth]
    assert 201 not in [own["line"] for own in findings], "a partial record misses nothing"


def test_a_limit_is_kept_and_models_that_learned_nothing_are_owned_up_to(audit):
    documents = toy.sentences(200, 1)
    findings = audit(documents, "data.limit=12", "train.epochs=1", "train.learning_rate=1e-6")
    assert 4 < len({own["line"] for own in findings}) <= 12
    assert all(documents[own["record"] - 1].text == own["text"] for own in findings)
    assert "warning: The models learned too little" in audit.log


def test_too_little_text_is_refused(audit):
    audit([spoiled("王芳在武汉工作。")] * 9, status=2)
    assert "at least 4 different" in audit.log
